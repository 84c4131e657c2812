//! What a crowd remembers of each unit from step to step.

use glam::Vec2;
use hashbrown::HashMap;

use super::Status;
use crate::GlobalId;

/// Its serde form is version 1 of a saved crowd, and must stay readable.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Unit {
    pub id: GlobalId,
    pub status: Status,
    /// Its last move.
    pub velocity: Vec2,
    /// Its last speed, or without one that of whoever last pushed it.
    pub speed: f32,
    /// A hash of its goal, and 0 without one.
    pub goal: u64,
    pub stop: Option<Stop>,
    /// Where it was when it last got somewhere, and how many of its radii it could have gone since.
    pub mark: Vec2,
    pub delay: f32,
    /// How many of its radii it could have gone while it has been next to those who have stopped at its goal.
    pub wait: f32,
    /// From 0 to 1: how near it is to oncoming traffic, or to those of its own column who are.
    pub traffic: f32,
    /// Which way it is going round something: 1 or -1, and else 0.
    pub side: i8,
    /// For how many more steps it counts as near a wall.
    pub wall_steps: u8,
    /// Where its field last gave it a heading.
    pub last_on_route: Option<Vec2>,
    /// Where it is going to, to get out of a wall.
    pub way_out: Option<Vec2>,
}

impl Unit {
    /// The delay after which it tries another way.
    pub const ATTEMPT: f32 = 12.0;

    /// How many ways it has tried since it last got somewhere.
    #[inline]
    pub fn attempts(&self) -> u32 {
        (self.delay / Self::ATTEMPT) as u32
    }

    /// Whether it has tried both sides in vain.
    #[inline]
    pub fn is_jammed(&self) -> bool {
        self.delay >= 2.0 * Self::ATTEMPT
    }
}

/// Where a unit has stopped for its goal.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Stop {
    /// The goal. A field can have several.
    pub center: Vec2,
    /// If it is pushed further from there, it sets off again.
    pub leash: f32,
}

/// The units, in the order of the world's occupants at the last step.
#[derive(Debug, Default)]
pub(super) struct Roster {
    pub units: Vec<Unit>,
    numbers: HashMap<GlobalId, u32>,
    spare: Vec<Unit>,
}

impl Roster {
    pub fn get(&self, id: GlobalId) -> Option<&Unit> {
        self.numbers.get(&id).map(|&number| &self.units[number as usize])
    }

    /// Puts the units in the order of `ids`, with new ones and without those that have left. Returns whether
    /// that changed anything.
    pub fn follow(&mut self, ids: impl ExactSizeIterator<Item = GlobalId> + Clone) -> bool {
        if ids.len() == self.units.len() && ids.clone().eq(self.units.iter().map(|unit| unit.id)) {
            return false;
        }
        let mut units = std::mem::take(&mut self.spare);
        units.clear();
        units.extend(ids.map(|id| self.get(id).copied().unwrap_or(Unit { id, ..Unit::default() })));
        self.spare = std::mem::replace(&mut self.units, units);
        self.number_units();
        true
    }

    fn number_units(&mut self) {
        self.numbers.clear();
        self.numbers.extend(self.units.iter().map(|unit| unit.id).zip(0..));
    }
}

impl From<Vec<Unit>> for Roster {
    fn from(units: Vec<Unit>) -> Self {
        let mut roster = Self { units, ..Self::default() };
        roster.number_units();
        roster
    }
}

impl Clone for Roster {
    fn clone(&self) -> Self {
        Self { units: self.units.clone(), numbers: self.numbers.clone(), spare: Vec::new() }
    }

    fn clone_from(&mut self, source: &Self) {
        self.units.clone_from(&source.units);
        self.number_units();
    }
}
