use crate::GroupId;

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
            // Indexing by `group / 64` would force the array into memory, and stall the copy that
            // follows.
            for (word, kept) in (0..).zip(&mut kept) {
                *kept |= u64::from(group / 64 == word) << (group % 64);
            }
        }
        Self(std::array::from_fn(|word| kept[word] & self.0[word]))
    }

    #[inline]
    pub fn is_all(&self) -> bool {
        self.0.iter().fold(u64::MAX, |all, word| all & word) == u64::MAX
    }

    #[inline]
    pub fn contains(&self, group: GroupId) -> bool {
        self.0[usize::from(group / 64)] >> (group % 64) & 1 != 0
    }

    pub fn intersects(self, other: Self) -> bool {
        self.0.iter().zip(other.0).any(|(a, b)| a & b != 0)
    }

    pub fn iter(self) -> impl Iterator<Item = GroupId> {
        (0..=GroupId::MAX).filter(move |&group| self.contains(group))
    }

    /// A bit for each member's number modulo 16, which is what the kernel can test.
    #[inline]
    pub fn summary(&self) -> u16 {
        let any = self.0.iter().fold(0, |any, word| any | word);
        let any = any | any >> 32;
        (any | any >> 16) as u16
    }
}
