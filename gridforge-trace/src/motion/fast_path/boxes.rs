//! A box that moves less than a voxel on each axis, as a character does.
//!
//! An axis is *stopped* if the layer of voxels that the box would enter along it has a blocked one which the box
//! is in front of all the time. If nothing else is blocked anywhere near its way, the order of events cannot
//! matter: it ends against those layers, and has made all of its motion along the other axes.

use glam::{BVec3A, DVec3, Vec3, Vec3A};
use gridforge_core::Grid;
use gridforge_core::internal::{
    GridIndexing, GridLookup, GridWrapping, IndexBox, WideBox, is_clear_around, nearest, round,
    rounding_error, widen,
};

use super::{SHORT, stays_in_dense_grids};
use crate::coverage::Volume;
use crate::motion::{Slide, Terrain, tolerance};

/// Two contacts whose times are within this ratio are too close to order in `f32`.
const SAME_TIME: f32 = 1.001;
/// In tolerances: a face this near a plane surely touches it, and one this far from it surely does not.
/// In between, the general code decides.
const SURELY_TOUCHING: f32 = 0.9;
const SURELY_APART: f32 = 4.5;
/// In tolerances: the least half size of a box, and size of a voxel, that the fast path takes.
const MIN_SIZE: f32 = 16.0;
const AXES: [BVec3A; 3] = [
    BVec3A::new(true, false, false),
    BVec3A::new(false, true, false),
    BVec3A::new(false, false, true),
];

/// A box in the lattice of the grid that it starts in.
struct Character<'w> {
    terrain: Terrain<'w>,
    grid: &'w Grid,
    voxel_size: Vec3A,
    voxels_per_unit: Vec3A,
    half: Vec3A,
    tolerance: Vec3A,
    /// How far it can be past a plane without being pushed back.
    rounding: Vec3A,
}

/// The voxels that it is in at some position.
#[derive(Clone, Copy)]
struct Footprint {
    /// The first and the last, counted from the world's origin.
    places: WideBox,
    /// Which of its minimum and maximum faces are on a plane.
    touches: [BVec3A; 2],
}

/// The outcome of one slide.
struct Stride {
    end: Vec3A,
    footprint: Footprint,
    is_stopped: BVec3A,
    /// The share of the motion at which each of those axes was.
    times: Vec3A,
    /// Those on which it may have left behind what stopped it.
    may_end: BVec3A,
}

/// With no `step_height` it is a slide. It declines a ball, and a box with no thickness.
#[inline]
pub(super) fn walk(
    terrain: Terrain,
    volume: Volume,
    motion: Vec3,
    step_height: f32,
) -> Option<Slide> {
    let Volume::Box(shape) = volume else { return None };
    let WideBox { min, max } = shape.into();
    let start = (min + max) * 0.5;
    let motion = widen(motion);
    let goal = start + motion;
    let it = Character::new(terrain, start, (max - min) * 0.5, motion, step_height)?;
    let first = it.footprint(start)?;
    let stride = it.stride(start, first, motion, goal)?;
    let may_climb = (it.is_short_of(stride.end, goal) & (step_height > 0.0) & (motion.y <= 0.0))
        && (stride.is_stopped.test(1) || it.is_on_ground(first)?);
    if may_climb && let Some(climbed) = it.climb(&stride, goal, step_height)? {
        return Some(climbed);
    }
    let is_supported = (stride.is_stopped & !stride.may_end).test(1) && motion.y < 0.0;
    let is_on_ground = is_supported || it.is_on_ground(stride.footprint)?;
    Some(stride.normals(motion)?.ending(stride.end.into(), is_on_ground))
}

impl Stride {
    /// A slide with its normals, in the order that they were met. `None` if that is too close to call.
    #[inline]
    fn normals(&self, motion: Vec3A) -> Option<Slide> {
        let mut slide = Slide::to(Vec3::ZERO);
        let mut times = Vec3A::select(self.is_stopped, self.times, Vec3A::INFINITY);
        for _ in 0..self.is_stopped.bitmask().count_ones() {
            let is_next = times.cmple(Vec3A::splat(times.min_element() * SAME_TIME));
            is_next.bitmask().is_power_of_two().then_some(())?;
            slide.push(Vec3A::select(is_next, Vec3A::ONE.copysign(-motion), Vec3A::ZERO).into());
            times = Vec3A::select(is_next, Vec3A::INFINITY, times);
        }
        Some(slide)
    }
}

