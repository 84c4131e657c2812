//! Compiles the code in the READMEs and the manual as doctests.

macro_rules! pages {
    ($($(#[$only_with:meta])? $name:ident: $path:literal,)+) => {
        $($(#[$only_with])? #[doc = include_str!($path)] mod $name {})+
    };
}

pages! {
    readme: "../../README.md",
    crate_readme: "../README.md",
    concepts: "../../docs/concepts.md",
    occupants: "../../docs/occupants.md",
    bodies: "../../docs/bodies.md",
    partitions: "../../docs/partitions.md",
    terrain: "../../docs/terrain.md",
    coverage: "../../docs/coverage.md",
    sight_and_paths: "../../docs/sight-and-paths.md",
    walkers: "../../docs/walkers.md",
    #[cfg(feature = "serde")] crowds: "../../docs/crowds.md",
    two_dimensions: "../../docs/2d.md",
    wrapping: "../../docs/wrapping.md",
    determinism: "../../docs/determinism.md",
    #[cfg(feature = "serde")] saving: "../../docs/saving.md",
    #[cfg(feature = "bevy_0_20")] bevy: "../../docs/bevy.md",
}
