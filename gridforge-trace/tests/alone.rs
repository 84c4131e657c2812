//! The crate used without the facade: a door that opens.

use gridforge_core::{Aabb, GridConfiguration, GridWorld};
use gridforge_trace::{Blockers, GridTracer};

#[test]
fn a_blocker_hides_what_is_behind_it_until_it_is_lifted() {
    let (mut world, mut blockers) = (GridWorld::new(), Blockers::new());
    let door = blockers.add(&mut world, Aabb::new([3.0, 0.0, 0.0], [4.0, 2.0, 1.0])).unwrap();
    blockers.add_grid(&mut world, GridConfiguration::new([0.0; 3], [8.0; 3])).unwrap();
    let sees = |world: &GridWorld| GridTracer::new(world).line_of_sight([0.5; 3], [7.5, 0.5, 0.5]);
    assert!(!sees(&world));
    assert!(blockers.remove(&mut world, door) && sees(&world));
}
