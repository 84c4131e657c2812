//! The model's own geometry: every voxel is listed, and every question tries them all.

use std::collections::BTreeSet;

use gridforge::glam::{DVec2, DVec3, IVec3, Vec3Swizzles};
use gridforge::prelude::*;

use super::{Dice, Harness};

/// Within this of a boundary, but not exactly on it, either answer is accepted.
pub const FUZZ: f64 = 1e-4;

#[derive(Clone, Copy, Debug)]
pub enum Layout {
    Boxes { first: IVec3, size: Vec3 },
    Hexes { origin: Vec3, pointy: bool, radius: f32 },
}

#[derive(Clone, Debug)]
pub struct ModelGrid {
    pub id: GridId,
    pub layout: Layout,
    pub dimensions: IVec3,
    pub is_sparse: bool,
    pub voxels: BTreeSet<VoxelIndex>,
    pub cell_size: i32,
    pub capacity: Option<u32>,
}

pub fn all_indices(dimensions: IVec3) -> impl Iterator<Item = VoxelIndex> {
    let IVec3 { x, y, z } = dimensions;
    (0..x * y * z).map(move |n| VoxelIndex::new(n % x, n / x % y, n / x / y))
}

impl Layout {
    /// On a coarse lattice, so that grids often touch.
    pub fn random(dice: &mut Dice) -> (Self, IVec3) {
        let place = IVec3::new(
            dice.below(4) as i32 - 2,
            dice.below(2) as i32 - 1,
            dice.below(4) as i32 - 2,
        );
        if dice.one_in(4) {
            let (pointy, radius) = dice.pick(&[(true, 0.5), (true, 0.5), (false, 0.7)]);
            let shift = Self::Hexes { origin: Vec3::new(0.3, 0.0, -0.1), pointy, radius }
                .center((place * IVec3::new(3, 0, 3)).into());
            let origin = shift.as_vec3().with_y(place.y as f32);
            return (
                Self::Hexes { origin, pointy, radius },
                IVec3::new(3, 1 + dice.below(2) as i32, 3),
            );
        }
        let (size, dimensions) = dice.pick(&[
            (Vec3::ONE, IVec3::new(4, 1, 4)),
            (Vec3::ONE, IVec3::new(4, 2, 4)),
            (Vec3::new(2.0, 1.0, 0.5), IVec3::new(2, 1, 8)),
            (Vec3::splat(0.7), IVec3::new(5, 1, 3)),
            (Vec3::splat(0.1), IVec3::new(40, 1, 1)),
        ]);
        (Self::Boxes { first: place * dimensions, size }, dimensions)
    }

    pub fn configuration(self, dimensions: IVec3) -> GridConfiguration {
        match self {
            Self::Boxes { first, size } => GridConfiguration::new(
                (first + dimensions).as_vec3() * size,
                first.as_vec3() * size,
            )
            .with_voxel_size(size),
            Self::Hexes { origin, pointy, radius } => {
                let layout =
                    if pointy { HexLayout::pointy(radius) } else { HexLayout::flat(radius) };
                GridConfiguration::hex(
                    origin,
                    layout,
                    dimensions.to_array().map(|count| count as u32),
                )
            }
        }
    }

    pub fn center(self, index: VoxelIndex) -> DVec3 {
        let at = IVec3::from(index).as_dvec3();
        match self {
            Self::Boxes { first, size } => (first.as_dvec3() + at + 0.5) * size.as_dvec3(),
            Self::Hexes { origin, pointy, radius } => {
                let (root, q, r) = (3f64.sqrt(), at.x, at.z);
                let (x, z) = if pointy {
                    (root * (q + r / 2.0), 1.5 * r)
                } else {
                    (1.5 * q, root * (r + q / 2.0))
                };
                origin.as_dvec3()
                    + DVec3::new(x * f64::from(radius), at.y + 0.5, z * f64::from(radius))
            }
        }
    }

    /// The voxel as pairs of parallel faces: a unit normal, and the lowest and highest value of a
    /// point's dot product with it.
    pub fn slabs(self, index: VoxelIndex) -> Vec<(DVec3, f64, f64)> {
        match self {
            Self::Boxes { first, size } => {
                let [min, max] = [0, 1]
                    .map(|step| ((first + IVec3::from(index) + step).as_vec3() * size).as_dvec3());
                (0..3).map(|axis| (DVec3::AXES[axis], min[axis], max[axis])).collect()
            }
            Self::Hexes { pointy, radius, .. } => {
                let sides = [0.0, 60.0, 120.0].map(|degrees: f64| {
                    let flat =
                        DVec2::from_angle((degrees + if pointy { 0.0 } else { 30.0 }).to_radians());
                    (DVec3::new(flat.x, 0.0, flat.y), f64::from(radius) * 3f64.sqrt() / 2.0)
                });
                let middle = |normal: DVec3| self.center(index).dot(normal);
                sides
                    .into_iter()
                    .chain([(DVec3::Y, 0.5)])
                    .map(|(n, half)| (n, middle(n) - half, middle(n) + half))
                    .collect()
            }
        }
    }

    /// How far inside the voxel a point is; negative outside.
    pub fn depth(self, index: VoxelIndex, point: DVec3) -> f64 {
        let depths = self
            .slabs(index)
            .into_iter()
            .map(|(n, low, high)| (point.dot(n) - low).min(high - point.dot(n)));
        if point.is_finite() { depths.fold(f64::INFINITY, f64::min) } else { -1.0 }
    }

