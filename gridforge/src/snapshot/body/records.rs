//! The records of the body. They are the format: never change one, add a version instead.
//! They hold only primitives, so that no other type's serde layout can change it either.

use gridforge_core::internal::{Extent, GridState};
use gridforge_scan::internal::{Indexed, RegistrationState};
use serde::{Deserialize, Serialize};

use crate::{Aabb, HexLayout};

#[derive(Serialize, Deserialize)]
pub(super) struct World {
    pub identity: u32,
    pub grids_added: u32,
    pub blockers_added: u64,
    pub tickets_issued: u32,
    pub slots: Vec<Option<Box<Grid>>>,
    pub blockers: Vec<Blocker>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Grid {
    serial: u32,
    version: u64,
    shape: Shape,
    scan_cell_size: u32,
    voxel_capacity: Option<u32>,
    sparse_voxels: Option<Vec<[i32; 3]>>,
    obstacles: Vec<([i32; 3], u64)>,
}

#[derive(Serialize, Deserialize)]
enum Shape {
    Boxes {
        min: [f32; 3],
        max: [f32; 3],
        voxel_size: [f32; 3],
    },
    Hexes {
        origin: [f32; 3],
        pointy: bool,
        radius: f32,
        layer_height: f32,
        cells: [u32; 3],
        anchor: [f32; 2],
    },
}

#[derive(Serialize, Deserialize)]
pub(super) struct Blocker {
    pub serial: u64,
    pub min: [f32; 3],
    pub max: [f32; 3],
}

/// What the index holds of an occupant, where the occupant itself says otherwise.
#[derive(Serialize, Deserialize)]
pub(super) struct Override {
    id: u64,
    position: [f32; 3],
    group: u8,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Registration {
    occupant: u32,
    is_home: bool,
    grid_slot: u32,
    index: [i32; 3],
    ticket_serial: u32,
}

impl From<GridState> for Grid {
    fn from(grid: GridState) -> Self {
        let shape = match grid.extent {
            Extent::Boxes { bounds, voxel_size } => Shape::Boxes {
                min: bounds.min.into(),
                max: bounds.max.into(),
                voxel_size: voxel_size.into(),
            },
            Extent::Hexes { origin, layout, cells } => Shape::Hexes {
                origin: origin.into(),
                pointy: layout.is_pointy(),
                radius: layout.radius(),
                layer_height: layout.layer_height(),
                cells,
                anchor: grid.hex_anchor.unwrap_or([origin.x, origin.z]),
            },
        };
        Self {
            serial: grid.serial,
            version: grid.version,
            shape,
            scan_cell_size: grid.scan_cell_size,
            voxel_capacity: grid.voxel_capacity,
            sparse_voxels: grid
                .sparse_voxels
                .map(|voxels| voxels.into_iter().map(Into::into).collect()),
            obstacles: grid
                .obstacles
                .into_iter()
                .map(|(index, token)| (index.into(), token))
                .collect(),
        }
    }
}

impl From<Grid> for GridState {
    fn from(record: Grid) -> Self {
        let (extent, hex_anchor) = match record.shape {
            Shape::Boxes { min, max, voxel_size } => {
                (Extent::Boxes { bounds: Aabb::new(min, max), voxel_size: voxel_size.into() }, None)
            }
            Shape::Hexes { origin, pointy, radius, layer_height, cells, anchor } => {
                let layout =
                    if pointy { HexLayout::pointy(radius) } else { HexLayout::flat(radius) };
                let layout = layout.with_layer_height(layer_height);
                (Extent::Hexes { origin: origin.into(), layout, cells }, Some(anchor))
            }
        };
        Self {
            extent,
            hex_anchor,
            serial: record.serial,
            version: record.version,
            obstacles: record
                .obstacles
                .into_iter()
                .map(|(index, token)| (index.into(), token))
                .collect(),
            sparse_voxels: record
                .sparse_voxels
                .map(|voxels| voxels.into_iter().map(Into::into).collect()),
            scan_cell_size: record.scan_cell_size,
            voxel_capacity: record.voxel_capacity,
        }
    }
}

impl From<Indexed> for Override {
    fn from(Indexed { id, position, group }: Indexed) -> Self {
        Self { id: id.get(), position: position.into(), group }
    }
}

impl From<Override> for Indexed {
    fn from(Override { id, position, group }: Override) -> Self {
        Self { id: id.into(), position: position.into(), group }
    }
}

impl From<RegistrationState> for Registration {
    fn from(state: RegistrationState) -> Self {
        let RegistrationState { occupant, is_home, grid_slot, index, ticket_serial } = state;
        Self { occupant, is_home, grid_slot, index: index.into(), ticket_serial }
    }
}

impl From<Registration> for RegistrationState {
    fn from(record: Registration) -> Self {
        let Registration { occupant, is_home, grid_slot, index, ticket_serial } = record;
        Self { occupant, is_home, grid_slot, index: index.into(), ticket_serial }
    }
}
