//! Names for reflection, which derived ones could give only if `W` had one too.

use std::any::type_name;

use bevy_reflect::TypePath;

use super::{Spatial, SpatialWorld};

macro_rules! named_by_the_compiler {
    ($($name:ident),+) => {$(
        impl<W> TypePath for $name<W> {
            fn type_path() -> &'static str {
                type_name::<Self>()
            }

            fn short_type_path() -> &'static str {
                let path = Self::type_path();
                path.find(stringify!($name)).map_or(path, |start| &path[start..])
            }
        }
    )+};
}

named_by_the_compiler!(Spatial, SpatialWorld);
