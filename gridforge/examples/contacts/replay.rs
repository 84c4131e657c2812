//! Keeps a world in step with a recording, and asks it for the pairs in each frame.

use std::collections::HashSet;

use anyhow::{Context, Result, ensure};
use gridforge::glam::DVec2;
use gridforge::prelude::*;

use crate::cli;
use crate::recording::Sighting;

/// The most voxels along a side of the grid. Out to there, an `f32` is good to well within `SLACK`.
const MAX_SIDE: f64 = 32_768.0;
/// How much further than the radius the world is asked, in voxels, so that rounding loses nobody.
const SLACK: f32 = 0.02;
/// Pairs grow with the square of a crowd, so this bounds memory, and the time of a frame.
const MAX_PAIRS: usize = 10_000_000;

/// Each walker carries its latest sighting.
type World = VoxelWorld<Occupant<Sighting>>;

#[derive(Default)]
pub struct Tally {
    pub frames: usize,
    pub people: HashSet<GlobalId>,
    pub contacts: u64,
    pub pairs: HashSet<(GlobalId, GlobalId)>,
}

/// Counts the contacts among `sightings`, which are in frame order.
pub fn replay(sightings: &[Sighting], radius: f64) -> Result<Tally> {
    let floor = Floor::under(sightings, radius);
    let mut world = World::new();
    let bounds = GridConfiguration::new(Vec3::ZERO, floor.place(floor.max));
    let grid = world.add_grid(bounds.with_scan_cell_size(2))?;

    let mut tally = Tally::default();
    let progress = cli::progress("rows", sightings.len());
    for frame in sightings.chunk_by(|a, b| a.frame == b.frame) {
        show_frame(&mut world, &floor, frame)?;
        count_contacts(&world, grid, &floor, radius, &mut tally)
            .with_context(|| format!("frame {}", frame[0].frame))?;
        tally.frames += 1;
        tally.people.extend(frame.iter().map(Sighting::global_id));
        progress.inc(frame.len() as u64);
    }
    Ok(tally)
}

/// Moves those who stay, registers those who arrive, and deregisters those who have gone.
fn show_frame(world: &mut World, floor: &Floor, frame: &[Sighting]) -> Result<()> {
    for &sighting in frame {
        let id = sighting.global_id();
        let walker = Occupant::new(id, floor.place(sighting.point)).with_data(sighting);
        if world.occupant(id).is_some() {
            world.update(id, |old| *old = walker)?;
        } else {
            world.register(walker)?;
        }
    }
    let absent = world.occupants().filter(|walker| walker.data.frame != frame[0].frame);
    for id in absent.map(VoxelOccupant::global_id).collect::<Vec<_>>() {
        world.deregister(id);
    }
    Ok(())
}

fn count_contacts(
    world: &World,
    grid: GridId,
    floor: &Floor,
    radius: f64,
    tally: &mut Tally,
) -> Result<()> {
    let crowds = world.occupied_voxels(grid).map(|voxel| voxel.occupant_count() as u64);
    ensure!(
        crowds.map(|crowd| crowd * (crowd - 1) / 2).sum::<u64>() <= MAX_PAIRS as u64,
        "over {MAX_PAIRS} pairs to compare; use a smaller radius, or remove far outliers"
    );
    world.pairs((radius / floor.voxel_size) as f32 + SLACK).for_each(|a, b| {
        // The world finds the candidates, and the recorded numbers settle the close calls.
        let gap = a.occupant().data.point - b.occupant().data.point;
        if gap.x.hypot(gap.y) <= radius && tally.pairs.len() <= MAX_PAIRS {
            tally.contacts += 1;
            tally.pairs.insert((a.id().min(b.id()), a.id().max(b.id())));
        }
    });
    ensure!(
        tally.pairs.len() <= MAX_PAIRS,
        "over {MAX_PAIRS} distinct pairs; use a smaller radius"
    );
    Ok(())
}

/// Fits a recording onto a grid at the origin. Survey coordinates run into the millions, where an
/// `f32` has no room left for centimetres.
struct Floor {
    min: DVec2,
    max: DVec2,
    /// In the recording's units.
    voxel_size: f64,
}

impl Floor {
    fn under(sightings: &[Sighting], radius: f64) -> Self {
        let points = || sightings.iter().map(|sighting| sighting.point);
        let min = points().reduce(DVec2::min).unwrap_or_default();
        let max = points().reduce(DVec2::max).unwrap_or_default();
        Self { min, max, voxel_size: radius.max((max - min).max_element() / MAX_SIDE) }
    }

    fn place(&self, point: DVec2) -> Vec3 {
        let point = ((point - self.min) / self.voxel_size).as_vec2();
        Vec3::new(point.x, 0.0, point.y)
    }
}
