use crate::GroupId;
use crate::store::group_bit;

/// A set of groups.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct GroupSet([u64; 4]);

impl GroupSet {
    pub const ALL: Self = Self([u64::MAX; 4]);

    /// The groups that are in both the set and `groups`.
    #[inline]
    pub fn narrowed(self, groups: impl IntoIterator<Item = GroupId>) -> Self {
        let mut kept = [0; 4];
        for group in groups {
            kept[usize::from(group / 64)] |= self.0[usize::from(group / 64)] & group_bit(group);
        }
        Self(kept)
    }

    #[inline]
    pub fn is_all(&self) -> bool {
        self.0.iter().fold(u64::MAX, |all, word| all & word) == u64::MAX
    }

    #[inline]
    pub fn contains(&self, group: GroupId) -> bool {
        self.0[usize::from(group / 64)] & group_bit(group) != 0
    }

    /// The set as a row records it.
    #[inline]
    pub fn row_mask(&self) -> u64 {
        self.0.iter().fold(0, |any, word| any | word)
    }
}
