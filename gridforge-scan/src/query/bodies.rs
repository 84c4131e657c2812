//! The bodies that may reach into a box: the small ones from a cursor that looks a little further, and
//! then the large ones. Whoever reads it makes the exact test.

use gridforge_core::GridWorld;
use gridforge_trace::shape::Sphere;

use super::index_filter::retain;
use super::{Cursor, IndexFilter, Space};
use crate::store::{Lane, LargeNear, Store, widened};

#[derive(Debug)]
pub(crate) struct BodyCursor<'w> {
    store: &'w Store,
    small: Cursor<'w>,
    /// `None` after the last.
    large: Option<LargeNear<'w>>,
    /// The last portion, once that is of large bodies.
    portion: Option<[Lane; 1]>,
}

impl<'w> BodyCursor<'w> {
    /// Each call must get the same filter. It may let through some who are within its minimum range.
    #[inline(always)]
    pub fn new(store: &'w Store, world: &'w GridWorld, space: Space, filter: &IndexFilter) -> Self {
        let overhang = store.sizes.overhang();
        let wider = Space {
            bounds: widened(space.bounds, overhang),
            sphere: space.sphere.map(|it| Sphere::new(it.center(), it.radius() + overhang)),
        };
        let mut cursor = Self {
            store,
            small: Cursor::new(store, world, wider, filter),
            large: Some(LargeNear::new(store, world, space.bounds)),
            portion: None,
        };
        cursor.small.allow_for(overhang);
        cursor
    }

    #[inline]
    pub fn is_done(&self) -> bool {
        self.large.is_none()
    }

    /// Finds the next portion, which may be empty.
    #[inline]
    pub fn advance(&mut self, filter: &IndexFilter) -> &mut [Lane] {
        let blocks = self.store.lanes.blocks();
        if !self.small.is_done() {
            return retain(self.small.advance(filter), |lane| !blocks.is_large(lane));
        }
        self.portion = self.large.as_mut().and_then(Iterator::next).map(|lane| [lane]);
        match &mut self.portion {
            Some(portion) => filter.retain(blocks, portion, true),
            None => {
                self.large = None;
                &mut []
            }
        }
    }

    /// The `nth` lane of the last portion.
    #[inline]
    pub fn lane(&self, nth: usize) -> Lane {
        self.portion.map_or_else(|| self.small.lane(nth), |portion| portion[nth])
    }

    /// Calls `f` with each portion from the next on.
    #[inline(always)]
    pub fn drain(&mut self, filter: &IndexFilter, mut f: impl FnMut(&[Lane])) {
        while !self.is_done() {
            f(self.advance(filter));
        }
    }
}
