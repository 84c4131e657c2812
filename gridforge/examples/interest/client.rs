//! A client, which knows only what its messages have told it.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use gridforge::prelude::*;

use crate::server::{Entity, MARGIN, Message, VIEW};

pub struct Client {
    pub player: GlobalId,
    pub spawns: u64,
    pub despawns: u64,
    mirror: BTreeSet<GlobalId>,
}

impl Client {
    pub fn new(player: GlobalId) -> Self {
        Self { player, spawns: 0, despawns: 0, mirror: BTreeSet::new() }
    }

    pub fn receive(&mut self, message: Message) -> Result<()> {
        match message {
            Message::Spawn(id) => {
                ensure!(self.mirror.insert(id), "{id} was spawned twice");
                self.spawns += 1;
            }
            Message::Despawn(id) => {
                ensure!(self.mirror.remove(&id), "{id} was despawned, but is not there");
                self.despawns += 1;
            }
        }
        Ok(())
    }

    /// Compares the mirror with the truth. It uses no scan, so that the check is independent.
    pub fn check(&self, world: &VoxelWorld<Entity>) -> Result<()> {
        let eye = world.occupant(self.player).context("the player is gone")?.position;
        let is_within =
            |entity: &Entity, range: f32| entity.position.distance_squared(eye) <= range * range;
        for entity in world.occupants().filter(|entity| is_within(entity, VIEW)) {
            let id = entity.global_id();
            ensure!(id == self.player || self.mirror.contains(&id), "{id} was never spawned");
        }
        for &id in &self.mirror {
            let is_near = world.occupant(id).is_some_and(|entity| is_within(entity, VIEW + MARGIN));
            ensure!(is_near, "{id} was never despawned");
        }
        Ok(())
    }
}
