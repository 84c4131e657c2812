use gridforge::glam::IVec3;
use gridforge::{Aabb, Vec3};
use gridforge_benches::Scene;

use super::{Change, Peer};

/// What one would write by hand: points sorted into cells anew on every change. Each
/// takes a `T` along.
pub struct CountingSort<T = u32> {
    bounds: Aabb,
    cells_per_unit: f32,
    cells: IVec3,
    starts: Vec<u32>,
    keys: Vec<u32>,
    sorted: Vec<(Vec3, T)>,
}

impl<T: Copy + Default> CountingSort<T> {
    /// Cells are a radius wide, unless that makes far more of them than there are points.
    pub fn new(scene: &Scene, mut cell_size: f32) -> Self {
        let cells = |size: f32| (scene.bounds.size() / size).floor() + 1.0;
        while cells(cell_size).element_product() > 8.0 * scene.positions.len() as f32 {
            cell_size *= 1.25;
        }
        let (cells_per_unit, cells) = (cell_size.recip(), cells(cell_size).as_ivec3());
        Self {
            bounds: scene.bounds,
            cells_per_unit,
            cells,
            starts: Vec::new(),
            keys: Vec::new(),
            sorted: Vec::new(),
        }
    }

    #[inline]
    fn cell(&self, point: Vec3) -> IVec3 {
        ((point - self.bounds.min) * self.cells_per_unit)
            .as_ivec3()
            .clamp(IVec3::ZERO, self.cells - 1)
    }

    #[inline]
    fn key(&self, cell: IVec3) -> usize {
        (cell.x + self.cells.x * (cell.y + self.cells.y * cell.z)) as usize
    }

    pub fn sort(&mut self, new: &[Vec3], values: impl Iterator<Item = T>) {
        let mut keys = std::mem::take(&mut self.keys);
        keys.clear();
        keys.extend(new.iter().map(|&point| self.key(self.cell(point)) as u32));
        self.starts.clear();
        self.starts.resize(self.cells.element_product() as usize + 1, 0);
        keys.iter().for_each(|&key| self.starts[key as usize] += 1);
        (1..self.starts.len()).for_each(|key| self.starts[key] += self.starts[key - 1]);
        self.sorted.resize(new.len(), (Vec3::ZERO, T::default()));
        for ((&key, &point), value) in keys.iter().zip(new).zip(values) {
            self.starts[key as usize] -= 1;
            self.sorted[self.starts[key as usize] as usize] = (point, value);
        }
        self.keys = keys;
    }

    #[inline]
    pub fn near(&self, center: Vec3, radius: f32, mut visit: impl FnMut(T)) {
        let (low, high) =
            (self.cell(center - radius * 1.0001), self.cell(center + radius * 1.0001));
        for z in low.z..high.z + 1 {
            for y in low.y..high.y + 1 {
                let [first, end] = [low.x, high.x + 1]
                    .map(|x| self.starts[self.key(IVec3::new(x, y, z))] as usize);
                for &(point, value) in &self.sorted[first..end] {
                    if point.distance_squared(center) <= radius * radius {
                        visit(value);
                    }
                }
            }
        }
    }
}

impl Peer for CountingSort {
    fn update(&mut self, _: Change, _: impl Iterator<Item = usize>, _: &[Vec3], new: &[Vec3]) {
        self.sort(new, 0..);
    }

    #[inline]
    fn scan(&self, center: Vec3, radius: f32, mut visit: impl FnMut(u64)) {
        self.near(center, radius, |id| visit(id.into()));
    }
}
