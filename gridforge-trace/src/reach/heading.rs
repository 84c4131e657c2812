//! Which way to go from a position, to follow a field.
//!
//! A walker is *at* the voxel whose [feet](Clearance::feet_at) are nearest to its own. From there it heads for
//! the feet of the next voxel, so it comes nearer to the line between the two with each move, and passes
//! any gap that it fits. The other cases each lead back to this one.

use glam::{IVec2, IVec3, Vec2, Vec3, Vec3Swizzles};
use gridforge_core::internal::{Digest, GridIndexing, GridLookup, GridWrapping, IndexBox};

use super::DistanceField;
use super::clearance::Clearance;
use super::field::Next;
use super::pages::LEVEL_STEPS;
use super::walker::{Ground, Walker};
use crate::GridTracer;
use crate::metric::ROUNDING_MARGIN;

/// In layers: feet that are this far under a plane, and rounding besides, stand on it.
const SUNK: f32 = 1.0 / 1024.0;
/// In voxels: a walker that is nearer to the line between two places is in line.
const IN_LINE: f32 = 1.0 / 16.0;
/// In layers: a walker that hovers further over its goal's floor has yet to come down.
const ABOVE_GOAL: f32 = 0.7;

/// A walker at a position.
#[derive(Clone, Copy)]
pub(super) struct Placement<'a, 'w> {
    pub clearance: Clearance<'a, 'w>,
    /// The place that it is at, which may have no voxel.
    pub place: IVec3,
    /// From the feet of that place to its own.
    offset: Vec3,
}

impl<'a, 'w> Placement<'a, 'w> {
    #[inline]
    pub fn new(tracer: GridTracer<'w>, walker: &'a Walker, feet: Vec3) -> Option<Self> {
        let world = tracer.world;
        let owner_above = |lift: f32| world.owner(feet + Vec3::Y * lift);
        let ball_center =
            if walker.is_ball_in_the_air() { owner_above(walker.radius()) } else { None };
        let (grid, index) = ball_center
            .or_else(|| world.owner(feet))
            .or_else(|| owner_above(world.finest_side() / 4.0))?;

        let clearance = Clearance { tracer, walker, grid };
        let place = grid.geometry().first() + index;
        let mut placement =
            Self { clearance, place, offset: world.offset(clearance.feet_at(place), feet) };
        // An even width puts the middle on a corner of its voxel.
        let shift = walker.feet_offset(clearance.lattice()).with_y(0.0);
        let is_behind = shift.cmpgt(Vec3::ZERO) & placement.offset.cmplt(-shift);
        if is_behind.any() {
            placement = placement.moved(-IVec3::from(is_behind));
        }
        let layer = clearance.lattice().size().y;
        let is_on_top = walker.ground.is_some()
            && placement.offset.y >= layer * (1.0 - SUNK) - placement.margin()
            && !(clearance.is_held(placement.place) && clearance.fits(placement.place));
        Some(if is_on_top { placement.moved(IVec3::Y) } else { placement })
    }

    /// The same position, taken to be at another place.
    #[inline]
    fn moved(self, step: IVec3) -> Self {
        Self { place: self.place + step, offset: -self.way_to(step), ..self }
    }

    /// From its feet to those of the place that a step leads to.
    #[inline]
    fn way_to(&self, step: IVec3) -> Vec3 {
        self.clearance.lattice().displacement(step) - self.offset
    }

    /// A few floats of height.
    #[inline]
    fn margin(&self) -> f32 {
        let lattice = self.clearance.lattice();
        lattice.rounding_error(lattice.planes(self.place)).y * ROUNDING_MARGIN
    }

    /// The places around it where it fits, and its own, from near to far.
    fn fitting_around(self) -> impl Iterator<Item = Self> {
        let is_low = self.offset.y < self.clearance.lattice().size().y / 2.0;
        let is_hex = self.clearance.lattice().hex().is_some();
        let is_on_ground = self.clearance.walker.ground.is_some();
        let steps = IndexBox { min: IVec3::NEG_ONE, max: IVec3::ONE }.points().filter(|step| {
            !(is_hex && step.x * step.z > 0 || is_on_ground && (step.y < 0 || step.y > 0 && is_low))
        });
        let mut steps: smallvec::SmallVec<[_; 32]> =
            steps.map(|it| (self.way_to(it).length_squared(), it)).collect();
        steps.sort_unstable_by_key(|(distance, step)| (distance.to_bits(), step.to_array()));
        steps
            .into_iter()
            .map(move |(_, step)| self.moved(step))
            .filter(|it| it.clearance.fits(it.place))
    }

