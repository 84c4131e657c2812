//! The values of one partition type: for each grid, which voxels have one, and then the values.

use gridforge_core::internal::{GridIdParts, GridLookup, MAX_BULK_VOXELS};
use gridforge_partition::internal::{Numbering, ProviderPersistence};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Decoder, Encoder, version_1};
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
    out.put_count(in_use.len())?;
    for grid in in_use {
        out.put(&(grid.id().slot() as u32))?;
        if let Some(values) = view.as_slice(grid.id()) {
            out.put(&Holders::Filled)?;
            values.iter().try_for_each(|value| out.put_value(value))?;
            continue;
        }
        let (numbering, mut runs, mut end) = (Numbering::of(grid), Vec::<[u64; 2]>::new(), 0);
        for number in view.in_grid(grid.id()).filter_map(|(voxel, _)| numbering.number(voxel)) {
            match runs.last_mut() {
                Some([_, len]) if number == end => *len += 1,
                _ => runs.push([number - end, 1]),
            }
            end = number + 1;
        }
        out.put(&Holders::Runs(runs))?;
        view.in_grid(grid.id()).try_for_each(|(_, value)| out.put_value(value))?;
    }
    Ok(())
}

pub(in crate::snapshot) fn decode_column<T: VoxelPartition + DeserializeOwned>(
    grids: &GridWorld,
    partitions: &mut PartitionProvider,
    input: &mut Decoder,
) -> Result<(), SnapshotError> {
    if input.version == 1 {
        return version_1::decode_column::<T>(grids, partitions, input);
    }
    input.each(|input| {
        let grid = grid_in_slot(grids, input.take("a partition's grid")?)?;
        if partitions.view::<T>(grids).in_grid(grid.id()).next().is_some() {
            return Err(SnapshotError::invalid("a partition lists a grid twice"));
        }
        let (numbering, mut end) = (Numbering::of(grid), 0u64);
        let Holders::Runs(runs) = input.take("a partition's voxels")? else {
            if grid.is_sparse() || numbering.count() > MAX_BULK_VOXELS {
                return Err(SnapshotError::invalid(
                    "a partition fills a grid that cannot be filled",
                ));
            }
            let values = (0..numbering.count()).map(|_| input.take_value::<T>());
            let mut values = values.collect::<Result<Vec<_>, _>>()?;
            values.shrink_to_fit();
            partitions.restore_all(grid, values);
            return Ok(());
        };
        for [gap, len] in runs {
            let start = end.saturating_add(gap);
            end = start.saturating_add(len);
            if end > numbering.count() {
                return Err(SnapshotError::invalid("a partition is outside its grid"));
            }
            for number in start..end {
                let value = input.take_value::<T>()?;
                partitions
                    .restore(grids, numbering.voxel(number), value)
                    .map_err(SnapshotError::invalid)?;
            }
        }
        Ok(())
    })
}

pub(super) fn grid_in_slot(grids: &GridWorld, slot: u32) -> Result<&Grid, SnapshotError> {
    let grid = grids.grid_in_slot(slot as usize);
    grid.ok_or_else(|| SnapshotError::invalid("a partition is in a grid that does not exist"))
}
