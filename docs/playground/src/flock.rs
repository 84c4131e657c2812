//! Birds on a torus. A whole tick is one call.

use gridforge::plane::*;
use gridforge::prelude::*;
use gridforge::{NearbyHits, Wrap};

use crate::pen::Pen;
use crate::{Drag, Result, Scene, random};

/// Each bird carries its velocity.
type Bird = Occupant<Vec3>;

const SPEED: f32 = 0.6;
const SIGHT: f32 = 6.0;
/// Square units for each bird.
const ROOM: f32 = 12.0;
/// Both are in the units of the view, which stays the same size while the world grows with the flock.
const HAWK_REACH: f32 = 5.0;
const PIXELS_PER_UNIT: f32 = 18.0;

#[derive(Default)]
pub struct Flock {
    world: VoxelWorld<Bird>,
    view: Vec2,
    /// World units for each of the view's.
    scale: f32,
    hawk: Option<Vec3>,
    scared: Vec<GlobalId>,
    /// The birds and their fading trails.
    pixels: Vec<[u8; 4]>,
    is_drawn: bool,
    ticks: u32,
}

impl Flock {
    pub fn new(view: Vec2) -> Self {
        Self { view, ..Self::default() }
    }
}

/// Toward the others, along with them, and away from those too close.
fn steer(velocity: Vec3, others: NearbyHits<Bird>) -> Vec3 {
    let share = 1.0 / others.len().max(1) as f32;
    let pulls = others.map(|other| {
        let apart = other.offset() * 0.02 / (other.distance_squared() + 0.05);
        (other.offset() * 0.012 + other.occupant().data * 0.12) * share - apart
    });
    (velocity + pulls.sum::<Vec3>()).normalize_or(Vec3::X) * SPEED
}

impl Scene for Flock {
    fn set(&mut self, _birds: &str, count: &str) -> Result {
        let count: u64 = count.parse()?;
        let mut rng = fastrand::Rng::with_seed(1);
        // In steps of an eighth, which make whole voxels of both sides.
        let scale = ((count as f32 * ROOM / self.view.element_product()).sqrt() * 8.0).ceil() / 8.0;
        let size = self.view * scale;
        let mut world = VoxelWorld::new();
        world.set_wrap(Wrap::new().x(0.0, size.x).z(0.0, size.y))?;
        world.add_grid(GridConfiguration::new(flat(Vec2::ZERO), flat(size)))?;
        for id in 0..count {
            let position = random(&mut rng) * size;
            let velocity = random(&mut rng) - 0.5;
            world.register(Occupant::new(id, flat(position)).with_data(flat(velocity)))?;
        }
        let pixels = vec![[0; 4]; (self.view * PIXELS_PER_UNIT).element_product() as usize];
        *self = Self { world, scale, pixels, ..Self::new(self.view) };
        Ok(())
    }

    fn drag(&mut self, drag: Option<Drag>) -> Result {
        self.hawk = drag.map(|drag| flat(drag.now.rem_euclid(self.view) * self.scale));
        Ok(())
    }

    fn tick(&mut self) -> Result {
        // Once a second, so that each bird's neighbours stay near it in memory.
        if self.ticks.is_multiple_of(60) {
            self.world.sort_by_place();
        }
        self.ticks = self.ticks.wrapping_add(1);
        self.scared.clear();
        if let Some(hawk) = self.hawk {
            self.world.scan_radius(hawk, HAWK_REACH * self.scale).ids_into(&mut self.scared);
            for &id in &self.scared {
                let position = self.world.occupant(id).ok_or("a bird is gone")?.position;
                let away = self.world.offset(hawk, position).normalize_or_zero();
                self.world.update(id, |bird| bird.data += away * 0.3)?;
            }
        }
        self.world.neighborhoods_mut(SIGHT).k_nearest(7).update(
            |_, me, others| steer(me.occupant().data, others),
            |bird, velocity| (bird.position, bird.data) = (bird.position + velocity, velocity),
        );
        self.is_drawn = false;
        Ok(())
    }

    fn draw(&mut self, pen: &Pen) {
        let size = (self.view * PIXELS_PER_UNIT).as_uvec2();
        if !std::mem::replace(&mut self.is_drawn, true) {
            self.pixels.iter_mut().for_each(|[.., alpha]| *alpha = alpha.saturating_sub(22));
            let dot = (PIXELS_PER_UNIT / self.scale * 0.6).clamp(1.0, 3.0) as u32;
            for bird in self.world.occupants() {
                let at = (bird.position.xz() * (PIXELS_PER_UNIT / self.scale)).as_uvec2();
                // The colour tells the heading.
                let Vec2 { x, y } = bird.data.xz() / SPEED;
                let color =
                    [160.0 + 95.0 * x, 175.0 - 30.0 * x + 60.0 * y, 190.0 - 45.0 * (x + y), 255.0];
                for nth in 0..dot * dot {
                    let x = (at.x + nth % dot) % size.x;
                    let y = (at.y + nth / dot) % size.y;
                    self.pixels[(y * size.x + x) as usize] = color.map(|it| it as u8);
                }
            }
        }
        pen.image(self.pixels.as_flattened(), size.x as usize);
        if let Some(hawk) = self.hawk {
            // The scan reaches across the edges, so the ring does too.
            for nth in 0..9 {
                let shift = Vec2::new((nth % 3 - 1) as f32, (nth / 3 - 1) as f32) * self.view;
                pen.ring(hawk / self.scale + flat(shift), HAWK_REACH, 0xffffffaa);
            }
        }
    }

    fn report(&self) -> [String; 2] {
        [
            format!("{} birds, {} fleeing", self.world.occupants().len(), self.scared.len()),
            format!(
                "world.neighborhoods_mut({SIGHT:.1})\n    .k_nearest(7)\n    .update(steer, fly);"
            ),
        ]
    }
}
