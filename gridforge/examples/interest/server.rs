//! Moves everyone, and works out what each player must be told.

use anyhow::{Context, Result};
use fastrand::Rng;
use gridforge::prelude::*;
use rayon::prelude::*;

use crate::streaming::Streamer;

/// Whoever comes this close to a player is spawned on that player's client.
pub const VIEW: f32 = 24.0;
/// They are despawned only this much further out, so that nobody flickers on the edge.
pub const MARGIN: f32 = 4.0;

/// Everyone roams a square of this side around the origin.
const WORLD_SIDE: f32 = 768.0;
const PLAYER_SPEED: f32 = 1.5;
const CREATURE_SPEED: f32 = 0.3;

/// A player or a creature. Players have the lowest ids.
pub type Entity = Occupant<Errand>;

#[derive(serde::Serialize, serde::Deserialize)]
pub struct Errand {
    destination: Vec3,
    speed: f32,
}

pub enum Message {
    Spawn(GlobalId),
    Despawn(GlobalId),
}

pub struct Server {
    pub world: VoxelWorld<Entity>,
    pub streamer: Streamer<Entity>,
    /// One for each player, in the order of their ids.
    sensors: Vec<Sensor>,
    rng: Rng,
}

impl Server {
    pub fn new(players: u64, creatures: u64, seed: u64) -> Result<Self> {
        let mut rng = Rng::with_seed(seed);
        let mut starts = Vec::new();
        let everyone = (0..players + creatures).map(|id| {
            let speed = if id < players { PLAYER_SPEED } else { CREATURE_SPEED };
            let position = anywhere(&mut rng);
            let destination = anywhere(&mut rng);
            starts.extend((id < players).then_some(position));
            Occupant::new(id, position).with_data(Errand { destination, speed })
        });
        let mut world = VoxelWorld::new();
        let mut streamer = Streamer::new(everyone)?;
        streamer.follow(&mut world, &starts, VIEW + MARGIN)?;
        let sensors = vec![Sensor::new().with_margin(MARGIN); starts.len()];
        Ok(Self { world, streamer, sensors, rng })
    }

    /// Advances the world, and returns the messages for each player.
    pub fn tick(&mut self) -> Result<Vec<Vec<Message>>> {
        // A step off the loaded grids is refused, so creatures just wait at the edge.
        self.world.update_all(|Entity { position, data: errand, .. }| {
            *position = position.move_towards(errand.destination, errand.speed);
            if *position == errand.destination {
                errand.destination = anywhere(&mut self.rng);
            }
        });
        let eyes = (0..self.sensors.len() as u64)
            .map(|id| self.world.occupant(id).map(|player| player.position))
            .collect::<Option<Vec<_>>>()
            .context("a player was streamed out")?;
        self.streamer.follow(&mut self.world, &eyes, VIEW + MARGIN)?;

        // Sensors only read the world, so they can all update at once.
        let players = self.sensors.par_iter_mut().zip(eyes).enumerate();
        let messages = players.map(|(id, (sensor, eye))| {
            sensor.update(self.world.scan_radius(eye, VIEW).except(id as u64));
            let despawns = sensor.left().iter().copied().map(Message::Despawn);
            despawns.chain(sensor.entered().iter().copied().map(Message::Spawn)).collect()
        });
        Ok(messages.collect())
    }
}

fn anywhere(rng: &mut Rng) -> Vec3 {
    Vec3::new(rng.f32() - 0.5, 0.0, rng.f32() - 0.5) * WORLD_SIDE
}
