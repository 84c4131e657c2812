//! The values of one partition type: for each grid which voxels have one, and then all the values.

use gridforge_core::internal::{GridIdParts, GridLookup, MAX_BULK_VOXELS};
use gridforge_partition::internal::{Numbering, ProviderPersistence};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::version_1;
use crate::snapshot::{Decoder, Encoder, values};
use crate::{Grid, GridWorld, PartitionProvider, SnapshotError, VoxelPartition};

/// The voxels of a grid that have a value.
#[derive(Serialize, Deserialize)]
enum Holders {
    /// All of a dense grid, whose values are one slice.
    Filled,
    /// Counting along x, then y, then z: how many have none, then how many have one, and so on.
    Runs(Vec<[u64; 2]>),
}

pub(in crate::snapshot) fn encode_column<T: VoxelPartition + Serialize>(
    grids: &GridWorld,
    partitions: &PartitionProvider,
    out: &mut Encoder,
) -> Result<(), SnapshotError> {
    let view = partitions.view::<T>(grids);
    let in_use: Vec<_> =
        grids.grids().filter(|grid| view.in_grid(grid.id()).next().is_some()).collect();
    out.put_count(in_use.len());
    for grid in &in_use {
        out.put(&(grid.id().slot() as u32));
        if view.as_slice(grid.id()).is_some() {
            out.put(&Holders::Filled);
            continue;
        }
        let mut runs = Vec::<[u64; 2]>::new();
        let mut end = 0;
        for number in partitions.numbers::<T>(grid) {
            match runs.last_mut() {
                Some([_, len]) if number == end => *len += 1,
                _ => runs.push([number - end, 1]),
            }
            end = number + 1;
        }
        out.put(&Holders::Runs(runs));
    }
    values::write(out, || in_use.iter().flat_map(|grid| partitions.values::<T>(grid)))
}

pub(in crate::snapshot) fn decode_column<T: VoxelPartition + DeserializeOwned>(
    grids: &GridWorld,
    partitions: &mut PartitionProvider,
    input: &Decoder,
) -> Result<(), SnapshotError> {
    if input.version == 1 {
        return version_1::decode_column::<T>(grids, partitions, input);
    }
    let holders: Vec<(u32, Holders)> = input.take("a partition's voxels")?;
    values::read(input, |reader| restore_column::<T>(grids, partitions, holders, || reader.next()))
}

fn restore_column<T: VoxelPartition>(
    grids: &GridWorld,
    partitions: &mut PartitionProvider,
    holders: Vec<(u32, Holders)>,
    mut next: impl FnMut() -> Result<T, SnapshotError>,
) -> Result<(), SnapshotError> {
    for (slot, holders) in holders {
        let grid = grid_in_slot(grids, slot)?;
        if partitions.view::<T>(grids).in_grid(grid.id()).next().is_some() {
            return Err(SnapshotError::invalid("a partition lists a grid twice"));
        }
        let numbering = Numbering::of(grid);
        let mut end = 0u64;
        let Holders::Runs(runs) = holders else {
            if grid.is_sparse() || numbering.count() > MAX_BULK_VOXELS {
                return Err(SnapshotError::invalid(
                    "a partition fills a grid that cannot be filled",
                ));
            }
            let values = (0..numbering.count()).map(|_| next());
            let mut values = values.collect::<Result<Vec<_>, _>>()?;
            values.shrink_to_fit();
            partitions.restore_all(grid, values);
            continue;
        };
        let mut values = Vec::new();
        for &[gap, len] in &runs {
            end = end.saturating_add(gap).saturating_add(len);
            if end > numbering.count() {
                return Err(SnapshotError::invalid("a partition is outside its grid"));
            }
            (0..len).try_for_each(|_| next().map(|value| values.push(value)))?;
        }
        let numbers = runs.into_iter().scan(0, |end, [gap, len]| {
            *end += gap + len;
            Some(*end - len..*end)
        });
        partitions
            .restore_some(grid, numbers.flatten().zip(values))
            .map_err(SnapshotError::invalid)?;
    }
    Ok(())
}

pub(super) fn grid_in_slot(grids: &GridWorld, slot: u32) -> Result<&Grid, SnapshotError> {
    let grid = grids.grid_in_slot(slot as usize);
    grid.ok_or_else(|| SnapshotError::invalid("a partition is in a grid that does not exist"))
}