    /// How deep a box and the voxel reach into each other; negative if they are apart.
    fn overlap(self, index: VoxelIndex, area: Aabb) -> f64 {
        let [min, max] = [area.min, area.max]
            .map(|corner| corner.as_dvec3().clamp(DVec3::splat(-1e3), DVec3::splat(1e3)));
        let mut slabs = self.slabs(index);
        if let Self::Hexes { pointy, radius, .. } = self {
            let tip = if pointy { DVec3::Z } else { DVec3::X };
            let middle = self.center(index).dot(tip);
            slabs.push((tip, middle - f64::from(radius), middle + f64::from(radius)));
        }
        let depths = slabs.into_iter().map(|(normal, low, high)| {
            let (middle, half) =
                (((min + max) / 2.0).dot(normal), ((max - min) / 2.0).dot(normal.abs()));
            (middle + half - low).min(high - (middle - half))
        });
        depths.fold(f64::INFINITY, f64::min)
    }
}

impl Harness<'_> {
    pub(super) fn all_voxels(&self) -> impl Iterator<Item = (WorldVoxelIndex, Layout)> {
        self.grids.iter().flat_map(|grid| {
            grid.voxels.iter().map(|&index| (WorldVoxelIndex::new(grid.id, index), grid.layout))
        })
    }

    /// The world's answer, after checking it.
    pub(super) fn locate(&self, position: Vec3) -> Option<WorldVoxelIndex> {
        let (found, point) = (self.world.locate(position), self.wrapped(position).as_dvec3());
        let mut is_allowed = false;
        let mut must_find = false;
        for grid in &self.grids {
            for index in all_indices(grid.dimensions)
                .filter(|&index| grid.layout.center(index).xz().distance(point.xz()) < 2.0)
            {
                let voxel =
                    grid.voxels.contains(&index).then(|| WorldVoxelIndex::new(grid.id, index));
                let depth = grid.layout.depth(index, point);
                let holds_exactly = matches!(grid.layout, Layout::Boxes { size, .. } if size.x >= 1.0)
                    && grid
                        .layout
                        .slabs(index)
                        .iter()
                        .all(|&(n, low, high)| (low..=high - FUZZ).contains(&point.dot(n)));
                if depth > FUZZ || holds_exactly {
                    assert_eq!(found, voxel, "at {position}");
                }
                is_allowed |= depth > -FUZZ && found == voxel;
                must_find |= depth >= 0.0 && matches!(grid.layout, Layout::Boxes { .. });
            }
        }
        assert!(is_allowed || found.is_none() && !must_find, "{position} is not in {found:?}");
        found
    }

    /// The world's answer, after checking it.
    pub(super) fn covered(&self, area: Aabb) -> BTreeSet<WorldVoxelIndex> {
        let listed: Vec<_> = self.world.trace().covered_voxels(area).collect();
        let found: BTreeSet<_> = listed.iter().copied().collect();
        assert_eq!(found.len(), listed.len());
        assert!(found.iter().all(|&voxel| self.exists(voxel)));
        let is_thick = (area.max - area.min).min_element() > 0.01;
        for (voxel, layout) in self.all_voxels() {
            let overlap = if area.min.is_nan() || area.max.is_nan() {
                -1.0
            } else if !self.wraps.any() {
                layout.overlap(voxel.index(), area)
            } else if area.min.abs().max(area.max.abs()).max_element() > 16.0 {
                continue;
            } else {
                let moved = |shift: DVec3| Aabb {
                    min: area.min - shift.as_vec3(),
                    max: area.max - shift.as_vec3(),
                };
                let overlaps =
                    self.shifts(area.center()).map(|it| layout.overlap(voxel.index(), moved(it)));
                overlaps.fold(f64::MIN, f64::max)
            };
            if overlap.abs() > FUZZ
                || overlap == 0.0 && is_thick && matches!(layout, Layout::Boxes { .. })
            {
                assert_eq!(found.contains(&voxel), overlap > 0.0, "{voxel} under {area:?}");
            }
        }
        found
    }

    /// Mostly a voxel that exists; sometimes one out of range or of a removed grid.
    pub(super) fn pick_voxel(&mut self) -> Option<WorldVoxelIndex> {
        if self.dice.one_in(16) && !self.dead_grids.is_empty() {
            return Some(WorldVoxelIndex::new(
                self.dice.pick(&self.dead_grids),
                VoxelIndex::default(),
            ));
        }
        let grid = self.grids.get(self.dice.below(self.grids.len().max(1)))?;
        let mut index =
            grid.dimensions.to_array().map(|count| self.dice.below(count as usize) as i32);
        if self.dice.one_in(16) {
            index[self.dice.below(3)] = self.dice.pick(&[-1, 40, i32::MAX, i32::MIN]);
        }
        Some(WorldVoxelIndex::new(grid.id, index.into()))
    }

    /// Often exactly on a voxel's face, edge or corner.
    pub(super) fn pick_position(&mut self) -> Vec3 {
        let voxel = self.pick_voxel().and_then(|voxel| self.world.voxel(voxel));
        let Some(Aabb { min, max }) =
            voxel.map(|voxel| voxel.bounds()).filter(|_| !self.dice.one_in(8))
        else {
            return self.dice.point();
        };
        let mut coordinate = |axis: usize| {
            let between = min[axis] + (max[axis] - min[axis]) * self.dice.below(256) as f32 / 256.0;
            let usual = self.dice.pick(&[between, between, between, min[axis], max[axis]]);
            self.dice.spoil(usual)
        };
        Vec3::new(coordinate(0), coordinate(1), coordinate(2))
    }
}
