use gridforge_core::internal::GridWrapping;

use crate::query::IndexFilter;
use crate::{GlobalId, Scan, ScanFilter, ScanRegion};

/// Remembers who a scan found last time, and reports who has entered and left since.
///
/// You own it, and updating it only reads the world, so thousands can update in parallel. It does
/// not allocate once it has seen its largest crowd. All its lists are sorted by id.
///
/// ```
/// # use gridforge_core::*;
/// # use gridforge_scan::*;
/// # let mut grids = GridWorld::new();
/// # grids.add_grid(GridConfiguration::new([0.0; 3], [32.0; 3]))?;
/// # let mut units = OccupantManager::new();
/// let mut sensor = Sensor::new().with_margin(1.0);
/// units.register(&grids, Occupant::new(7, [4.0, 0.0, 0.0]))?;
/// sensor.update(units.scan_radius(&grids, Vec3::ZERO, 5.0));
/// assert_eq!(sensor.entered(), [GlobalId::new(7)]);
///
/// // Out of range, but within the margin.
/// units.move_to(&grids, 7, [5.5, 0.0, 0.0])?;
/// sensor.update(units.scan_radius(&grids, Vec3::ZERO, 5.0));
/// assert!(sensor.left().is_empty());
///
/// units.deregister(7);
/// sensor.update(units.scan_radius(&grids, Vec3::ZERO, 5.0));
/// assert_eq!(sensor.left(), [GlobalId::new(7)]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Sensor {
    margin: f32,
    members: Vec<GlobalId>,
    entered: Vec<GlobalId>,
    left: Vec<GlobalId>,
    /// The next list of members is built here, so a panic in a filter leaves the other lists
    /// intact.
    #[cfg_attr(feature = "serde", serde(skip))]
    scratch: Vec<GlobalId>,
}

gridforge_core::impl_reusing_clone!(Sensor { margin, members, entered, left, scratch });

impl Sensor {
    /// A sensor that has seen nobody, with no margin.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lets a member stay until it is more than `margin` world units outside the region, or inside
    /// its minimum range, so that someone on the edge does not flicker.
    ///
    /// Newcomers must still enter the region itself, and members must still pass the filters. A
    /// margin that is negative or NaN counts as 0.
    #[must_use]
    pub fn with_margin(self, margin: f32) -> Self {
        Self { margin, ..self }
    }

    /// Runs `scan` and compares its hits with the members so far. The scan may differ each time.
    ///
    /// Someone who was deregistered has left. Someone who came and went between two updates is
    /// never reported.
    pub fn update<O, R: ScanRegion, F: ScanFilter<O>>(&mut self, mut scan: Scan<'_, O, R, F>) {
        let next = &mut self.scratch;
        scan.collect_ids(next);
        if self.margin > 0.0 {
            let found = next.len();
            for &id in &self.members {
                if next[..found].binary_search(&id).is_err()
                    && nearly_finds(&mut scan, id, self.margin)
                {
                    next.push(id);
                }
            }
            if next.len() > found {
                next.sort_unstable();
            }
        }
        difference(next, &self.members, &mut self.entered);
        difference(&self.members, next, &mut self.left);
        // Everyone may leave at once, and that must not allocate either.
        self.left.reserve(next.len().saturating_sub(self.left.len()));
        self.members.clone_from(next);
    }

    /// Who became a member in the last update.
    pub fn entered(&self) -> &[GlobalId] {
        &self.entered
    }

    /// Who stopped being a member in the last update.
    pub fn left(&self) -> &[GlobalId] {
        &self.left
    }

    /// Who is a member now.
    pub fn members(&self) -> &[GlobalId] {
        &self.members
    }
}

/// Whether an occupant that is not a hit would be one, were the region `margin` larger.
fn nearly_finds<O, R: ScanRegion, F: ScanFilter<O>>(
    scan: &mut Scan<'_, O, R, F>,
    id: GlobalId,
    margin: f32,
) -> bool {
    let Scan { manager, world, region, index_filter: filter, .. } = scan;
    let store = &manager.store;
    let Some(ordinal) = store.ordinal(id) else { return false };
    let is_live = store.is_in_world(ordinal, world);
    let source = manager.hit_source().wrapping(world.periods());
    let hit = source.hit(store.rows.lane_of(ordinal), filter.origin);
    let keep =
        |filter: &IndexFilter, margin| region.keep(hit, margin).filter(|it| filter.allows(it));
    let min_range = filter.min_range;
    // If it is in range but was not a hit, a user's filter rejected it. Filters run at most once
    // for each occupant, so do not ask again.
    let was_asked = keep(filter, 0.0).is_some() && region.voxel().is_none();
    filter.min_range = if min_range <= margin { 0.0 } else { min_range - margin };
    let near = keep(filter, margin);
    filter.min_range = min_range;
    is_live && !was_asked && near.and_then(|hit| scan.select(hit)).is_some()
}

/// Fills `out` with the ids in `these` that are not in `those`. All three are sorted.
fn difference(these: &[GlobalId], those: &[GlobalId], out: &mut Vec<GlobalId>) {
    out.clear();
    out.reserve(these.len());
    let mut those = those.iter().peekable();
    out.extend(these.iter().filter(|&id| {
        while those.next_if(|&other| other < id).is_some() {}
        those.peek() != Some(&id)
    }));
}
