//! The few others that each unit heeds.

use std::ops::ControlFlow;

use glam::{Vec2, Vec3Swizzles};

use super::agent::Agent;
use super::goals::mix;
use crate::{Hit, NearbyHits, Neighborhoods, VoxelWorld};

pub(super) const MAX_NEIGHBORS: usize = 12;
/// In mean radii: how wide a gap to another may be for a unit to heed it.
const LOOKOUT: f32 = 3.0;
/// Where units have more than this many in that range on average, they are piled up, and each looks at
/// only so many of the nearest. The cost would otherwise be their square.
const PILED: usize = 64;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Neighbor {
    /// Its place among the agents.
    pub number: u32,
    /// The unit direction to it.
    pub normal: Vec2,
    /// Between the two bodies. It is below 0 where they overlap.
    pub gap: f32,
}

/// Those with the narrowest gaps.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub(super) struct Neighbors {
    count: usize,
    list: [Neighbor; MAX_NEIGHBORS],
}

impl Neighbors {
    #[inline]
    pub fn as_slice(&self) -> &[Neighbor] {
        &self.list[..self.count]
    }

    #[inline]
    fn fill<O>(&mut self, me: Hit<O>, hits: NearbyHits<O>, lookout: f32) {
        self.count = 0;
        for other in hits {
            let reach = me.radius() + other.radius();
            let offset = other.offset().xz();
            let distance = offset.length();
            let gap = distance - reach;
            if reach == 0.0 || gap > lookout {
                continue;
            }
            let normal = if distance > reach * 1e-6 {
                offset / distance
            } else {
                parting(me.id().get(), other.id().get())
            };
            self.insert(Neighbor { number: other.index() as u32, normal, gap });
        }
    }

    #[inline]
    fn insert(&mut self, neighbor: Neighbor) {
        if let Some(slot) = self.list.get_mut(self.count) {
            *slot = neighbor;
            self.count += 1;
        } else if let Some(widest) =
            self.list.iter_mut().reduce(|a, b| if b.gap > a.gap { b } else { a })
            && neighbor.gap < widest.gap
        {
            *widest = neighbor;
        }
    }
}

/// A direction from one unit to another on the same spot, which is the opposite of that back.
#[cold]
fn parting(own: u64, other: u64) -> Vec2 {
    let spot = |id: u64| Vec2::new(f32::from(mix(id) as i16), f32::from((mix(id) >> 16) as i16));
    (spot(other) - spot(own)).normalize_or(if own < other { Vec2::X } else { Vec2::NEG_X })
}

/// How far a step looks for neighbours.
#[derive(Clone, Copy, Debug)]
pub(super) struct Range {
    /// The widest gap on x and z.
    pub lookout: f32,
    /// The same in space, since units of several sizes may have their middles at several heights.
    gap: f32,
}

impl Range {
    pub fn of(agents: &[Agent]) -> Self {
        let mut radii = 0.0;
        let mut bodies = 0u32;
        let mut largest = 0f32;
        let mut fastest = 0f32;
        let mut heights = [f32::MAX, f32::MIN];
        for agent in agents {
            radii += f64::from(agent.radius);
            bodies += u32::from(agent.radius > 0.0);
            largest = largest.max(agent.radius);
            fastest = fastest.max(agent.wish.length_squared());
            heights = [heights[0].min(agent.position.y), heights[1].max(agent.position.y)];
        }
        let mean = (radii / f64::from(bodies.max(1))) as f32;
        let lookout = LOOKOUT * mean.max(fastest.sqrt().min(largest));
        Self { lookout, gap: lookout + (heights[1] - heights[0]).clamp(0.0, largest * 2.0) }
    }

    fn query<O>(self, world: &VoxelWorld<O>) -> Neighborhoods<'_, O> {
        world.neighborhoods(self.gap).touching()
    }

    /// Returns whether the units are piled up.
    pub fn find<O>(self, world: &VoxelWorld<O>, all: &mut [Neighbors]) -> bool {
        let mut left = PILED * all.len();
        let outcome = self.query(world).try_for_each(|me, hits| {
            let Some(rest) = left.checked_sub(hits.len()) else { return ControlFlow::Break(()) };
            left = rest;
            all[me.index()].fill(me, hits, self.lookout);
            ControlFlow::Continue(())
        });
        if outcome.is_break() {
            let nearest = self.query(world).k_nearest(MAX_NEIGHBORS * 2);
            nearest.for_each(|me, hits| all[me.index()].fill(me, hits, self.lookout));
        }
        outcome.is_break()
    }

    /// The same on rayon's threads, for units that are unlikely to be piled up.
    #[cfg(feature = "rayon")]
    pub fn par_find<O: Sync>(self, world: &VoxelWorld<O>, all: &mut [Neighbors]) -> bool {
        let found = self.query(world).par_map(|me, hits| {
            let mut neighbors = Neighbors::default();
            let count = hits.len();
            neighbors.fill(me, hits, self.lookout);
            (count, neighbors)
        });
        if found.iter().map(|it| it.0).sum::<usize>() > PILED * all.len() {
            return self.find(world, all);
        }
        all.iter_mut().zip(&found).for_each(|(own, found)| *own = found.1);
        false
    }
}
