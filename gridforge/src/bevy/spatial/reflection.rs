//! What scenes need of the generic types, which a derive could give only if `W` were reflected too.
//!
//! Type paths end up in users' files. So every reflected type spells its own out, and none may change.

use std::any::{TypeId, type_name};

use bevy_app::App;
use bevy_ecs::reflect::AppTypeRegistry;
use bevy_reflect::serde::{
    DeserializeWithRegistry, ReflectDeserializeWithRegistry, ReflectSerializeWithRegistry,
    SerializeWithRegistry,
};
use bevy_reflect::utility::GenericTypePathCell;
use bevy_reflect::{TypePath, TypeRegistry};
use serde::{Deserialize, Deserializer, Serializer, de, ser};
use serde_bytes::ByteBuf;

use super::{Spatial, SpatialBody, SpatialId, SpatialWorld};
use crate::{SnapshotSchema, VoxelWorld};

pub(super) fn register<W: 'static>(app: &mut App, schema: SnapshotSchema) {
    app.register_type::<Spatial<W>>().register_type::<SpatialId>().register_type::<SpatialBody>();
    app.register_type::<SpatialWorld<W>>()
        .register_type_data::<SpatialWorld<W>, ReflectSerializeWithRegistry>()
        .register_type_data::<SpatialWorld<W>, ReflectDeserializeWithRegistry>();
    if let Some(world) =
        app.world().resource::<AppTypeRegistry>().write().get_mut(TypeId::of::<SpatialWorld<W>>())
    {
        world.insert(schema);
    }
}

fn schema_of<W: 'static>(registry: &TypeRegistry) -> SnapshotSchema {
    registry.get_type_data(TypeId::of::<SpatialWorld<W>>()).cloned().unwrap_or_default()
}

/// In a scene it is the bytes of a snapshot.
impl<W> SerializeWithRegistry for SpatialWorld<W> {
    fn serialize<S: Serializer>(&self, to: S, registry: &TypeRegistry) -> Result<S::Ok, S::Error> {
        let mut bytes = Vec::new();
        self.save(&schema_of::<W>(registry), &mut bytes).map_err(ser::Error::custom)?;
        to.serialize_bytes(&bytes)
    }
}

impl<'de, W> DeserializeWithRegistry<'de> for SpatialWorld<W> {
    fn deserialize<D: Deserializer<'de>>(
        from: D,
        registry: &TypeRegistry,
    ) -> Result<Self, D::Error> {
        let bytes = ByteBuf::deserialize(from)?;
        let mut resource = Self::default();
        *resource =
            VoxelWorld::load(&schema_of::<W>(registry), &bytes[..]).map_err(de::Error::custom)?;
        Ok(resource)
    }
}

/// A further world's is that of the first, with its own name in angle brackets.
fn with_world<W: 'static>(cell: &'static GenericTypePathCell, path: &str) -> &'static str {
    let is_first = TypeId::of::<W>() == TypeId::of::<()>();
    cell.get_or_insert::<W, _>(|| {
        if is_first { path.into() } else { format!("{path}<{}>", type_name::<W>()) }
    })
}

macro_rules! type_paths {
    ($($name:ident in $module:literal),+) => {$(
        impl<W> TypePath for $name<W> {
            fn type_path() -> &'static str {
                static CELL: GenericTypePathCell = GenericTypePathCell::new();
                with_world::<W>(&CELL, concat!($module, "::", stringify!($name)))
            }

            fn short_type_path() -> &'static str {
                static CELL: GenericTypePathCell = GenericTypePathCell::new();
                with_world::<W>(&CELL, stringify!($name))
            }

            fn type_ident() -> Option<&'static str> {
                Some(stringify!($name))
            }

            fn crate_name() -> Option<&'static str> {
                Some("gridforge")
            }

            fn module_path() -> Option<&'static str> {
                Some($module)
            }
        }
    )+};
}

type_paths!(Spatial in "gridforge::bevy::spatial::components", SpatialWorld in "gridforge::bevy::spatial::world");