    /// The place that supports it or has room for it, or else the one that it is at.
    pub fn best_place(self) -> IVec3 {
        let clearance = self.clearance;
        let stands = |it: &Self| clearance.has_floor(it.place) || clearance.is_held(it.place);
        let is_under_it = |it: &Self| {
            let is_near = it.offset.abs().cmplt(clearance.lattice().size()).all();
            is_near && it.offset.y.abs() <= clearance.lattice().size().y * SUNK + it.margin()
        };
        let needs_support = clearance.walker.ground.is_some() && !stands(&self);
        if clearance.fits(self.place) && !needs_support {
            return self.place;
        }
        let supporting =
            self.fitting_around().find(|it| needs_support && is_under_it(it) && stands(it));
        let own = clearance.fits(self.place).then_some(self);
        supporting.or(own).or_else(|| self.fitting_around().next()).unwrap_or(self).place
    }
}

/// A field, and where one walker is in it.
struct Follower<'a> {
    field: &'a DistanceField,
    layout: u32,
}

#[inline]
pub(super) fn heading(field: &DistanceField, tracer: GridTracer, feet: Vec3) -> Option<Vec3> {
    let placement = Placement::new(tracer, &field.walker, feet)?;
    let follower = Follower { field, layout: field.layout_of(placement.clearance.lattice())? };
    let way = match follower.node_at(placement.place) {
        Some(node) => follower.way_from(placement, node),
        None => follower.way_back_on(placement),
    };
    way?.try_normalize()
}

pub(super) fn goal_at(field: &DistanceField, tracer: GridTracer, feet: Vec3) -> Option<Vec3> {
    let placement = Placement::new(tracer, &field.walker, feet)?;
    let clearance = placement.clearance;
    let layout = field.layout_of(clearance.lattice())?;
    let goal = |place| {
        field
            .node_at(layout, place)
            .filter(|&node| matches!(field.next_of(layout, node), Next::Goal))
            .map(|_| clearance.feet_at(place))
    };
    let elsewhere = || {
        let place = placement.best_place();
        if field.walker.ground.is_some() { clearance.landing(place) } else { Some(place) }
    };
    goal(placement.place).or_else(|| goal(elsewhere()?))
}

