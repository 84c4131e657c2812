//! The crate used without the facade: walkers that close ranks.

use gridforge_core::{GridConfiguration, GridWorld};
use gridforge_scan::{Occupant, OccupantManager};

#[test]
fn walkers_meet_and_are_evicted_with_their_grid() {
    let mut world = GridWorld::new();
    let mut walkers = OccupantManager::new();
    let grid = world.add_grid(GridConfiguration::new([0.0; 3], [64.0, 0.0, 8.0])).unwrap();
    for id in 0..10 {
        walkers.register(&world, Occupant::new(id, [id as f32 * 4.0, 0.0, 1.0])).unwrap();
    }
    assert!(walkers.update_all(&world, |walker| walker.position.x /= 4.0).is_empty());
    let mut pairs = 0;
    walkers.pairs(&world, 1.0).for_each(|_, _| pairs += 1);
    assert_eq!((pairs, walkers.evict_grid(grid).len(), walkers.occupants().len()), (9, 10, 0));
}

/// A hit borrows the whole store, so a new field of that could take one of these traits away.
#[test]
fn hits_can_cross_threads_and_panics() {
    fn check<T: Send + Sync + std::panic::UnwindSafe + std::panic::RefUnwindSafe>() {}
    check::<gridforge_scan::Hit<Occupant>>();
    check::<gridforge_scan::Impact<Occupant>>();
}
