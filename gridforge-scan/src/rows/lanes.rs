//! What queries read of each occupant, in an array for each field.
//!
//! In a large world, a scan's time is proportional to the cache lines that it loads. So `ys`,
//! `groups` and `radii` are optional: each stays empty while all occupants have its default value.

use std::hint::select_unpredictable;
use std::ops::Range;

use glam::Vec3;

use crate::kernel::{PADDING, prefetch};
use crate::store::Entry;
use crate::{GlobalId, GroupId};

/// A place in the arrays of [`Lanes`].
pub(crate) type Lane = u32;

/// The ordinal of a lane that has no occupant.
pub(super) const HOLE: u32 = u32::MAX;

/// Each array that is not empty ends in [`PADDING`] holes, so that the kernel can read past a run.
#[derive(Debug, Default)]
pub(crate) struct Lanes {
    pub xs: Vec<f32>,
    pub ys: Vec<f32>,
    pub zs: Vec<f32>,
    /// The ordinal of each lane's occupant, or [`HOLE`].
    pub ordinals: Vec<u32>,
    pub ids: Vec<GlobalId>,
    pub groups: Vec<GroupId>,
    /// As [`Entry::signed_radius`].
    pub radii: Vec<f32>,
    /// Everyone's y, while `ys` is empty.
    pub flat_y: f32,
}

gridforge_core::impl_reusing_clone!(Lanes { xs, ys, zs, ordinals, ids, groups, radii, flat_y });

/// Does the same to every array, whatever its type.
macro_rules! each_array {
    ($lanes:expr, $array:ident => $action:expr) => {
        each_array!($lanes, $array => $action, xs ys zs ordinals ids groups radii)
    };
    ($lanes:expr, $array:ident => $action:expr, $($field:ident)+) => {{
        $(let $array = &mut $lanes.$field; $action;)+
    }};
}

impl Lanes {
    /// It has no panicking path, so the compiler can drop the loads if the result is unused.
    #[inline]
    pub fn position(&self, lane: Lane) -> Vec3 {
        let read = |axis: &[f32], absent| axis.get(lane as usize).map_or(absent, |&value| value);
        Vec3::new(read(&self.xs, 0.0), read(&self.ys, self.flat_y), read(&self.zs, 0.0))
    }

    #[inline]
    pub fn ordinal(&self, lane: Lane) -> usize {
        self.ordinals[lane as usize] as usize
    }

    /// The ordinals of some lanes. Like `position`, it has no panicking path.
    #[inline]
    pub fn ordinals(&self, lanes: &[Lane]) -> impl Iterator<Item = u32> {
        lanes.iter().map_while(|&lane| self.ordinals.get(lane as usize)).copied()
    }

    #[inline]
    pub fn id(&self, lane: Lane) -> GlobalId {
        self.ids[lane as usize]
    }

    #[inline]
    pub fn group(&self, lane: Lane) -> GroupId {
        self.groups.get(lane as usize).copied().unwrap_or(0)
    }

    #[inline]
    pub fn radius(&self, lane: Lane) -> f32 {
        self.radii.get(lane as usize).map_or(0.0, |radius| radius.abs())
    }

    #[inline]
    pub fn is_large(&self, lane: Lane) -> bool {
        self.radii.get(lane as usize).is_some_and(|&radius| radius < 0.0)
    }

    #[inline]
    pub fn is_hole(&self, lane: Lane) -> bool {
        self.ordinals[lane as usize] == HOLE
    }

    /// Everyone's y, if that is the same.
    #[inline]
    pub fn flat_y(&self) -> Option<f32> {
        self.ys.is_empty().then_some(self.flat_y)
    }

    /// Starts loading what a scan reads of a short run, and the beginning of a long one.
    #[inline]
    pub fn prefetch(&self, run: Range<Lane>) {
        for lane in [run.start, run.end.min(run.start + 20)].map(|lane| lane as usize) {
            prefetch(self.xs.as_ptr().wrapping_add(lane));
            prefetch(self.zs.as_ptr().wrapping_add(lane));
            if !self.ys.is_empty() {
                prefetch(self.ys.as_ptr().wrapping_add(lane));
            }
        }
    }

    /// Starts loading a lane that is about to be written, or shifted with its neighbours.
    #[inline]
    pub(super) fn prefetch_all(&mut self, lane: Lane) {
        each_array!(self, array => prefetch(array.as_ptr().wrapping_add(lane as usize)));
    }

    /// How many lanes there are, holes included.
    #[inline]
    pub(super) fn len(&self) -> Lane {
        self.ordinals.len().saturating_sub(PADDING) as Lane
    }

    #[inline]
    pub(super) fn set_position(&mut self, lane: Lane, position: Vec3) {
        self.xs[lane as usize] = position.x;
        self.zs[lane as usize] = position.z;
        let is_usual = position.y.to_bits() == self.flat_y.to_bits();
        set(&mut self.ys, lane, position.y, (!is_usual).then_some((&self.ordinals, self.flat_y)));
    }

    #[inline(always)]
    pub(super) fn write(&mut self, lane: Lane, ordinal: usize, entry: &Entry) {
        self.set_position(lane, entry.position);
        self.ordinals[lane as usize] = ordinal as u32;
        self.ids[lane as usize] = entry.id;
        self.set_group_and_radius(lane, entry);
    }

