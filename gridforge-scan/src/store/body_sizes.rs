//! Finding the bodies that overlap a region, although the rows index only their centres.
//!
//! A body is *small* if its radius is at most a limit, which each sort sets anew. A query finds those by
//! widening its box by a *margin*: the largest small radius there is.
//!
//! The others are *large*. Right after a sort, at most an eighth of all bodies are. They are also
//! kept in a bounding volume hierarchy, so that they slow down only the queries near them. A body's
//! box is loose: it covers the body anywhere in a grid-aligned cube half its radius wide, so most
//! moves leave the tree alone. The tree's order depends only on those cubes and the ids, never on
//! the order of edits.

use glam::{Vec3, Vec3A};
use gridforge_core::internal::{BoxTree, GridWrapping, Leaves, Pieces, SortKey, WideBox};
use gridforge_core::{Aabb, GridWorld};

use super::{Entry, Store};
use crate::GlobalId;
use crate::rows::Lane;
use crate::tolerance::widened;

/// Radii are counted in *size classes*. A radius's class is its `f32` bits, rounded up to drop this
/// many. That leaves two bits of mantissa, so four classes for each power of two.
const DROPPED_BITS: u32 = 21;

#[inline]
fn class_of(radius: f32) -> usize {
    radius.to_bits().div_ceil(1 << DROPPED_BITS) as usize
}

#[inline]
fn largest_of(class: usize) -> f32 {
    f32::from_bits((class as u32) << DROPPED_BITS).min(f32::MAX)
}

#[derive(Debug, Default)]
pub(crate) struct BodySizes {
    /// How many bodies each class has, up to the highest that ever had one. Points are not counted.
    counts: Vec<u32>,
    /// The highest class that is small, and the highest small one that has any.
    limit: usize,
    widest_small: usize,
    small_count: u32,
    large: BoxTree<GlobalId>,
}

gridforge_core::impl_reusing_clone!(BodySizes { counts, limit, widest_small, small_count, large });

impl BodySizes {
    /// No small body has a larger radius.
    #[inline]
    pub fn margin(&self) -> f32 {
        largest_of(self.widest_small)
    }

    #[inline]
    pub fn has_large(&self) -> bool {
        self.large.bounding_box().is_some()
    }

    /// The largest radius that is small.
    pub fn limit(&self) -> f32 {
        largest_of(self.limit)
    }

    /// A box around all bodies, given one around their positions.
    pub fn bounds_of_bodies(&self, positions: Aabb) -> Aabb {
        let small = widened(positions.into(), self.margin());
        let large = self.large.bounding_box().unwrap_or(small);
        WideBox { min: small.min.min(large.min), max: small.max.max(large.max) }.into()
    }

    /// Counts a body. If it is large, also inserts it in the tree and negates the entry's radius.
    #[inline]
    pub(super) fn add(&mut self, entry: &mut Entry) {
        entry.signed_radius = entry.radius();
        let class = class_of(entry.signed_radius);
        if class == 0 {
            return;
        }
        self.counts.resize(self.counts.len().max(class + 1), 0);
        self.counts[class] += 1;
        if class > self.limit {
            entry.signed_radius = -entry.signed_radius;
            self.list(entry);
        } else {
            self.small_count += 1;
            self.widest_small = self.widest_small.max(class);
        }
    }

    #[inline]
    pub(super) fn remove(&mut self, entry: &Entry) {
        let class = class_of(entry.radius());
        if class == 0 {
            return;
        }
        self.counts[class] -= 1;
        if entry.is_large() {
            self.large.remove(key_of(entry));
            return;
        }
        self.small_count -= 1;
        if self.counts[self.widest_small] == 0 {
            let lower = if self.small_count == 0 { &[] } else { &self.counts[..self.widest_small] };
            self.widest_small = lower.iter().rposition(|&count| count > 0).unwrap_or(0);
        }
    }

    #[inline]
    pub(super) fn resize(&mut self, entry: &mut Entry, radius: f32) {
        if class_of(radius) == class_of(entry.radius()) {
            entry.signed_radius = radius.copysign(entry.signed_radius);
        } else {
            self.remove(entry);
            entry.signed_radius = radius;
            self.add(entry);
        }
    }

    /// Updates the tree for a large body that is about to move to `position`.
    #[inline(never)]
    pub(super) fn follow(&mut self, entry: &Entry, position: Vec3) {
        let moved = Entry { position, ..*entry };
        let key = key_of(entry);
        if key.point != key_of(&moved).point {
            self.large.remove(key);
            self.list(&moved);
        }
    }

