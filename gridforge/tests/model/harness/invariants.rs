//! Everything that must hold between any two calls.

use std::collections::{BTreeMap, BTreeSet};

use gridforge::ObstacleMask;
use gridforge::glam::IVec3;
use gridforge::gridforge_scan::internal::ManagerTesting;
use gridforge::prelude::*;

use super::{Harness, ModelOccupant, Tag};

fn sorted<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items: Vec<_> = items.collect();
    items.sort();
    items
}

impl Harness<'_> {
    pub(super) fn check_invariants(&mut self) {
        self.world.layers().occupants.assert_well_formed();
        self.check_occupants();
        self.check_voxels();
        self.check_scan_cells();
        self.check_stale_handles();
        self.check_events();
    }

    fn check_occupants(&self) {
        assert_eq!(self.world.occupants().len(), self.occupants.len());
        for (&id, it) in &self.occupants {
            assert_eq!(
                self.world.occupant(id),
                Some(&Occupant::new(id, it.position).with_group(it.group))
            );
            assert_eq!(self.world.body(id), Some(it.body));
            assert!(self.world.occupied_indices(id).eq(it.voxels()));
            for (&voxel, &ticket) in it.extras.iter().chain([(&it.home, &it.ticket)]) {
                assert_eq!(self.world.occupancy_ticket(id, voxel), Some(ticket));
                assert_eq!(self.world.occupant_by_ticket(voxel, ticket), self.world.occupant(id));
            }
        }
    }

    fn check_voxels(&self) {
        let (obstacles, mut ids) = (self.obstacle_counts(ObstacleMask::ALL), Vec::new());
        let stopping = self.obstacle_counts(ObstacleMask::bit(1));
        for grid in &self.grids {
            let indices = |voxels: &mut dyn Iterator<Item = VoxelRef>| {
                sorted(voxels.map(|voxel| voxel.world_index()))
            };
            let all: Vec<_> =
                grid.voxels.iter().map(|&index| WorldVoxelIndex::new(grid.id, index)).collect();
            assert_eq!(indices(&mut self.world.voxels(grid.id)), all);
            assert!(
                indices(&mut self.world.blocked_voxels(grid.id))
                    .iter()
                    .eq(all.iter().filter(|it| obstacles.contains_key(it)))
            );
            assert!(
                indices(&mut self.world.occupied_voxels(grid.id))
                    .iter()
                    .eq(all.iter().filter(|&&it| !self.ids_in(it).is_empty()))
            );
            for voxel in all {
                let (view, there) = (self.world.voxel(voxel).unwrap(), self.ids_in(voxel));
                let blocks = obstacles.get(&voxel).copied().unwrap_or(0);
                self.world.scan_voxel(voxel).ids_into(&mut ids);
                assert_eq!(ids, there);
                assert_eq!(
                    (view.occupant_count(), view.is_occupied()),
                    (there.len(), !there.is_empty())
                );
                assert_eq!((view.obstacle_count(), view.is_blocked()), (blocks, blocks > 0));
                assert_eq!(
                    view.has_vacancy(),
                    blocks == 0 && grid.capacity.is_none_or(|limit| there.len() < limit as usize)
                );
                assert_eq!(view.blocks(ObstacleMask::bit(1)), stopping.contains_key(&voxel));
                assert_eq!(view.partition::<Tag>(), self.tags.get(&voxel));
                assert_eq!(self.world.locate(view.center()), Some(voxel));
            }
        }
        let tags: BTreeMap<_, _> = self
            .world
            .partition_view::<Tag>()
            .iter()
            .map(|(voxel, tag)| (voxel, tag.clone()))
            .collect();
        assert_eq!(tags, self.tags);
    }

    fn check_scan_cells(&self) {
        let registrations = self.registrations();
        for grid in &self.grids {
            let counts = (grid.dimensions + grid.cell_size - 1) / grid.cell_size;
            let key = |voxel: WorldVoxelIndex| {
                let cell = IVec3::from(voxel.index()) / grid.cell_size;
                (cell.x + counts.x * (cell.y + counts.y * cell.z)) as u64
            };
            let expected = registrations.iter().filter(|(_, voxel)| voxel.grid() == grid.id);
            let expected = sorted(expected.map(|&(id, voxel)| (key(voxel), id)));
            let cells: Vec<_> = self.world.active_scan_cells(grid.id).collect();
            let found = cells.iter().flat_map(|cell| {
                cell.occupants().map(|it| (cell.key().get(), it.global_id().get()))
            });
            assert_eq!(sorted(found), expected);
            assert_eq!(
                cells.len(),
                expected.iter().map(|(key, _)| key).collect::<BTreeSet<_>>().len()
            );
            assert_eq!(self.world.is_occupied(grid.id), !expected.is_empty());
        }
    }

    fn check_stale_handles(&self) {
        for &grid in &self.dead_grids {
            let voxel = WorldVoxelIndex::new(grid, VoxelIndex::default());
            assert!(
                self.world.voxel(voxel).is_none() && self.world.partition::<Tag>(voxel).is_none()
            );
            assert!(!self.world.is_occupied(grid) && self.world.scan_voxel(voxel).count() == 0);
        }
        for &(voxel, ticket) in &self.issued_tickets {
            let holds = |it: &ModelOccupant| {
                (it.home, it.ticket) == (voxel, ticket) || it.extras.get(&voxel) == Some(&ticket)
            };
            assert_eq!(
                self.world.occupant_by_ticket(voxel, ticket).is_some(),
                self.occupants.values().any(holds)
            );
        }
    }

    fn check_events(&mut self) {
        let registrations = self.registrations();
        let Some((subscription, mirror)) = &mut self.mirror else { return };
        let events: Vec<_> = subscription.drain().collect();
        assert_eq!(events.is_empty(), *mirror == registrations, "{events:?}");
        for event in events {
            match event {
                OccupantEvent::Entered { id, voxel, .. } => {
                    assert!(mirror.insert((id.get(), voxel)));
                }
                OccupantEvent::Left { id, voxel, .. } => assert!(mirror.remove(&(id.get(), voxel))),
                other => panic!("{other:?}"),
            }
        }
        assert_eq!(*mirror, registrations);
    }
}
