//! Finding bodies by where they reach, though each is stored by its position.
//!
//! A body is *small* if its radius is at most half the width of its bucket. A walk finds those by looking a
//! little further: by the largest small radius there is, and among narrow buckets by less.
//!
//! The others are *large*. A walk passes them by, and they are listed in a tree of boxes instead, so
//! that only a query near one pays for it. Each box holds the body wherever in its bucket it stands, so
//! the usual move does not touch that tree. Its order follows from the buckets, not from its history.

use glam::Vec3A;
use gridforge_core::internal::{BoxTree, GridWrapping, Leaves, Pieces, SortKey, WideBox};
use gridforge_core::{Aabb, GridWorld};

use super::lanes::Record;
use super::{Lane, Owner, Store};
use crate::{Body, GlobalId};

/// Radii are rounded up to so many of their bits, which leaves four classes to an octave.
const DROPPED_BITS: u32 = 21;

fn class_of(radius: f32) -> usize {
    radius.to_bits().div_ceil(1 << DROPPED_BITS) as usize
}

fn largest_of(class: usize) -> f32 {
    f32::from_bits((class as u32) << DROPPED_BITS)
}

#[derive(Debug, Default)]
pub(crate) struct Sizes {
    /// How many small bodies each class has. Points are not counted.
    small: Vec<u32>,
    /// The highest class that has any, and how many they all have.
    top_class: usize,
    small_count: u32,
    large: BoxTree<GlobalId>,
}

gridforge_core::impl_reusing_clone!(Sizes { small, top_class, small_count, large });

impl Sizes {
    /// No small body has a larger radius.
    #[inline]
    pub fn overhang(&self) -> f32 {
        largest_of(self.top_class)
    }

    #[inline]
    fn add_small(&mut self, class: usize) {
        if self.small.is_empty() {
            self.small.resize(class_of(f32::MAX) + 1, 0);
        }
        self.small[class] += 1;
        (self.top_class, self.small_count) = (self.top_class.max(class), self.small_count + 1);
    }

    #[inline]
    fn remove_small(&mut self, class: usize) {
        self.small[class] -= 1;
        self.small_count -= 1;
        if self.small[self.top_class] == 0 {
            let lower = if self.small_count == 0 { &[] } else { &self.small[..self.top_class] };
            self.top_class = lower.iter().rposition(|&count| count > 0).unwrap_or(0);
        }
    }
}

impl Store {
    /// A box around all bodies, given one around their positions.
    pub fn hull_of_bodies(&self, hull: Aabb) -> Aabb {
        let small = widened(hull.into(), self.sizes.overhang());
        let large = self.sizes.large.hull().unwrap_or(small);
        WideBox { min: small.min.min(large.min), max: small.max.max(large.max) }.into()
    }

    /// Changes the body of an occupant that has a lane.
    #[inline]
    pub fn set_body(&mut self, ordinal: usize, body: Body) {
        let (old, radius) = (self.entries.body(ordinal).radius(), body.radius());
        self.entries.set_body(ordinal, body);
        if old == radius {
            return;
        }
        let (owner, lane) = (Owner::home(ordinal), self.entries.homes[ordinal].lane);
        let was_large = self.lanes.blocks().is_large(lane);
        if class_of(old) == class_of(radius) && was_large == self.would_be_large(owner, radius) {
            return self.lanes.set_radius(lane, if was_large { -radius } else { radius });
        }
        let record = self.lanes.blocks().record(lane);
        self.forget_size(&record);
        let radius = self.note_size(&Record { radius, ..record });
        self.lanes.set_radius(lane, radius);
    }

    /// Notes a body whose entry has its bucket, and returns its radius as its lane is to hold it.
    #[inline]
    pub(super) fn note_size(&mut self, record: &Record) -> f32 {
        if record.radius == 0.0 {
            0.0
        } else if self.would_be_large(record.owner, record.radius) {
            let (key, bounds) = self.listing(record);
            self.sizes.large.insert(key, bounds, record.id);
            -record.radius
        } else {
            self.sizes.add_small(class_of(record.radius));
            record.radius
        }
    }

    /// Undoes that, before the entry leaves its bucket.
    #[inline]
    pub(super) fn forget_size(&mut self, record: &Record) {
        if record.radius > 0.0 {
            self.sizes.remove_small(class_of(record.radius));
        } else if record.radius < 0.0 {
            self.sizes.large.remove(self.listing(record).0);
        }
    }

    #[inline]
    fn would_be_large(&self, owner: Owner, radius: f32) -> bool {
        let entry = &self.entries[owner];
        radius > self.trees[entry.tree].keys.most_overhang(entry.bucket_shift)
    }

