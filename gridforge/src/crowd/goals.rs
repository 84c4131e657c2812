//! Goals are compared by value, through a hash of where they are.

use glam::{Vec2, Vec3Swizzles};

use crate::{DistanceField, GridWorld};

/// The finaliser of SplitMix64.
#[inline]
pub(super) fn mix(mut word: u64) -> u64 {
    word = (word ^ word >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    word = (word ^ word >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    word ^ word >> 31
}

/// It is never 0.
#[inline]
pub(super) fn hash_of_point(point: Vec2) -> u64 {
    // Adding zero turns -0.0 into 0.0.
    let [x, z] = (point + 0.0).to_array().map(|it| u64::from(it.to_bits()));
    mix(x << 32 | z) | 1
}

/// The hashes of the fields that one step has met, by their addresses.
#[derive(Default)]
pub(super) struct GoalHashes([(usize, u64); 32]);

impl GoalHashes {
    /// It does not depend on the order of the goals. For one goal it is that of its centre.
    #[inline]
    pub fn of(&mut self, grids: &GridWorld, field: &DistanceField) -> u64 {
        let address = std::ptr::from_ref(field).addr();
        let known = &mut self.0[mix(address as u64) as usize % 32];
        if known.0 != address {
            let goals = field.goals().iter().filter_map(|&goal| grids.voxel(goal));
            *known = (
                address,
                goals.map(|goal| hash_of_point(goal.center().xz())).fold(0, u64::wrapping_add) | 1,
            );
        }
        known.1
    }
}
