//! The planes of the surface that a mover touches or is sunk in.
//!
//! Seen from a centre in the open, a face between two blocked voxels is behind one that is deeper in the
//! mover. So the deepest voxel's plane is on the surface, and so is that of the deepest one which is not behind
//! it. That takes no knowledge of neighbours, and so holds across seams, voxel sizes and wrapped edges.
//!
//! A centre that is itself *buried* looks from the nearest open voxel instead.

use glam::DVec3;
use gridforge_core::Grid;
use gridforge_core::internal::{Closest, GridIndexing, GridWrapping, IndexBox};
use smallvec::SmallVec;

use super::{Mover, Nearby, Overlap, Solid, Terrain, VoxelImage, tolerance};

/// A point on an open voxel's boundary is moved this share of the way to its centre, to be strictly inside.
const INSET: f64 = 1e-9;
/// Each face takes a pass over the solids. Only a shape deep in much rubble has this many, and cannot move.
const MAX_FACES: usize = 64;
/// The least that a normal points up, where something can stand. Voxels have no slopes, so any that is
/// below 1 is that of a ball on the edge of a ledge.
const GROUND: f64 = 0.01;

/// A plane, in the period of the voxel that it belongs to.
#[derive(Clone, Copy, Debug)]
pub(super) struct Face<'w> {
    pub voxel: VoxelImage<'w>,
    /// Out of the solid.
    pub normal: DVec3,
    /// How far along the normal the plane is.
    pub level: f64,
    /// How far the mover is inside. It is below 0 for a gap.
    pub depth: f64,
    /// Whether its core is inside.
    pub is_sunk: bool,
}

impl Face<'_> {
    pub fn is_ground(&self) -> bool {
        self.normal.y > GROUND
    }

    /// Whether all of a solid is behind it.
    #[inline]
    pub fn hides(&self, solid: &Solid, mover: &Mover) -> bool {
        let shift = self.normal.dot(solid.image.shift - self.voxel.shift);
        // The sides of hexes line up only to within rounding.
        let slack = mover.tolerance_along(self.normal) / 2.0;
        solid.reach_along(self.normal) + shift <= self.level + slack
    }
}

#[derive(Debug, Default)]
pub(super) struct Surface<'w> {
    /// The deepest first.
    pub faces: SmallVec<[Face<'w>; 4]>,
    /// From a buried centre to the nearest open point, and otherwise zero.
    pub way_out: DVec3,
}

impl<'w> Surface<'w> {
    #[inline]
    pub fn around(nearby: &mut Nearby<'w>, mover: &Mover) -> Self {
        let mut surface = Self::default();
        if let Some(voxel) = surface.add_faces(nearby, mover, true) {
            surface.look_from_outside(nearby, mover, voxel);
        }
        surface
    }

    pub fn ground(&self) -> Option<&Face<'w>> {
        self.faces.iter().find(|face| face.is_ground())
    }

    /// Whether it has only some of the faces.
    pub fn is_partial(&self) -> bool {
        self.faces.len() >= MAX_FACES
    }

    /// Adds the faces that none so far hides. It may stop at a voxel that buries the centre, and return that.
    fn add_faces(
        &mut self,
        nearby: &mut Nearby<'w>,
        mover: &Mover,
        stops_if_buried: bool,
    ) -> Option<VoxelImage<'w>> {
        let terrain = nearby.terrain;
        let area = mover.surroundings(terrain.world, DVec3::ZERO);
        while !self.is_partial() {
            let mut deepest = None::<(_, Face)>;
            let mut count = 0u64;
            nearby.each_solid(area, |solid| {
                if self.faces.iter().any(|face| face.hides(solid, mover)) {
                    return;
                }
                let (normal, depth) = match mover.overlap(solid, terrain) {
                    Overlap::Touching { normal, depth } => (normal, depth),
                    Overlap::Buried if stops_if_buried => (DVec3::ZERO, f64::INFINITY),
                    Overlap::Buried | Overlap::Apart => return,
                };
                count += 1;
                // Of two as deep, the one nearer to the centre is in front.
                let center = mover.center - solid.image.shift;
                let distance = solid.closest_point(center).distance_squared(center);
                let rank = (depth, -distance, solid.tie_breaker());
                if deepest.as_ref().is_none_or(|(best, _)| rank > *best) {
                    let level = solid.reach_along(normal);
                    let is_sunk = depth > mover.core_margin(normal);
                    deepest =
                        Some((rank, Face { voxel: solid.image, normal, level, depth, is_sunk }));
                }
            });
            let (_, face) = deepest?;
            if face.normal == DVec3::ZERO {
                return Some(face.voxel);
            }
            self.faces.push(face);
            if count == 1 {
                break;
            }
        }
        None
    }

    /// For a centre that is in `voxel`: the faces of the nearest open voxel that it is behind, and then
    /// those that the mover would have from there. A world with no open voxel has no surface.
    #[cold]
    fn look_from_outside(&mut self, nearby: &mut Nearby<'w>, mover: &Mover, voxel: VoxelImage<'w>) {
        let point = mover.center + mover.nudge();
        let Some(open) = nearest_open(nearby.terrain, point) else {
            let level = f64::INFINITY;
            self.faces.push(Face { voxel, normal: DVec3::ZERO, level, depth: 0.0, is_sunk: true });
            return;
        };
        let point = point - open.image.shift;
        let center = mover.center - open.image.shift;
        let outside = open.closest_point(point).lerp(open.bounds.center().as_dvec3(), INSET);
        self.way_out = outside - center;
        for (axis, [low, high]) in open.face_pairs() {
            let (normal, depth) = match axis.dot(point) {
                at if at < low => (axis, low - axis.dot(center)),
                at if at > high => (-axis, axis.dot(center) - high),
                _ => continue,
            };
            let level = normal.dot(mover.center - voxel.shift) + depth;
            let depth = depth + mover.reach_along(normal);
            self.faces.push(Face { voxel, normal, level, depth, is_sunk: true });
        }
        self.add_faces(nearby, &mover.at(mover.center + self.way_out), false);
    }
}

/// The open voxel nearest to a point. `Closest` compares in `f32` and breaks ties by grid, so those that
/// are about equally near are measured again in `f64`.
fn nearest_open<'w>(Terrain { world, mask }: Terrain<'w>, point: DVec3) -> Option<Solid<'w>> {
    let is_blocked = |grid: &Grid, range: IndexBox| grid.planes(mask).blocks_all(range);
    let voxels = Closest::new(world, world.wrapped(point.as_vec3()), f32::INFINITY, is_blocked);
    let mut open = voxels.filter(|voxel| !voxel.blocks(mask)).map(|voxel| {
        let offset = point - voxel.center().as_dvec3();
        let shift = world.periods().map_or(DVec3::ZERO, |it| it.span(it.nearest_wraps(offset)));
        let image = VoxelImage { grid: voxel.grid(), index: voxel.index().into(), shift };
        let solid = Solid::new(world, image);
        let way = solid.closest_point(point - shift) - (point - shift);
        // A tiny offset to the side is lost in the distance, but not in the sum.
        ((way.length(), way.abs().element_sum(), solid.tie_breaker()), solid)
    });
    let first @ ((distance, ..), _) = &open.next()?;
    let furthest = distance + tolerance(point, DVec3::splat(*distance)).element_sum();
    let ties = open.take_while(|((distance, ..), _)| *distance <= furthest).take(MAX_FACES);
    Some(ties.fold(first.clone(), |best, it| if it.0 < best.0 { it } else { best }).1)
}
