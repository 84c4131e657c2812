//! Lines, sight and rays, against trying every voxel.

use std::collections::BTreeSet;

use gridforge::prelude::*;

use super::Harness;
use super::space::{FUZZ, Layout};

impl Harness<'_> {
    pub(super) fn check_line(&mut self, a: Vec3, b: Vec3) {
        let mask = self.pick_mask();
        let trace = self.world.trace().stopped_by(mask);
        let line: Vec<_> = trace.line(a, b).collect();
        let set: BTreeSet<_> = line.iter().copied().collect();
        assert!(line.iter().all(|&voxel| self.exists(voxel)));
        // Where the world wraps a line may come round again, and one that is too long or far is changed.
        let is_as_given = !self.wraps.any() || a.abs().max(b.abs()).max_element() < 500.0;
        assert!(set.len() == line.len() || self.wraps.any(), "{a} to {b}: {line:?}");
        assert!(set == trace.line(b, a).collect() || !is_as_given, "{a} to {b}");
        let blocked = self.obstacle_counts(mask);
        assert_eq!(
            trace.line_of_sight(a, b),
            !line.iter().any(|voxel| blocked.contains_key(voxel))
        );
        let hit = trace.raycast(a, b - a, f32::INFINITY);
        if let Some(hit) = hit {
            assert!(
                blocked.contains_key(&hit.voxel) && hit.distance >= 0.0 && hit.point.is_finite()
            );
        }
        if let Some((from, to)) = self.world.locate(a).zip(self.world.locate(b)) {
            let is_clear = trace.sight_between(from, to);
            assert_eq!(is_clear, trace.sight_between(to, from));
            assert!(is_clear || blocked.keys().any(|&voxel| voxel != from && voxel != to));
        }
        if !(a.is_finite() && b.is_finite()) {
            return assert!(line.is_empty());
        }
        if !is_as_given {
            return;
        }
        assert!(
            [a, b]
                .into_iter()
                .filter_map(|end| self.world.locate(end))
                .all(|end| set.contains(&end)),
            "{a} to {b}"
        );
        if a.abs().max(b.abs()).max_element() > 1e6 || self.wraps.any() {
            return;
        }
        // The share of the way at which the line is in a voxel that is `margin` larger.
        let stay = |layout: Layout, voxel: WorldVoxelIndex, margin: f64| {
            let (start, step) = (a.as_dvec3(), b.as_dvec3() - a.as_dvec3());
            layout.slabs(voxel.index()).into_iter().try_fold(
                (0f64, 1f64),
                |(enter, leave), (n, low, high)| {
                    let [t, u] = [low - margin, high + margin]
                        .map(|plane| (plane - start.dot(n)) / step.dot(n));
                    Some((enter.max(t.min(u)), leave.min(t.max(u))))
                        .filter(|(enter, leave)| enter <= leave)
                },
            )
        };
        for (voxel, layout) in self.all_voxels() {
            let margin = if set.contains(&voxel) { FUZZ } else { -FUZZ };
            assert_eq!(
                stay(layout, voxel, margin).is_some(),
                set.contains(&voxel),
                "{voxel} from {a} to {b}"
            );
        }
        let stays: Vec<_> = line
            .iter()
            .filter_map(|&voxel| stay(self.grid_of(voxel)?.layout, voxel, -FUZZ))
            .collect();
        assert!(stays.is_sorted(), "{a} to {b} is out of order");

        // A ray hits no later than the first blocked voxel that the line is well inside, and where it says.
        let is_blocked = |(voxel, _): &(WorldVoxelIndex, Layout)| blocked.contains_key(voxel);
        let entries = self
            .all_voxels()
            .filter(is_blocked)
            .filter_map(|(voxel, layout)| stay(layout, voxel, -FUZZ));
        let (latest, length) =
            (entries.map(|(enter, _)| enter).reduce(f64::min), a.as_dvec3().distance(b.as_dvec3()));
        if let Some(share) = latest.filter(|_| a != b && a.abs().max_element() < 100.0) {
            let hit = hit.unwrap_or_else(|| panic!("{a} toward {b} hits nothing"));
            assert!(f64::from(hit.distance) <= share * length + FUZZ, "{a} toward {b}");
            assert!(
                self.grid_of(hit.voxel)
                    .unwrap()
                    .layout
                    .depth(hit.voxel.index(), hit.point.as_dvec3())
                    > -FUZZ
            );
            let unit = (b.as_dvec3() - a.as_dvec3()) / length;
            assert!(
                hit.point.as_dvec3().distance(a.as_dvec3() + unit * f64::from(hit.distance)) < FUZZ,
                "{a} toward {b}"
            );
        }
    }
}
