use glam::Vec3;
use smallvec::SmallVec;

use super::GroupSet;
use crate::kernel::LaneBuffer;
use crate::rows::Lanes;
use crate::{GlobalId, Hit};

/// The filters that need only the index. They run before any user code does.
#[derive(Debug)]
pub struct IndexFilter {
    /// Whether no filter was given.
    is_empty: bool,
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
            is_empty: true,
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
        self.is_empty = false;
        self.groups = groups;
    }

    #[inline]
    pub(crate) fn exclude(&mut self, id: GlobalId) {
        self.is_empty = false;
        self.except.push(id);
    }

    #[inline]
    pub(crate) fn raise_min_range(&mut self, range: f32) {
        if range.is_nan() || range > self.min_range {
            self.is_empty = false;
            self.min_range = range;
        }
    }

    /// `None` if it lets everyone through. The usual scan then compiles to code that has no filter at all.
    #[inline]
    pub(crate) fn if_active(&self) -> Option<&Self> {
        (!self.is_empty).then_some(self)
    }

    /// Drops the lanes that fail. If `wraps`, it skips the minimum range: the distance depends on
    /// which image the region contains, so the caller tests it.
    #[inline]
    pub(crate) fn retain(&self, lanes: &Lanes, found: &mut LaneBuffer, wraps: bool) {
        if !self.groups.is_all() {
            found.retain(|lane| self.groups.contains(lanes.group(lane)));
        }
        for &id in &self.except {
            found.retain(|lane| lanes.id(lane) != id);
        }
        if self.min_range != 0.0 && !wraps {
            let limit = self.min_range * self.min_range;
            found.retain(|lane| lanes.position(lane).distance_squared(self.origin) >= limit);
        }
    }

    #[inline]
    pub(crate) fn is_far_enough<T>(&self, hit: &Hit<T>) -> bool {
        self.min_range == 0.0 || hit.distance_squared() >= self.min_range * self.min_range
    }

    /// Whether one hit passes.
    #[inline(always)]
    pub(crate) fn allows<T>(&self, hit: &Hit<T>) -> bool {
        let is_left_out = self.except.iter().any(|&id| id == hit.id());
        !is_left_out && self.is_far_enough(hit) && self.groups.contains(hit.group())
    }
}
