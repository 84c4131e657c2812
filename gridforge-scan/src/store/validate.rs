//! Everything that must stay true of the store, as checks for tests to run after each call.

use std::collections::BTreeMap;

use super::Store;

impl Store {
    /// Panics at the first thing that is wrong.
    pub fn assert_well_formed(&self) {
        assert_eq!(self.homes.len(), self.entries.len());
        self.rows.assert_well_formed(&self.entries);
        self.sizes.assert_well_formed(&self.entries);

        let mut group_sizes = [0; 256];
        let mut residents = BTreeMap::new();
        let mut extras = 0;
        for (ordinal, (entry, home)) in self.entries.iter().zip(&self.homes).enumerate() {
            assert_eq!(self.ordinal(entry.id), Some(ordinal));
            group_sizes[usize::from(entry.group)] += 1;
            *residents.entry(home.grid()).or_insert(0) += 1;
            let voxels = self.extras.voxels_of(entry.id);
            assert_eq!(entry.has_extras, !voxels.is_empty());
            for voxel in voxels {
                assert!(voxel != *home && self.extras.serial(entry.id, voxel).is_some());
                assert!(self.extras.in_voxel(voxel).any(|extra| extra.id == entry.id));
                extras += 1;
            }
        }
        assert_eq!(group_sizes, self.group_sizes.as_flattened());
        assert_eq!(extras, self.extras.len());
        assert_eq!(residents.len(), self.grids.len());
        for (grid, count) in residents {
            assert_eq!(self.grids.get(grid).map(|it| it.count), Some(count));
        }
    }
}