    #[inline(never)]
    fn list(&mut self, entry: &Entry) {
        let key = key_of(entry);
        let reach = largest_of(class_of(entry.radius()));
        let cube = Aabb { min: key.point, max: key.point + reach / 2.0 };
        self.large.insert(key, widened(cube.into(), reach), entry.id);
    }

    /// The largest radius that should count as small: twice the radius that seven eighths of the
    /// occupants stay within. It is at least half a row's height, since such a margin costs little.
    pub(super) fn best_limit(&self, occupants: usize, row_height: f32) -> f32 {
        let mut larger = 0;
        let usual = self.counts.iter().rposition(|&count| {
            larger += count as usize;
            larger > occupants / 8
        });
        usual.map_or(0.0, |class| largest_of(class) * 2.0).max(row_height / 2.0)
    }

    /// Sets the limit, and calls `changed` for each body that changes between small and large.
    pub fn set_limit(
        &mut self,
        limit: f32,
        entries: &mut [Entry],
        mut changed: impl FnMut(&[Entry], usize),
    ) {
        let new = class_of(limit.min(f32::MAX));
        let old = std::mem::replace(&mut self.limit, new);
        let passed = old.min(new) + 1..old.max(new) + 1;
        if self.counts.iter().take(passed.end).skip(passed.start).all(|&count| count == 0) {
            return;
        }
        for ordinal in 0..entries.len() {
            let entry = &mut entries[ordinal];
            if passed.contains(&class_of(entry.radius())) {
                self.remove(entry);
                self.add(entry);
                changed(entries, ordinal);
            }
        }
        let mut small = self.counts.iter().take(new + 1);
        self.widest_small = small.rposition(|&count| count > 0).unwrap_or(0);
    }

    /// Panics unless the sizes are those of `entries`.
    pub(super) fn assert_well_formed(&self, entries: &[Entry]) {
        let mut expected = Self { limit: self.limit, ..Self::default() };
        for entry in entries {
            let mut copy = *entry;
            expected.add(&mut copy);
            assert_eq!(copy.signed_radius, entry.signed_radius);
        }
        // The order of a tree of boxes follows from its keys.
        let listed = |tree: &BoxTree<GlobalId>| {
            let mut leaves = tree.leaves();
            Vec::from_iter(std::iter::from_fn(|| leaves.next_where(tree, |_| true).copied()))
        };
        assert_eq!(listed(&self.large), listed(&expected.large));
        assert_eq!(
            (self.widest_small, self.small_count),
            (expected.widest_small, expected.small_count)
        );
        expected.counts.resize(self.counts.len(), 0);
        assert_eq!(self.counts, expected.counts);
    }
}

/// Where a large body goes in their tree: by the lowest corner of its cube.
fn key_of(entry: &Entry) -> SortKey {
    let side = f64::from(largest_of(class_of(entry.radius()))) / 2.0;
    let corner = (entry.position.as_dvec3() / side).floor() * side;
    // Adding zero turns -0.0 into 0.0.
    SortKey { point: corner.as_vec3() + 0.0, tie: entry.id.get() }
}

/// The lanes of the large bodies that may reach into a box or an image of it, once each.
#[derive(Debug)]
pub(crate) struct LargeBodies<'w> {
    store: &'w Store,
    leaves: Leaves,
    /// In a wrapping world, the box is shifted to start inside the period. Its copies one `period`
    /// to either side are tested too.
    area: WideBox,
    period: Option<Vec3A>,
}

impl<'w> LargeBodies<'w> {
    /// `None` if the world has no large body.
    #[inline]
    pub fn near(store: &'w Store, world: &GridWorld, area: WideBox) -> Option<Self> {
        store.sizes.large.bounding_box()?;
        let area = widened(area, 0.0);
        let first = world.periods().and_then(|periods| Pieces::new(periods, area.into()).next());
        Some(Self {
            store,
            leaves: store.sizes.large.leaves(),
            area: first.map_or(area, WideBox::from),
            period: world.periods().map(|periods| periods.size().into()),
        })
    }
}

impl Iterator for LargeBodies<'_> {
    type Item = Lane;

    #[inline]
    fn next(&mut self) -> Option<Lane> {
        let Self { store, area, period, .. } = *self;
        let is_near = |it: &WideBox| {
            let meets =
                |shift: Vec3A| it.min.cmple(area.max + shift) & (area.min + shift).cmple(it.max);
            match period {
                None => (it.min.cmple(area.max) & area.min.cmple(it.max)).all(),
                Some(period) => (meets(-period) | meets(Vec3A::ZERO) | meets(period)).all(),
            }
        };
        let &id = self.leaves.next_where(&store.sizes.large, is_near)?;
        Some(store.rows.lane_of(store.ordinal(id).expect("a large body is registered")))
    }
}
