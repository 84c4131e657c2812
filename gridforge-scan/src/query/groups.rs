use smallvec::SmallVec;

use crate::GroupId;
use crate::kernel::{SetBits, equal_lanes};
use crate::store::{Block, group_bit};

/// Up to this many groups are compared with a whole block each, which beats a test of each lane.
const FEW: usize = 4;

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

    /// Clears the bits of the lanes that are in none of the groups.
    pub fn narrow(&self, blocks: &[&Block], masks: &mut [u8]) {
        let members = self
            .0
            .iter()
            .enumerate()
            .flat_map(|(nth, &word)| SetBits(word).map(move |bit| (nth * 64 + bit) as u8));
        if members.clone().nth(FEW).is_some() {
            return Block::narrow(blocks, masks, |lane| self.contains(lane.group()));
        }
        let few: SmallVec<[u8; FEW]> = members.collect();
        for (block, mask) in blocks.iter().zip(masks) {
            let groups = block.groups.map(u16::from);
            *mask &= few.iter().fold(0, |any, &group| any | equal_lanes(&groups, group.into()));
        }
    }

    /// The set as a row records it.
    #[inline]
    pub fn row_mask(&self) -> u64 {
        self.0.iter().fold(0, |any, word| any | word)
    }
}
