//! The world of a map, flat or in voxels, and the routes across it.

use anyhow::{Context, Result, bail, ensure};
use gridforge::glam::{IVec2, IVec3, Vec3Swizzles};
use gridforge::prelude::*;
use gridforge::{Navigator, Path, PathError};

use crate::level::{self, SWIM, WALK};
use crate::map::{MAX_SIDE, Map, Terrain, rectangle};
use crate::text::{self, excerpt};

/// The side of each grid, in tiles.
pub const GRID_SIDE: i32 = 32;

const MAX_VOXELS: i64 = 1 << 30;

pub struct Course {
    pub world: VoxelWorld,
    pub size: IVec3,
    /// The map, or for one in voxels what it looks like from above.
    pub plan: Map,
    /// Whether places have three coordinates.
    pub is_deep: bool,
}

impl Course {
    /// Reads a `.map` or a `.3dmap` file's text.
    pub fn parse(text: &str) -> Result<Self> {
        let mut lines = text::lines(text).filter(|(_, line)| !line.starts_with('#')).peekable();
        let header = lines.peek().and_then(|(_, line)| line.split_once(char::is_whitespace));
        let Some((_, size)) = header.filter(|(word, _)| word.eq_ignore_ascii_case("voxel")) else {
            return Self::flat(Map::parse(text)?);
        };
        let at = |number| move || format!("line {number}");
        let first = lines.next().map_or(1, |(number, _)| number);
        let mut course = triple(size).and_then(Self::deep).with_context(at(first))?;
        for (number, line) in lines {
            triple(line).and_then(|place| course.block(place)).with_context(at(number))?;
        }
        Ok(course)
    }

    pub fn flat(plan: Map) -> Result<Self> {
        let size = plan.size.extend(1).xzy();
        Ok(Self { world: level::build(&plan, GRID_SIDE)?, size, plan, is_deep: false })
    }

    /// Each new tile takes the terrain that its corner falls on.
    pub fn scaled(self, size: IVec2) -> Result<Self> {
        let mut plan = Map::filled(size, Terrain::Wall);
        for tile in rectangle(IVec2::ZERO, size) {
            plan.set(tile, self.plan.get(tile * self.plan.size / size).unwrap_or(Terrain::Wall));
        }
        Self::flat(plan)
    }

    fn deep(size: IVec3) -> Result<Self> {
        let volume = size.to_array().map(i64::from).into_iter().fold(1, i64::saturating_mul);
        ensure!(
            size.min_element() >= 1 && size.max_element() <= MAX_SIDE && volume <= MAX_VOXELS,
            "each side must be from 1 to {MAX_SIDE}, with at most 2^30 voxels in all, not {size}"
        );
        let mut world = VoxelWorld::new();
        for corner in rectangle(IVec2::ZERO, (size.xz() + GRID_SIDE - 1) / GRID_SIDE) {
            let first = (corner * GRID_SIDE).extend(0).xzy();
            let end = (first + GRID_SIDE).min(size).with_y(size.y);
            world.add_grid(GridConfiguration::new(first.as_vec3(), end.as_vec3()))?;
        }
        Ok(Self { world, size, plan: Map::filled(size.xz(), Terrain::Ground), is_deep: true })
    }

    fn block(&mut self, place: IVec3) -> Result<()> {
        self.world.add_obstacle(self.voxel(place)?, ObstacleToken::new(0))?;
        self.plan.set(place.xz(), Terrain::Wall);
        Ok(())
    }

    pub fn voxel(&self, place: IVec3) -> Result<WorldVoxelIndex> {
        let noun = if self.is_deep { "voxel" } else { "tile" };
        self.world
            .voxel_at(place)
            .with_context(|| format!("{noun} {} is off the map", self.name(place)))
    }

    pub fn is_blocked(&self, voxel: WorldVoxelIndex) -> bool {
        self.world.voxel(voxel).is_some_and(|it| it.blocks(WALK) && it.blocks(SWIM))
    }

    /// A place as its files give it.
    pub fn name(&self, place: IVec3) -> String {
        if self.is_deep { place.to_string() } else { place.xz().to_string() }
    }

    /// The shortest route between two places, if there is one. It never mentions a grid: steps cross the seams.
    pub fn route(&self, navigator: &mut Navigator, ends: [IVec3; 2]) -> Result<Option<Path>> {
        let [from, to] = [self.voxel(ends[0])?, self.voxel(ends[1])?];
        // The map format allows no step between land and water.
        let mask = if self.world.partition(from) == Some(&Terrain::Water) { SWIM } else { WALK };
        match navigator.path(self.world.trace().stopped_by(mask), from, to) {
            Err(PathError::NoRoute | PathError::BlockedGoal) => Ok(None),
            found => Ok(Some(found?)),
        }
    }
}

fn triple(row: &str) -> Result<IVec3> {
    let fields: Vec<_> = row.split_whitespace().take(4).collect();
    let [x, y, z] = fields[..] else { bail!("expected \"x y z\", not {}", excerpt(row)) };
    Ok(IVec3::new(whole(x)?, whole(y)?, whole(z)?))
}

pub fn whole(field: &str) -> Result<i32> {
    field.parse().with_context(|| format!("{} is not a whole number", excerpt(field)))
}
