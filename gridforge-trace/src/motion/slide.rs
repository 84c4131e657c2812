//! The entry point of a slide, and the result of a slide or a walk.

use std::fmt;

use glam::{DVec3, Vec3};
use gridforge_core::{GridWorld, ObstacleMask};

use super::collide_and_slide::Slider;
use super::{Nearby, Terrain, fast_path};
use crate::coverage::Volume;

/// Normals whose dot product is above this are listed once.
const SAME_DIRECTION: f32 = 0.999;

/// Where a shape came to by sliding, and what it met on the way.
///
/// ```
/// # use gridforge_core::*;
/// # use gridforge_trace::{GridTracer, shape::Sphere};
/// # let mut world = GridWorld::new();
/// let grid = world.add_grid(GridConfiguration::new([0.0; 3], [16.0; 3]))?;
/// world.set_obstacles(grid, ObstacleToken::new(1), ObstacleMask::ALL, |index| index.y == 0)?;
///
/// let fall = GridTracer::new(&world).slide(Sphere::new([4.0, 3.0, 4.0], 0.5), [2.0, -9.0, 0.0]);
/// assert_eq!(fall.position(), Vec3::new(6.0, 1.5, 4.0));
/// assert!(fall.is_on_ground() && fall.normals() == [Vec3::Y]);
/// # Ok::<(), GridError>(())
/// ```
#[derive(Clone, Copy, PartialEq)]
pub struct Slide {
    position: Vec3,
    normals: [Vec3; 6],
    len: u8,
    is_on_ground: bool,
}

impl Slide {
    #[inline]
    pub(super) fn to(position: Vec3) -> Self {
        Self { position, normals: [Vec3::ZERO; 6], len: 0, is_on_ground: false }
    }

    #[inline]
    pub(super) fn ending(self, position: Vec3, is_on_ground: bool) -> Self {
        Self { position, is_on_ground, ..self }
    }

    /// The shape's centre at the end.
    #[inline]
    pub fn position(&self) -> Vec3 {
        self.position
    }

    /// The outward unit normals of what it met, in that order: blocked voxels, and the ends of the map.
    ///
    /// Each direction is listed once. Past six, a new one replaces the one most like it.
    #[inline]
    pub fn normals(&self) -> &[Vec3] {
        &self.normals[..self.len.into()]
    }

    /// Whether it ends standing on a blocked voxel, with +y up, whether or not its motion pressed it there.
    ///
    /// A ball that rests on the edge of a ledge stands too. The lower end of the map is no ground.
    #[inline]
    pub fn is_on_ground(&self) -> bool {
        self.is_on_ground
    }

    #[inline]
    pub(super) fn meet(&mut self, normal: DVec3) {
        // Adding zero turns -0.0 into 0.0.
        let normal = normal.as_vec3() + 0.0;
        let likeness = self.normals().iter().map(|it| it.dot(normal)).enumerate();
        let is_full = usize::from(self.len) == self.normals.len();
        match likeness.max_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((at, likeness)) if is_full || likeness > SAME_DIRECTION => {
                self.normals[at] = normal;
            }
            _ => self.push(normal),
        }
    }

    /// Lists a normal that is like no other. There must be room.
    #[inline]
    pub(super) fn push(&mut self, normal: Vec3) {
        self.normals[usize::from(self.len)] = normal;
        self.len += 1;
    }
}

impl fmt::Debug for Slide {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Slide")
            .field("position", &self.position)
            .field("normals", &self.normals())
            .field("is_on_ground", &self.is_on_ground)
            .finish()
    }
}

#[inline]
pub(crate) fn slide(world: &GridWorld, mask: ObstacleMask, volume: Volume, motion: Vec3) -> Slide {
    let terrain = Terrain { world, mask };
    fast_path::slide(terrain, volume, motion)
        .unwrap_or_else(|| slide_among_walls(terrain, volume, motion))
}

#[inline(never)]
fn slide_among_walls(terrain: Terrain, volume: Volume, motion: Vec3) -> Slide {
    let nearby = &mut Nearby::new(terrain);
    match Slider::new(nearby, volume, motion) {
        Ok((mut slider, motion)) => {
            slider.slide_by(nearby, motion);
            slider.finish(nearby)
        }
        Err(unmoved) => unmoved,
    }
}
