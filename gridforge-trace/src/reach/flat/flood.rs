//! Dijkstra's search over the cells of a sheet, or A* where it has a goal.
//!
//! Where all voxels cost the same, a cell tries only the [moves](super::moves) that can be best. And since no
//! step is shorter than a voxel's narrow side, cells within one such length need no order among themselves.

use glam::{IVec2, Vec3Swizzles};

use super::atlas::{Flat, Spot};
use super::moves::{START, STEPS};
use super::sheet::{CELLS, SETTLED, Sheet, UNREACHED};
use crate::flat::ones;
use crate::metric::place_of;
use crate::reach::PathError;
use crate::reach::costs::{Costs, IMPASSABLE, rate};
use crate::reach::frontier::Frontier;
use crate::reach::plain::Quest;

/// A block takes memory however little of it is reached, so a flood may have one for so many voxels of
/// its limit, and a few besides.
const VOXELS_PER_BLOCK: usize = 1024;
const FREE_BLOCKS: usize = 16;

impl Flat<'_, '_> {
    /// Fills an empty sheet.
    pub fn flood(
        &mut self,
        sources: impl Iterator<Item = IVec2>,
        quest: Quest,
        costs: &mut Costs,
        (sheet, frontier): (&mut Sheet, &mut Frontier),
    ) -> Result<(), PathError> {
        frontier.clear();
        for source in sources {
            let spot = self.spot_at(source);
            let cell = self.cell_within(quest, sheet, spot)?;
            (sheet.marks[cell], sheet.costs[cell]) = (START, 0.0);
            frontier.push(0, cell as u32);
        }
        if costs.is_uniform() {
            self.spread::<false>(quest, costs, sheet, frontier)
        } else {
            self.spread::<true>(quest, costs, sheet, frontier)
        }
    }

    fn cell_within(&self, quest: Quest, sheet: &mut Sheet, spot: Spot) -> Result<usize, PathError> {
        let cell = sheet.cell_for(self, spot);
        let most = quest.max_voxels as usize / VOXELS_PER_BLOCK + FREE_BLOCKS;
        if cell / CELLS < most { Ok(cell) } else { Err(PathError::GaveUp) }
    }

    fn spread<const IS_WEIGHTED: bool>(
        &mut self,
        quest: Quest,
        costs: &mut Costs,
        sheet: &mut Sheet,
        frontier: &mut Frontier,
    ) -> Result<(), PathError> {
        let (lengths, least) = (self.layout.lengths(), costs.least());
        let per_length = lengths[0].min(lengths[2]).recip();
        let offsets = STEPS.map(|step| (step.y * 64 + step.x) as isize);
        let (goal, mut voxels_left) =
            (quest.goal.map(|goal| place_of(&goal).xz()), quest.max_voxels);
        while let Some(cell) = frontier.pop().map(|cell| cell as usize) {
            let arrival = sheet.marks[cell];
            if arrival & SETTLED != 0 {
                continue;
            }
            voxels_left = voxels_left.checked_sub(1).ok_or(PathError::GaveUp)?;
            sheet.marks[cell] |= SETTLED;
            if IS_WEIGHTED && goal == Some(sheet.place_of(cell)) {
                break;
            }
            let (page, [x, z]) =
                (sheet.blocks[cell / CELLS].page, [cell % 64, cell / 64 % 64].map(|it| it as u32));
            let (spot, size) = (Spot { page, cell: [x, z] }, self.page(page).size.as_uvec2());
            let is_inner = (x > 1) & (z > 1) & (x < size.x) & (z < size.y);
            let (own, weight) =
                (sheet.costs[cell], if IS_WEIGHTED { self.weigh(costs, sheet, cell) } else { 1.0 });
            for direction in
                ones(self.moves_at(spot, if IS_WEIGHTED { START } else { arrival }).into())
            {
                let direction = direction as usize % 8;
                let next = if is_inner {
                    cell.wrapping_add_signed(offsets[direction])
                } else {
                    let beyond = self.step(spot, direction);
                    self.cell_within(quest, sheet, beyond)?
                };
                let mark = sheet.marks[next];
                if mark & SETTLED != 0 {
                    continue;
                }
                let rate =
                    if IS_WEIGHTED { rate(weight, self.weigh(costs, sheet, next)) } else { 1.0 };
                let cost = own + lengths[direction] * rate;
                if cost <= quest.max_cost && (mark == UNREACHED || cost < sheet.costs[next]) {
                    (sheet.marks[next], sheet.costs[next]) = (direction as u8, cost);
                    let rest = |goal| {
                        self.layout.shortest(sheet.place_of(next), goal, self.gait.has_diagonals)
                    };
                    if IS_WEIGHTED {
                        frontier.push_cost(cost + least * goal.map_or(0.0, rest), next as u32);
                    } else {
                        frontier.push((cost * per_length) as i64 as u64, next as u32);
                    }
                }
            }
        }
        Ok(())
    }

    /// The user's cost for a cell, which is asked for once.
    #[inline(always)]
    fn weigh(&mut self, costs: &mut Costs, sheet: &mut Sheet, cell: usize) -> f32 {
        if cell >= sheet.weights.len() {
            sheet.weights.resize(sheet.marks.len(), 0.0);
        }
        if sheet.weights[cell] == 0.0 {
            sheet.weights[cell] =
                self.map.handle(sheet.place_of(cell)).map_or(IMPASSABLE, |it| costs.of(it));
        }
        sheet.weights[cell]
    }
}
