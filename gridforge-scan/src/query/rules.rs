use glam::Vec3;
use smallvec::SmallVec;

use super::GroupSet;
use crate::GlobalId;
use crate::store::{Block, LaneRef};

/// The filters that need only the index. They run before any user code does.
#[derive(Debug)]
pub(super) struct Rules {
    pub groups: GroupSet,
    pub except: SmallVec<[GlobalId; 4]>,
    pub origin: Vec3,
    /// 0 for none; NaN lets nothing through.
    pub min_range: f32,
}

impl Rules {
    #[inline]
    pub fn new(origin: Vec3) -> Self {
        Self { groups: GroupSet::ALL, except: SmallVec::new(), origin, min_range: 0.0 }
    }

    #[inline]
    fn is_far_enough(&self, lane: LaneRef) -> bool {
        lane.position().distance_squared(self.origin) >= self.min_range * self.min_range
    }

    #[inline]
    pub fn allows(&self, lane: LaneRef) -> bool {
        (self.groups.is_all() || self.groups.contains(lane.group()))
            && self.except.iter().all(|&id| id != lane.id())
            && (self.min_range == 0.0 || self.is_far_enough(lane))
    }

    #[inline]
    pub fn allows_all(&self) -> bool {
        self.groups.is_all() && self.except.is_empty() && self.min_range == 0.0
    }

    /// Clears the bits of the lanes that are not [allowed](Self::allows). No loop branches on a lane.
    pub fn narrow(&self, blocks: &[&Block], masks: &mut [u8]) {
        if !self.groups.is_all() {
            self.groups.narrow(blocks, masks);
        }
        for &id in &self.except {
            Block::narrow(blocks, masks, |lane| lane.id() != id);
        }
        if self.min_range != 0.0 {
            Block::narrow(blocks, masks, |lane| self.is_far_enough(lane));
        }
    }
}
