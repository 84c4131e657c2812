//! What a [`Supercover`](super::supercover::Supercover) needs on a lattice of hexes.
//!
//! Three families of planes cut the floor into triangles, six to a hexagon. The supercover steps from
//! triangle to triangle, always exactly, and yields a place when it comes into another hexagon.

use glam::{DVec3, DVec4, IVec3, IVec4, Vec3, Vec3Swizzles, Vec4};
use gridforge_core::internal::{HexLattice, Lattice};

use super::Segment;
use super::crossing::Crossings;
use super::segment::Parametric;

#[derive(Clone, Copy, Debug)]
pub(super) struct HexState<'w> {
    lattice: &'w HexLattice,
    pub crossings: Crossings,
    pub fourth_slab: i32,
    /// The place that the segment was last inside.
    pub inside: IVec3,
    /// An end on a corner can be given to any hex there, which the segment may then pass again.
    /// These three keep it from being yielded twice.
    start: IVec3,
    goal: IVec3,
    has_met_goal: bool,
}

/// The state, and the slabs of both ends.
type WithEnds<'w> = (HexState<'w>, [IVec4; 2]);

impl<'w> HexState<'w> {
    fn new(lattice: &'w HexLattice, crossings: Crossings, slabs: [IVec4; 2]) -> WithEnds<'w> {
        let [start, goal] = slabs.map(|slabs| place_of(lattice, slabs));
        (
            Self {
                lattice,
                crossings,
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
        let hexes = lattice.hex()?;
        let line = Parametric::new(segment);
        let span = line.clip(&lattice.reach())?;
        let [(from, at), (to, goal)] = [0, 1].map(|end| {
            let mut point = [segment.from, segment.to][end].as_dvec3();
            let mut layer = layers[end];
            if span[end] != line.span[end] {
                point = line.inner_point(span[end]);
                layer =
                    if line.slope.y == 0.0 { layer } else { lattice.slabs(round_down(point)).y };
            }
            let [a, b, c] = hexes.strips(point.xz());
            let point = DVec4::new(a, point.y, b, c);
            (point, point.floor().as_ivec4().with_y(layer))
        });
        let origin = Vec4::Y * lattice.planes(IVec3::ZERO).y;
        let spacing = Vec4::ONE.with_y(lattice.size().y);
        Some(Self::new(hexes, Crossings { from, to, is_ray: false, origin, spacing }, [at, goal]))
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
        let crossings =
            Crossings { from, to, is_ray: false, origin: Vec4::ZERO, spacing: Vec4::ONE };
        let along = IVec4::from(slabs[0].cmpeq(slabs[1])).with_y(0);
        let (sides, count) = match along.element_sum() {
            0 => ([IVec4::ZERO; 2], 1),
            // Straight up or down, it runs through the middle of one hex. Any triangle there will do.
            3 => ([IVec4::X; 2], 1),
            _ => ([IVec4::ZERO, along], 2),
        };
        sides
            .into_iter()
            .take(count)
            .map(move |side| Self::new(lattice, crossings, slabs.map(|it| it - side)))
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
