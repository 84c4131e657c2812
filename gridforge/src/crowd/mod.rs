//! Armies that flow through doors, pass each other, and come to rest.
//!
//! A [`Crowd`] moves all of a world's occupants, each as its [`Intent`] says, by the radius and the mask of its
//! [`Body`](crate::Body). It works on x and z and leaves y alone, so it is for flat maps.

// A step reads each unit as an `agent`, finds its `neighbors`, lets it stop (`arrival`) or swerve (`avoidance`),
// shares out what would overlap (`contacts`), and slides it along the walls. `step` has those passes, and `unit`
// what is kept between steps. All of it uses the crate's public API alone.
mod agent;
mod arrival;
mod avoidance;
mod contacts;
mod goals;
mod intent;
mod neighbors;
mod step;
mod threads;
mod unit;

use std::fmt;

use glam::Vec3Swizzles;

pub use intent::{Intent, Status};

use crate::{GlobalId, Vec3, VoxelOccupant, VoxelWorld};
use agent::Agent;
use goals::GoalHashes;
use neighbors::Range;
use step::Step;
use threads::Threads;
use unit::{Roster, Unit};

/// Moves a world's occupants round each other and along its walls, one step at a time.
///
/// It is part of a game's state. Clone or save it with the world, and the two go on exactly as they would have.
///
/// ```
/// use gridforge::crowd::{Crowd, Intent};
/// use gridforge::prelude::*;
/// use gridforge::{Body, Navigator};
///
/// let mut world: VoxelWorld = VoxelWorld::new();
/// world.add_grid(GridConfiguration::new([0.0, 0.0, 0.0], [32.0, 0.0, 32.0]))?;
/// for id in 0..20 {
///     world.register_with(Occupant::new(id, [1.5, 0.0, 1.5 + id as f32]), Body::ball(0.4))?;
/// }
/// let field = Navigator::new().field(world.trace(), world.locate([20.0, 0.0, 16.0]), f32::INFINITY);
///
/// let mut crowd = Crowd::new();
/// while !(0..20).all(|id| crowd.has_arrived(id)) {
///     crowd.step(&mut world, |_unit| Intent::follow(&field, 0.1));
/// }
/// assert_eq!(world.scan_radius([20.5, 0.0, 16.5], 3.5).count(), 20);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Default)]
#[doc(alias = "steering", alias = "avoidance", alias = "RVO", alias = "ORCA")]
pub struct Crowd {
    roster: Roster,
    step: Step,
}