impl<'w> Character<'w> {
    #[inline]
    fn new(
        terrain: Terrain<'w>,
        center: Vec3A,
        half: Vec3A,
        motion: Vec3A,
        step_height: f32,
    ) -> Option<Self> {
        let grid = terrain.world.likely_owner(center)?;
        let voxel_size = widen(grid.geometry().voxel_size());
        let tolerance = widen(tolerance(center.as_dvec3(), half.as_dvec3()).as_vec3());
        let reach = half + voxel_size * 2.0 + Vec3A::Y * step_height;
        let suits = motion.abs().cmplt(voxel_size)
            & reach.cmplt(voxel_size * SHORT)
            & (tolerance * MIN_SIZE).cmplt(half.min(voxel_size));
        let is_plain = !(grid.is_sparse() || grid.geometry().is_hex())
            && grid.geometry().surely_holds(center)
            && terrain
                .world
                .periods_near(&WideBox { min: center - reach, max: center + reach })
                .is_none();
        let rounding = widen(rounding_error(center.into(), voxel_size.into())).min(tolerance) / 4.0;
        let voxels_per_unit = voxel_size.recip();
        (suits.all() && is_plain).then_some(Self {
            terrain,
            grid,
            voxel_size,
            voxels_per_unit,
            half,
            tolerance,
            rounding,
        })
    }

    /// `None` if a face is so near a plane that rounding could decide whether they touch.
    #[inline]
    fn footprint(&self, center: Vec3A) -> Option<Footprint> {
        let low = round((center - self.half) * self.voxels_per_unit);
        let high = round((center + self.half) * self.voxels_per_unit);
        let below = (low * self.voxel_size - center) + self.half;
        let above = (center - high * self.voxel_size) + self.half;
        let touches =
            |past: Vec3A| past.cmpge(self.tolerance * -SURELY_TOUCHING) & past.cmple(self.rounding);
        let is_sure = |past: Vec3A| touches(past) | past.abs().cmpgt(self.tolerance * SURELY_APART);
        let beyond =
            |past: Vec3A| Vec3A::select(past.cmpgt(self.rounding), Vec3A::ONE, Vec3A::ZERO);
        let places = WideBox { min: low - beyond(below), max: high - 1.0 + beyond(above) };
        let footprint = Footprint { places, touches: [touches(below), touches(above)] };
        (is_sure(below) & is_sure(above)).all().then_some(footprint)
    }

    #[inline(always)]
    fn is_clear(&self, places: WideBox) -> Option<bool> {
        let first = self.grid.geometry().first();
        let range = IndexBox { min: nearest(places.min) - first, max: nearest(places.max) - first };
        is_clear_around(self.terrain.world, self.grid, self.terrain.mask, range)
    }

    /// Whether any of some places is blocked once they are moved along one axis, to that of `layers`.
    #[inline(always)]
    fn blocks(&self, places: WideBox, axis: BVec3A, layers: Vec3A) -> Option<bool> {
        let [min, max] = [places.min, places.max].map(|corner| Vec3A::select(axis, layers, corner));
        Some(min.cmple(max).all() && !self.is_clear(WideBox { min, max })?)
    }

    #[inline(always)]
    fn is_on_ground(&self, Footprint { places, touches }: Footprint) -> Option<bool> {
        Some(touches[0].test(1) && self.blocks(places, AXES[1], places.min - 1.0)?)
    }

    /// Whether there is level motion left, beyond rounding.
    #[inline]
    fn is_short_of(&self, position: Vec3A, goal: Vec3A) -> bool {
        ((goal - position).abs().cmpgt(self.tolerance) & !AXES[1]).any()
    }