impl Follower<'_> {
    #[inline]
    fn node_at(&self, place: IVec3) -> Option<u32> {
        self.field.node_at(self.layout, place)
    }

    #[inline]
    fn way_from(&self, placement: Placement, node: u32) -> Option<Vec3> {
        let Placement { clearance, place, offset } = placement;
        let layer = clearance.lattice().size().y;
        let step = match self.field.next_of(self.layout, node) {
            Next::Goal => {
                let hovers = || match clearance.walker.ground {
                    Some(_) => clearance.is_held(place),
                    None => clearance.has_layer_beside(place),
                };
                return (offset.y > layer * ABOVE_GOAL && hovers()).then_some(-offset);
            }
            Next::OtherLattice(next) => return Some(self.way_to_other_lattice(placement, next)),
            Next::Step(step) => step,
        };
        if clearance.walker.ground.is_none() {
            let way = placement.way_to(step);
            let is_flat = step.y == 0
                && clearance.grid.geometry().dimensions().y == 1
                && !clearance.has_layer_beside(place);
            return Some(if is_flat {
                way.with_y(0.0)
            } else {
                way.with_y(rise(placement, step.y))
            });
        }
        let way = self.level_way(placement, step);
        let is_upright = step.xz() == IVec2::ZERO;
        if !is_upright && !clearance.is_held(place) {
            return Some(way);
        }
        // From a floor it climbs by a step, and it drops by falling.
        let is_on_floor = offset.y <= placement.margin() * 2.0 && clearance.has_floor(place);
        Some(way.with_y(match step.y {
            _ if is_upright => rise(placement, step.y),
            _ if is_on_floor => 0.0,
            layers => rise(placement, layers.max(0)),
        }))
    }

    /// The way to take a step on the ground. A walker that cuts a corner could step up onto it, and be stranded
    /// there. So where it cannot stand at the corner that it is nearest to, it gets in line first.
    #[inline]
    fn level_way(&self, placement: Placement, step: IVec3) -> Vec3 {
        let lattice = placement.clearance.lattice();
        let offset = placement.offset / lattice.size();
        let into_line = [[0, 2], [2, 0]].into_iter().filter(|_| lattice.hex().is_none()).find_map(
            |[along, across]| {
                let side = offset[across].signum() as i32;
                let ahead = IVec3::AXES[along] * step[along];
                let corner =
                    placement.place + ahead + IVec3::AXES[across] * side + IVec3::Y * step.y.max(0);
                let is_near =
                    step[along] != 0 && side != step[across] && offset[across].abs() > IN_LINE;
                (is_near && self.node_at(corner).is_none()).then(|| {
                    let behind = (-offset.dot(ahead.as_vec3())).max(0.0);
                    (ahead.as_vec3() * (behind + 2.0 * IN_LINE) - Vec3::AXES[across] * offset)
                        * lattice.size()
                })
            },
        );
        into_line.unwrap_or_else(|| placement.way_to(step)).with_y(0.0)
    }

    #[cold]
    fn way_to_other_lattice(&self, placement: Placement, next: u32) -> Vec3 {
        let Placement { clearance, offset, .. } = placement;
        let center = self.field.center_of(next);
        let target = center - Vec3::Y * clearance.walker.radius();
        let way =
            clearance.tracer.world.offset(clearance.feet_at(placement.place) + offset, target);
        let is_level = center.y == clearance.lattice().center(placement.place).y;
        if is_level { way.with_y(0.0) } else { way }
    }

    /// For a walker at a place that the field does not have.
    #[inline(never)]
    fn way_back_on(&self, placement: Placement) -> Option<Vec3> {
        let clearance = placement.clearance;
        let has_route = |it: &Placement| match clearance.walker.ground {
            Some(_) => clearance.landing(it.place).and_then(|place| self.node_at(place)).is_some(),
            None => self.node_at(it.place).is_some(),
        };
        if clearance.fits(placement.place) {
            let ground = clearance.walker.ground?;
            if clearance.has_floor(placement.place) || clearance.is_held(placement.place) {
                return None;
            }
            if let Some(way) = self.way_in_the_air(placement, ground) {
                return way;
            }
        }
        let near = placement.fitting_around().find(has_route)?;
        match self.node_at(near.place) {
            // It is only sunk in the floor.
            Some(node) if near.place.xz() == placement.place.xz() => self.way_from(near, node),
            _ if clearance.walker.ground.is_some() || !clearance.has_layer_beside(near.place) => {
                Some(-near.offset.with_y(0.0))
            }
            _ => Some(-near.offset),
        }
    }

    /// For one that is falling, or hangs over an edge that it is dropping from or has just climbed.
    /// It is `None` if neither the place below nor such an edge has a route.
    fn way_in_the_air(&self, placement: Placement, ground: Ground) -> Option<Option<Vec3>> {
        let Placement { clearance, place, offset } = placement;
        let side_count = if clearance.lattice().hex().is_some() { 7 } else { 4 };
        let sides = LEVEL_STEPS[..side_count].iter().filter(|side| side.x * side.z <= 0);
        let is_safe = |landing: IVec3| place.y - landing.y <= ground.drop as i32;
        let below = clearance.landing(place).and_then(|it| Some((it, self.node_at(it)?)));
        let is_better = |ledge: u32| {
            below.is_none_or(|(landing, node)| {
                self.field.cost_of(ledge) < self.field.cost_of(node) || !is_safe(landing)
            })
        };
        // Of two edges, the nearer is the one that supports it.
        let ledge = sides
            .map(|&side| (clearance.lattice().displacement(side).dot(offset), side))
            .filter(|&(nearness, side)| {
                nearness > 0.0 && self.node_at(place + side).is_some_and(is_better)
            })
            .max_by(|a, b| a.0.total_cmp(&b.0));
        if let Some((_, side)) = ledge {
            return Some(Some(self.level_way(placement, side)));
        }
        let (landing, node) = below?;
        let step = match self.field.next_of(self.layout, node) {
            Next::Step(step) => Some(step),
            _ => None,
        };
        // It need not land before it goes on, if it would come down at the next place anyway.
        if let Some(step) = step.filter(|step| step.xz().length_squared() == 1)
            && is_safe(landing + step)
            && clearance.fits(place + step.with_y(0))
            && clearance.landing(place + step.with_y(0)) == Some(landing + step)
        {
            return Some(Some(self.level_way(placement, step)));
        }
        Some(match offset.xz() {
            Vec2::ZERO => step.map(|step| {
                if step.xz() == IVec2::ZERO { Vec3::X } else { placement.way_to(step).with_y(0.0) }
            }),
            offset => Some(into_shaft(offset, clearance.lattice().size().xz()).extend(0.0).xzy()),
        })
    }
}

/// How far up to aim, to get to the place that is `layers` above a walker's.
#[inline]
fn rise(placement: Placement, layers: i32) -> f32 {
    let exact = placement.way_to(IVec3::Y * layers).y;
    if placement.clearance.walker.is_ball_in_the_air() {
        return exact;
    }
    // The floor of a layer is its border too, so aiming just at it would never get there from below.
    let margin = placement.margin();
    match layers {
        1.. => exact + placement.clearance.lattice().size().y / 2.0,
        0 if (-margin / 4.0..=margin * 2.0).contains(&placement.offset.y) => 0.0,
        _ => exact + margin,
    }
}

/// The way to the middle of a shaft. Moves of one length would hop over the middle and back for ever, and a
/// box that fits tightly would never fall. So near there the way is turned, differently each time.
fn into_shaft(offset: Vec2, size: Vec2) -> Vec2 {
    if offset.abs().cmpgt(size / 4.0).any() {
        return -offset;
    }
    let noise = f32::from(Digest::new(b"fall").floats(offset.extend(0.0)).get() as i16) / 32_768.0;
    // A wide turn now and then gives the distance from which a slight one ends in the middle.
    -offset + offset.perp() * (4.0 * noise * noise * noise)
}