impl Crowd {
    /// A crowd that knows no unit yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Moves every occupant once, as `intent` says. That is called once for each, in the order of
    /// [`occupants`](VoxelWorld::occupants).
    ///
    /// The crowd takes on new occupants and forgets those that have left. A warm step does not allocate, unless
    /// a full voxel refuses a move.
    pub fn step<'f, O: VoxelOccupant>(
        &mut self,
        world: &mut VoxelWorld<O>,
        intent: impl FnMut(&O) -> Intent<'f>,
    ) {
        let has_new_units = self.follow(world);
        let has_changed = read(world, 0, &mut self.step.agents, &mut self.roster.units, intent);
        if has_new_units || has_changed || !self.step.is_at_rest {
            let range = Range::of(&self.step.agents);
            self.step.is_piled = range.find(world, &mut self.step.neighbors);
            self.step.solve(
                world.layers().grids,
                &mut self.roster.units,
                range.lookout,
                Threads::One,
            );
            self.step.apply(world, &mut self.roster.units);
        }
    }

    /// Like [`step`](Self::step), on rayon's threads, and with the same outcome for any number of them.
    #[cfg(feature = "rayon")]
    pub fn par_step<'f, O: VoxelOccupant + Sync>(
        &mut self,
        world: &mut VoxelWorld<O>,
        intent: impl Fn(&O) -> Intent<'f> + Sync,
    ) {
        use rayon::prelude::*;
        use threads::CHUNK;

        let has_new_units = self.follow(world);
        let chunks =
            self.step.agents.par_chunks_mut(CHUNK).zip(self.roster.units.par_chunks_mut(CHUNK));
        let changes = chunks
            .enumerate()
            .map(|(nth, (agents, units))| read(world, nth * CHUNK, agents, units, &intent));
        if changes.reduce(|| false, |a, b| a | b) || has_new_units || !self.step.is_at_rest {
            let range = Range::of(&self.step.agents);
            let find =
                if has_new_units || self.step.is_piled { Range::find } else { Range::par_find };
            self.step.is_piled = find(range, world, &mut self.step.neighbors);
            self.step.solve(
                world.layers().grids,
                &mut self.roster.units,
                range.lookout,
                Threads::All,
            );
            self.step.apply(world, &mut self.roster.units);
        }
    }

    /// Whether, after the last step, a unit was at its goal or packed against those who have arrived at the same
    /// one. A new order counts from the next step on.
    ///
    /// Goals are compared by value, so a field may be rebuilt, and fields for several sizes can share one. A
    /// unit sets off again when its goal changes, or if it is pushed away from it. Once all with a goal have
    /// arrived, nobody moves.
    pub fn has_arrived(&self, id: impl Into<GlobalId>) -> bool {
        self.status(id) == Some(Status::Arrived)
    }

    /// How a unit fared in the last step, if it was in that.
    pub fn status(&self, id: impl Into<GlobalId>) -> Option<Status> {
        self.roster.get(id.into()).map(|unit| unit.status)
    }

    /// How far a unit moved in the last step, if it was in that: for its facing and its animation. The y is 0.
    pub fn velocity(&self, id: impl Into<GlobalId>) -> Option<Vec3> {
        self.roster.get(id.into()).map(|unit| unit.velocity.extend(0.0).xzy())
    }

    /// Returns whether the occupants have changed.
    fn follow<O: VoxelOccupant>(&mut self, world: &VoxelWorld<O>) -> bool {
        self.step.resize(world.occupants().len());
        self.roster.follow(world.occupants().map(O::global_id))
    }
}

/// Reads the agents of the occupants from the `first` on. Returns whether any differs from the last step's.
#[inline]
fn read<'f, O: VoxelOccupant>(
    world: &VoxelWorld<O>,
    first: usize,
    agents: &mut [Agent],
    units: &mut [Unit],
    mut intent: impl FnMut(&O) -> Intent<'f>,
) -> bool {
    let hashes = &mut GoalHashes::default();
    let mut has_changed = false;
    for ((agent, unit), occupant) in agents.iter_mut().zip(units).zip(world.occupants().skip(first))
    {
        let new = Agent::read(world, occupant, intent(occupant), unit, hashes);
        has_changed = has_changed || new != *agent;
        *agent = new;
    }
    has_changed
}

impl Clone for Crowd {
    fn clone(&self) -> Self {
        Self { roster: self.roster.clone(), step: Step::default() }
    }

    /// Reuses memory, so a rollback does not allocate.
    fn clone_from(&mut self, source: &Self) {
        self.roster.clone_from(&source.roster);
        self.step.is_at_rest = false;
    }
}

impl fmt::Debug for Crowd {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Crowd").field("units", &self.roster.units.len()).finish_non_exhaustive()
    }
}

/// Users keep this in their saves, so a change to [`Unit`] takes a new variant.
#[cfg(feature = "serde")]
#[derive(serde::Serialize, serde::Deserialize)]
#[serde(rename = "Crowd")]
enum Saved<Units> {
    V1(Units),
}

#[cfg(feature = "serde")]
impl serde::Serialize for Crowd {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Saved::V1(&self.roster.units).serialize(serializer)
    }
}

#[cfg(feature = "serde")]
impl<'de> serde::Deserialize<'de> for Crowd {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Saved::<Vec<Unit>>::V1(units) = Saved::deserialize(deserializer)?;
        Ok(Self { roster: units.into(), step: Step::default() })
    }
}
