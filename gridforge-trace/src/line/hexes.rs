//! What a walk needs besides among hexes, each of which is several sets of slabs.

use glam::{DVec3, DVec4, IVec3, IVec4, Vec3, Vec3Swizzles, Vec4};
use gridforge_core::internal::{HexLattice, Lattice};

use super::Segment;
use super::course::Course;
use super::timeline::Timeline;

#[derive(Clone, Copy, Debug)]
pub(super) struct Hexes<'w> {
    lattice: &'w HexLattice,
    pub course: Course,
    pub fourth_slab: i32,
    /// The place that the walk was last inside.
    pub inside: IVec3,
    /// An end on a corner can be given to any hex there, so the walk may pass that one besides.
    start: IVec3,
    goal: IVec3,
    has_met_goal: bool,
}

/// Also the slabs of both ends.
type WithEnds<'w> = (Hexes<'w>, [IVec4; 2]);

impl<'w> Hexes<'w> {
    fn new(lattice: &'w HexLattice, course: Course, slabs: [IVec4; 2]) -> WithEnds<'w> {
        let [start, goal] = slabs.map(|slabs| place_of(lattice, slabs));
        (
            Self {
                lattice,
                course,
                fourth_slab: slabs[0].w,
                inside: start,
                start,
                goal,
                has_met_goal: false,
            },
            slabs,
        )
    }

    /// For a segment whose ends are in these layers. Strips lose their precision far away, so only
    /// the part within the lattice's reach counts.
    pub fn along(
        lattice: &'w Lattice,
        segment: &Segment,
        layers: [i32; 2],
    ) -> Option<WithEnds<'w>> {
        let (hexes, timeline) = (lattice.hex()?, Timeline::new(segment));
        let span = timeline.clip(&lattice.reach())?;
        let [(from, at), (to, goal)] = [0, 1].map(|end| {
            let (mut point, mut layer) = ([segment.from, segment.to][end].as_dvec3(), layers[end]);
            if span[end] != timeline.span[end] {
                point = timeline.inner_point(span[end]);
                layer = if timeline.slope.y == 0.0 {
                    layer
                } else {
                    lattice.slabs(round_down(point)).y
                };
            }
            let [a, b, c] = hexes.strips(point.xz());
            let point = DVec4::new(a, point.y, b, c);
            (point, point.floor().as_ivec4().with_y(layer))
        });
        let (origin, spacing) =
            (Vec4::Y * lattice.planes(IVec3::ZERO).y, Vec4::ONE.with_y(lattice.size().y));
        Some(Self::new(hexes, Course { from, to, is_ray: false, origin, spacing }, [at, goal]))
    }

    /// From the centre of one place to that of another, in integers. Where that runs along the edges
    /// of hexes, there is one for each side.
    pub fn between(
        lattice: &'w HexLattice,
        places: [IVec3; 2],
    ) -> impl Iterator<Item = WithEnds<'w>> {
        let slabs = places.map(|place| {
            let [a, b, c] = lattice.strips_of_cell(place.xz());
            IVec4::new(a, place.y, b, c)
        });
        let [from, to] = slabs.map(|it| it.as_dvec4() + DVec4::Y * 0.5);
        let course = Course { from, to, is_ray: false, origin: Vec4::ZERO, spacing: Vec4::ONE };
        let along = IVec4::from(slabs[0].cmpeq(slabs[1])).with_y(0);
        let sides = [IVec4::ZERO, along].into_iter().take(if along == IVec4::ZERO { 1 } else { 2 });
        sides.map(move |side| Self::new(lattice, course, slabs.map(|it| it - side)))
    }

    pub fn slabs_of(&self, point: Vec3, layer: i32) -> IVec4 {
        let [a, b, c] =
            self.lattice.strips(point.xz().as_dvec2()).map(|strip| strip.floor() as i32);
        IVec4::new(a, layer, b, c)
    }

    pub fn place_of(&self, slabs: IVec4) -> IVec3 {
        place_of(self.lattice, slabs)
    }

    /// Turns coordinates along the families into axial ones and a layer.
    pub fn in_places(&self, at: DVec4) -> DVec3 {
        self.lattice.axial_of_strips([at.x, at.z, at.w]).extend(at.y).xzy()
    }

    pub fn is_first_visit(&mut self, place: IVec3) -> bool {
        place != self.start
            && !(place == self.goal && std::mem::replace(&mut self.has_met_goal, true))
    }
}

fn place_of(lattice: &HexLattice, slabs: IVec4) -> IVec3 {
    lattice.cell_of_strips([slabs.x, slabs.z, slabs.w]).extend(slabs.y).xzy()
}

/// Three strips have a triangle in common only for these sums. Others occur at a corner.
pub(super) fn is_triangle(slabs: IVec4) -> bool {
    matches!(slabs.x + slabs.z + slabs.w, -2 | -1)
}

fn round_down(point: DVec3) -> Vec3 {
    let rounded = point.as_vec3();
    Vec3::select(rounded.as_dvec3().cmpgt(point), rounded.map(f32::next_down), rounded)
}
