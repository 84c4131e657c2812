use glam::Vec3;
use smallvec::SmallVec;

use super::GroupSet;
use crate::GlobalId;
use crate::store::{Columns, Lane};

/// The filters that need only the index. They run before any user code does.
#[derive(Debug)]
pub(crate) struct IndexFilter {
    pub groups: GroupSet,
    pub except: SmallVec<[GlobalId; 4]>,
    pub origin: Vec3,
    /// 0 for none; NaN lets nothing through.
    pub min_range: f32,
}

impl IndexFilter {
    #[inline]
    pub fn new(origin: Vec3) -> Self {
        Self { groups: GroupSet::ALL, except: SmallVec::new(), origin, min_range: 0.0 }
    }

    /// Moves the lanes that pass to the front, in order, and returns them.
    #[inline]
    pub fn retain<'a>(&self, columns: Columns, mut lanes: &'a mut [Lane]) -> &'a [Lane] {
        if !self.groups.is_all() {
            lanes = retain(lanes, |lane| self.groups.contains(columns.group(lane)));
        }
        for &id in &self.except {
            lanes = retain(lanes, |lane| columns.id(lane) != id);
        }
        if self.min_range != 0.0 {
            let limit = self.min_range * self.min_range;
            lanes =
                retain(lanes, |lane| columns.position(lane).distance_squared(self.origin) >= limit);
        }
        lanes
    }

    #[inline]
    pub fn allows(&self, columns: Columns, lane: Lane) -> bool {
        !self.retain(columns, &mut [lane]).is_empty()
    }
}

/// Does not branch on `keep`, which is often a coin toss.
#[inline]
fn retain(lanes: &mut [Lane], keep: impl Fn(Lane) -> bool) -> &mut [Lane] {
    let mut kept = 0;
    for at in 0..lanes.len() {
        let lane = lanes[at];
        lanes[kept] = lane;
        kept += usize::from(keep(lane));
    }
    &mut lanes[..kept]
}