    #[inline]
    pub(super) fn set_group_and_radius(&mut self, lane: Lane, entry: &Entry) {
        let &Entry { group, signed_radius: radius, .. } = entry;
        set(&mut self.groups, lane, group, (group != 0).then_some((&self.ordinals, 0)));
        set(&mut self.radii, lane, radius, (radius != 0.0).then_some((&self.ordinals, 0.0)));
    }

    #[inline]
    pub(super) fn make_hole(&mut self, lane: Lane) {
        self.xs[lane as usize] = f32::NAN;
        self.ordinals[lane as usize] = HOLE;
    }

    #[inline]
    pub(super) fn copy_one(&mut self, from: Lane, to: Lane) {
        #[inline]
        fn copy<T: Copy>(array: &mut [T], from: Lane, to: Lane) {
            if let Some(&value) = array.get(from as usize) {
                array[to as usize] = value;
            }
        }
        each_array!(self, array => copy(array, from, to));
    }

    /// Copies some lanes to those from `to` on. The ranges may overlap.
    #[inline]
    pub(super) fn copy(&mut self, from: Range<Lane>, to: Lane) {
        #[inline]
        fn copy<T: Copy>(array: &mut [T], from: &Range<Lane>, to: Lane) {
            if !array.is_empty() {
                array.copy_within(from.start as usize..from.end as usize, to as usize);
            }
        }
        each_array!(self, array => copy(array, &from, to));
    }

    /// Sets the number of lanes, and fills new ones with holes. An array that must reallocate grows
    /// to at least `capacity`.
    pub(super) fn resize(&mut self, len: Lane, capacity: usize) {
        fn resize<T: Copy>(array: &mut Vec<T>, len: usize, capacity: usize, value: T) {
            if array.capacity() < len {
                array.reserve_exact(capacity.max(len + len / 8) - array.len());
            }
            array.resize(len, value);
        }
        let len = len as usize + PADDING;
        assert!(len < 1 << 31, "capacity overflow");
        resize(&mut self.xs, len, capacity, f32::NAN);
        resize(&mut self.zs, len, capacity, 0.0);
        resize(&mut self.ordinals, len, capacity, HOLE);
        resize(&mut self.ids, len, capacity, GlobalId::default());
        for array in [&mut self.ys, &mut self.radii] {
            if !array.is_empty() {
                resize(array, len, capacity, 0.0);
            }
        }
        if !self.groups.is_empty() {
            resize(&mut self.groups, len, capacity, 0);
        }
    }

    /// Chooses which of the optional arrays there are, before a [`fill`](Self::fill).
    pub(super) fn keep_arrays(&mut self, flat_y: Option<f32>, has_groups: bool, has_radii: bool) {
        fn keep<T: Copy + Default>(array: &mut Vec<T>, is_needed: bool) {
            array.resize(if is_needed { array.len().max(1) } else { 0 }, T::default());
        }
        self.flat_y = flat_y.unwrap_or(0.0);
        keep(&mut self.ys, flat_y.is_none());
        keep(&mut self.groups, has_groups);
        keep(&mut self.radii, has_radii);
    }

    /// Fills the other arrays from `ordinals` and the entries. It gathers by lane, which misses the
    /// cache once for each occupant. Scattering by entry would miss once in every array.
    pub(super) fn fill(&mut self, entries: &[Entry]) {
        /// How many lanes ahead entries are prefetched.
        const PREFETCH_DISTANCE: usize = 24;

        let Some(last) = entries.len().checked_sub(1) else { return };
        let len = self.ordinals.len();
        let ordinals = &self.ordinals[..];
        let xs = &mut self.xs[..len];
        let zs = &mut self.zs[..len];
        let ids = &mut self.ids[..len];
        let ys = &mut self.ys[..];
        let radii = &mut self.radii[..];
        let groups = &mut self.groups[..];
        for lane in 0..len {
            if let Some(&later) = ordinals.get(lane + PREFETCH_DISTANCE) {
                prefetch(&entries[last.min(later as usize)]);
            }
            let ordinal = ordinals[lane];
            let entry = &entries[last.min(ordinal as usize)];
            let entry = select_unpredictable(ordinal == HOLE, &Entry::HOLE, entry);
            xs[lane] = entry.position.x;
            zs[lane] = entry.position.z;
            ids[lane] = entry.id;
            if let Some(y) = ys.get_mut(lane) {
                *y = entry.position.y;
            }
            if let Some(group) = groups.get_mut(lane) {
                *group = entry.group;
            }
            if let Some(radius) = radii.get_mut(lane) {
                *radius = entry.signed_radius;
            }
        }
    }
}

/// Writes to an optional array. `unusual` is `Some` if `value` is not the default. It then holds
/// what is needed to create a missing array: another whose length to match, and the default.
#[inline]
fn set<T: Copy>(array: &mut Vec<T>, lane: Lane, value: T, unusual: Option<(&Vec<u32>, T)>) {
    #[cold]
    fn make<T: Copy>(array: &mut Vec<T>, like: &Vec<u32>, usual: T) {
        array.reserve_exact(like.capacity());
        array.resize(like.len(), usual);
    }

    if let Some(place) = array.get_mut(lane as usize) {
        *place = value;
    } else if let Some((like, usual)) = unusual {
        make(array, like, usual);
        array[lane as usize] = value;
    }
}