    /// A slide by `motion`, which leads to `goal` if nothing stops it.
    #[inline]
    fn stride(&self, start: Vec3A, first: Footprint, motion: Vec3A, goal: Vec3A) -> Option<Stride> {
        let last = self.footprint(goal)?;
        let [from, to] = [first.places, last.places];
        let is_up = motion.cmpgt(Vec3A::ZERO);
        let leads = |[min, max]: [BVec3A; 2]| min & motion.cmplt(Vec3A::ZERO) | max & is_up;
        // To end on a plane is a contact or none by a rounding error.
        (!leads(last.touches).any()).then_some(())?;
        let is_touching = leads(first.touches);
        let always = WideBox { min: from.min.max(to.min), max: from.max.min(to.max) };
        let layers = Vec3A::select(is_up, from.max + 1.0, from.min - 1.0);

        let mut is_stopped = BVec3A::FALSE;
        // What stops it from the start may end on the way. That is looked at again only at the next contact.
        let mut may_end = BVec3A::FALSE;
        let mut enters = (to.min.cmplt(from.min) | to.max.cmpgt(from.max)).bitmask();
        while enters != 0 {
            let axis = AXES[enters.trailing_zeros() as usize];
            enters &= enters - 1;
            if self.blocks(always, axis, layers)? {
                is_stopped |= axis;
            } else if (is_touching & axis).any() && self.blocks(from, axis, layers)? {
                // If it is past that before its core gets there, it is only a graze.
                let time = Vec3A::select(axis, self.tolerance * 3.0 / motion.abs(), Vec3A::ZERO);
                let soon =
                    start + Vec3A::select(axis, Vec3A::ZERO, motion) * time.max_element().min(1.0);
                let soon = self.footprint(soon)?.places;
                (soon.min == from.min && soon.max == from.max).then_some(())?;
                is_stopped |= axis;
                may_end |= axis;
            }
        }
        let planes = Vec3A::select(is_up, layers, from.min) * self.voxel_size;
        let against = Vec3A::select(is_touching, start, planes - self.half.copysign(motion));
        let end = Vec3A::select(is_stopped, against, goal);
        let footprint = if (is_stopped & !is_touching).any() {
            (!may_end.any()).then_some(())?;
            self.footprint(end)?
        } else {
            let select = |stopped, free| Vec3A::select(is_stopped, stopped, free);
            let touches =
                |end: usize| first.touches[end] & is_stopped | last.touches[end] & !is_stopped;
            let places = WideBox { min: select(from.min, to.min), max: select(from.max, to.max) };
            Footprint { places, touches: [touches(0), touches(1)] }
        };
        let way = WideBox {
            min: from.min.min(footprint.places.min),
            max: from.max.max(footprint.places.max),
        };
        let times = ((planes - start).abs() - self.half + self.tolerance) / motion.abs();
        (self.is_clear(way)? && stays_in_dense_grids(self.terrain.world, self.grid, start, end))
            .then_some(Stride { end, footprint, is_stopped, times, may_end })
    }

    /// Steps up as the general code does. The outer `None` declines, and the inner means that no step helps.
    #[inline(never)]
    fn climb(&self, foot: &Stride, goal: Vec3A, step_height: f32) -> Option<Option<Slide>> {
        (!(foot.may_end & !AXES[1]).any()).then_some(())?;
        let rest = (goal - foot.end).with_y(0.0);
        let Footprint { places, touches } = foot.footprint;
        let slack = self.tolerance.dot(rest.normalize().abs());
        let mut least_left = rest.length() - slack;
        let mut best = None;
        for layers in 1u8.. {
            let height = (places.min.y + f32::from(layers)) * self.voxel_size.y + self.half.y;
            let excess = height - foot.end.y - step_height;
            if excess > self.tolerance.y {
                (excess > self.tolerance.y * 4.0).then_some(())?;
                break;
            }
            let start = foot.end.with_y(height);
            let first = self.footprint(start)?;
            if !self
                .is_clear(WideBox { min: places.min.with_y(places.max.y), max: first.places.max })?
            {
                break;
            }
            let across = self.stride(start, first, rest, goal.with_y(height))?;
            let left = (goal - across.end).with_y(0.0).length();
            if left >= least_left {
                continue;
            }
            // Where no ledge is under it, it would be set down by a voxel or more.
            (touches[0].test(1) && self.is_on_ground(across.footprint)?).then_some(())?;
            let mut slide = across.normals(rest)?;
            slide.meet(DVec3::Y);
            best = Some(slide.ending(across.end.into(), true));
            least_left = left - slack;
            if !self.is_short_of(across.end, goal) {
                break;
            }
        }
        Some(best)
    }
}