    /// Where a large body goes in their tree, and its box.
    #[inline(never)]
    fn listing(&self, record: &Record) -> (SortKey, WideBox) {
        let entry = &self.entries[record.owner];
        let keys = &self.trees[entry.tree].keys;
        let (corner, bucket) = keys.bucket_around(entry.voxel, record.position, entry.bucket_shift);
        let reach = largest_of(class_of(record.radius.abs()));
        (SortKey { point: corner, tie: record.id.get() }, widened(bucket, reach))
    }

    /// Panics unless the sizes are those of the bodies.
    pub(super) fn check_sizes(&self) {
        let (mut expected, blocks) = (Sizes::default(), self.lanes.blocks());
        let mut large = Vec::new();
        for (ordinal, home) in self.entries.homes.iter().enumerate() {
            let (record, radius) = (blocks.record(home.lane), self.entries.body(ordinal).radius());
            assert_eq!(record.radius.abs(), radius);
            assert_eq!(record.radius < 0.0, self.would_be_large(record.owner, radius));
            if record.radius > 0.0 {
                expected.add_small(class_of(radius));
            } else if record.radius < 0.0 {
                let (mut leaves, position) =
                    (self.sizes.large.leaves(), Vec3A::from(record.position));
                let holds = |it: &WideBox| {
                    (it.min.cmple(position - radius) & it.max.cmpge(position + radius)).all()
                };
                let mut around = std::iter::from_fn(|| leaves.next_where(&self.sizes.large, holds));
                assert!(around.any(|&id| id == home.id), "a large body sticks out of its box");
                large.push(home.id);
            }
        }
        let mut leaves = self.sizes.large.leaves();
        assert_eq!(
            std::iter::from_fn(|| leaves.next_where(&self.sizes.large, |_| true)).count(),
            large.len()
        );
        let counts = |it: &Sizes| {
            (it.top_class, it.small_count, it.small.get(it.top_class).copied().unwrap_or(0))
        };
        assert_eq!(counts(&self.sizes), counts(&expected));
    }
}

/// A box moved outward by `margin`, and by more than any test of a distance rounds.
#[inline]
pub(crate) fn widened(area: WideBox, margin: f32) -> WideBox {
    const SLACK: f32 = 1.0 / (1 << 20) as f32;
    // A square that overflows is in reach of everything.
    let margin = if margin * margin < f32::MAX / 4.0 {
        margin + margin * SLACK + 1e-20
    } else {
        f32::INFINITY
    };
    let slack = |corner: Vec3A| (corner.abs() * SLACK).min(Vec3A::MAX) + margin;
    // An infinite corner less an infinite margin is NaN.
    let (min, max) = (area.min - slack(area.min), area.max + slack(area.max));
    WideBox {
        min: Vec3A::select(min.is_nan_mask(), Vec3A::NEG_INFINITY, min),
        max: Vec3A::select(max.is_nan_mask(), Vec3A::INFINITY, max),
    }
}

/// The lanes of the large bodies that may reach into a box or an image of it, once each.
#[derive(Debug)]
pub(crate) struct LargeNear<'w> {
    store: &'w Store,
    world: &'w GridWorld,
    leaves: Leaves,
    /// Where the world wraps it begins in the period, and the images on either side are `period` away.
    area: WideBox,
    period: Option<Vec3A>,
}

impl<'w> LargeNear<'w> {
    #[inline]
    pub fn new(store: &'w Store, world: &'w GridWorld, area: WideBox) -> Self {
        let periods = world.periods().filter(|_| store.sizes.large.hull().is_some());
        let area = widened(area, 0.0);
        let first = periods.and_then(|periods| Pieces::new(periods, area.into()).next());
        let (area, period) =
            (first.map_or(area, WideBox::from), periods.map(|it| it.size().into()));
        Self { store, world, leaves: store.sizes.large.leaves(), area, period }
    }
}

impl Iterator for LargeNear<'_> {
    type Item = Lane;

    #[inline]
    fn next(&mut self) -> Option<Lane> {
        let Self { store, world, area, period, .. } = *self;
        let is_near = |it: &WideBox| {
            let meets =
                |shift: Vec3A| it.min.cmple(area.max + shift) & (area.min + shift).cmple(it.max);
            match period {
                None => (it.min.cmple(area.max) & area.min.cmple(it.max)).all(),
                Some(period) => (meets(-period) | meets(Vec3A::ZERO) | meets(period)).all(),
            }
        };
        loop {
            let &id = self.leaves.next_where(&store.sizes.large, is_near)?;
            let home =
                &store.entries.homes[store.entries.ordinal(id).expect("a large body has a home")];
            // Those of a grid that was removed but never evicted are nobody's hits.
            if world.grid(store.voxel_of(home).grid()).is_some() {
                return Some(home.lane);
            }
        }
    }
}
