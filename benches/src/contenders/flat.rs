use flat_spatial::Grid;
use flat_spatial::grid::GridHandle;
use gridforge::Vec3;
use gridforge_benches::Scene;
use slotmapd::Key;

use super::{Change, Peer, coordinates};

/// flat_spatial's grid. It is 2D, so in a volume the heights are looked up beside it.
pub struct Flat {
    grid: Grid<(), [f32; 2]>,
    handles: Vec<GridHandle>,
    /// Empty on a flat scene.
    heights: Vec<f32>,
}

/// Slots are given out in order from 1, so a handle yields its id with no look-up.
#[inline]
fn id_of(handle: GridHandle) -> usize {
    handle.data().as_ffi() as u32 as usize - 1
}

impl Flat {
    pub fn new(scene: &Scene, cell_size: f32) -> Self {
        let mut grid = Grid::new((cell_size as i32).max(1));
        let handles =
            scene.positions.iter().map(|&point| grid.insert(coordinates(point), ())).collect();
        let heights =
            scene.positions.iter().map(|point| point.y).filter(|_| !scene.is_flat()).collect();
        Self { grid, handles, heights }
    }
}

impl Peer for Flat {
    fn update(
        &mut self,
        change: Change,
        changed: impl Iterator<Item = usize> + Clone,
        _: &[Vec3],
        new: &[Vec3],
    ) {
        if let Change::Replace(_) = change {
            // Freed slots are reused last first, so going back through them keeps the ids.
            let ids: Vec<_> = changed.collect();
            ids.iter().for_each(|&id| self.grid.remove_maintain(self.handles[id]).unwrap());
            ids.iter()
                .rev()
                .for_each(|&id| self.handles[id] = self.grid.insert(coordinates(new[id]), ()));
            return;
        }
        for id in changed {
            self.grid.set_position(self.handles[id], coordinates(new[id]));
            if let Some(height) = self.heights.get_mut(id) {
                *height = new[id].y;
            }
        }
        self.grid.maintain();
    }

    #[inline]
    fn scan(&self, center: Vec3, radius: f32, mut visit: impl FnMut(u64)) {
        let (low, high) = (coordinates(center - radius), coordinates(center + radius));
        self.grid.query_visitor(low, high, |(handle, [x, z])| {
            let y = if self.heights.is_empty() { center.y } else { self.heights[id_of(handle)] };
            if Vec3::new(x, y, z).distance_squared(center) <= radius * radius {
                visit(id_of(handle) as u64);
            }
        });
    }
}
