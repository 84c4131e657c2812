use glam::Vec3;
use smallvec::SmallVec;

use super::GroupSet;
use crate::store::{Blocks, Lane};
use crate::{GlobalId, Hit};

/// The filters that need only the index. They run before any user code does.
#[derive(Debug)]
pub struct IndexFilter {
    /// Whether no filter was given.
    is_open: bool,
    groups: GroupSet,
    except: SmallVec<[GlobalId; 4]>,
    pub origin: Vec3,
    /// 0 for none, and NaN lets nobody through. A sensor lowers it for its margin and puts it back.
    pub min_range: f32,
}

impl IndexFilter {
    #[inline]
    pub(crate) fn new(origin: Vec3) -> Self {
        Self {
            is_open: true,
            groups: GroupSet::ALL,
            except: SmallVec::new(),
            origin,
            min_range: 0.0,
        }
    }

    #[inline]
    pub(crate) fn groups(&self) -> GroupSet {
        self.groups
    }

    #[inline]
    pub(crate) fn set_groups(&mut self, groups: GroupSet) {
        (self.is_open, self.groups) = (false, groups);
    }

    #[inline]
    pub(crate) fn leave_out(&mut self, id: GlobalId) {
        self.is_open = false;
        self.except.push(id);
    }

    #[inline]
    pub(crate) fn raise_min_range(&mut self, range: f32) {
        if range.is_nan() || range > self.min_range {
            (self.is_open, self.min_range) = (false, range);
        }
    }

    /// Moves the lanes that pass to the front, in order, and returns them. Over a wrapped edge
    /// distances are not known yet, so there the range is left to the caller.
    #[inline]
    pub(crate) fn retain<'a>(
        &self,
        blocks: Blocks,
        mut lanes: &'a mut [Lane],
        wraps: bool,
    ) -> &'a mut [Lane] {
        if self.is_open {
            return lanes;
        }
        if !self.groups.is_all() {
            lanes = retain(lanes, |lane| self.groups.contains(blocks.group(lane)));
        }
        for &id in &self.except {
            lanes = retain(lanes, |lane| blocks.id(lane) != id);
        }
        if self.min_range != 0.0 && !wraps {
            let limit = self.min_range * self.min_range;
            lanes =
                retain(lanes, |lane| blocks.position(lane).distance_squared(self.origin) >= limit);
        }
        lanes
    }

    #[inline(always)]
    pub(crate) fn is_far_enough<T>(&self, hit: &Hit<T>) -> bool {
        self.min_range == 0.0 || hit.distance_squared() >= self.min_range * self.min_range
    }

    /// Whether the hit for a lane passes.
    #[inline(always)]
    pub(crate) fn allows<T>(&self, blocks: Blocks, lane: Lane, hit: &Hit<T>) -> bool {
        self.is_open
            || !self.retain(blocks, &mut [lane], true).is_empty() && self.is_far_enough(hit)
    }
}

/// Does not branch on `keep`, which is often a coin toss.
#[inline]
pub(crate) fn retain(lanes: &mut [Lane], keep: impl Fn(Lane) -> bool) -> &mut [Lane] {
    let mut kept = 0;
    for at in 0..lanes.len() {
        let lane = lanes[at];
        lanes[kept] = lane;
        kept += usize::from(keep(lane));
    }
    &mut lanes[..kept]
}
