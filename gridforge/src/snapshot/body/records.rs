//! The records of the body. They are the format: never change one, add a version instead.
//! They hold only primitives, so that no other type's serde layout can change it either.

use gridforge_core::internal::{Bits, Extent, GridState, ObstacleRecord, SavedObstacles, TileBits};
use gridforge_scan::internal::{IndexedOccupant, RegistrationState};
use serde::{Deserialize, Serialize};

use crate::{Aabb, Body, HexLayout, ObstacleMask};

/// What a snapshot is of.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(in crate::snapshot) enum Kind {
    World,
    Grid,
}

/// What only some worlds have. A new kind of state is a new variant, so that a world without it keeps
/// its bytes. The numbers are places in the list of occupants.
#[derive(Serialize, Deserialize)]
pub(super) enum Extra {
    Overrides(Vec<(u32, Override)>),
    Masks(Vec<(u32, u32)>),
    /// The minimum and maximum of each axis that wraps.
    Wrap([Option<[f32; 2]>; 3]),
    Radii(Vec<(u32, f32)>),
}

impl Extra {
    pub fn is_empty(&self) -> bool {
        match self {
            Self::Overrides(all) => all.is_empty(),
            Self::Masks(all) => all.is_empty(),
            Self::Radii(all) => all.is_empty(),
            Self::Wrap(axes) => *axes == [None; 3],
        }
    }
}

/// `T` is how a grid's obstacles are stored, and `M` a blocker's mask.
#[derive(Serialize, Deserialize)]
pub(super) struct World<T = Tiles, M = u32> {
    pub identity: u32,
    pub grids_added: u32,
    pub blockers_added: u64,
    pub tickets_issued: u32,
    pub slots: Vec<Option<Box<Grid<T>>>>,
    pub blockers: Vec<Blocker<M>>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Grid<T> {
    serial: u32,
    version: u64,
    shape: Shape,
    scan_cell_size: u32,
    voxel_capacity: Option<u32>,
    sparse_voxels: Option<Vec<[i32; 3]>>,
    obstacles: T,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Tiles(Vec<Tile>);

/// The voxels of a tile that hold one token with one mask.
#[derive(Serialize, Deserialize)]
struct Tile {
    number: u64,
    token: u64,
    /// The mask's bits, inverted so that the default takes one byte.
    passes: u32,
    /// A bit for each of the tile's eight words that has all its bits set, and one for each that has
    /// some. Only those follow.
    full: u8,
    partial: u8,
    words: Vec<[u8; 8]>,
}

impl From<ObstacleRecord> for Tile {
    fn from(ObstacleRecord { token, mask, voxels }: ObstacleRecord) -> Self {
        let mut tile = Self {
            number: voxels.tile,
            token,
            passes: !mask.bits(),
            full: 0,
            partial: 0,
            words: Vec::new(),
        };
        for (nth, word) in voxels.bits.0.into_iter().enumerate() {
            match word {
                0 => {}
                u64::MAX => tile.full |= 1 << nth,
                _ => {
                    tile.partial |= 1 << nth;
                    tile.words.push(word.to_le_bytes());
                }
            }
        }
        tile
    }
}

impl TryFrom<Tiles> for SavedObstacles {
    type Error = &'static str;

    fn try_from(Tiles(tiles): Tiles) -> Result<Self, Self::Error> {
        let restore = |Tile { number, token, passes, full, partial, words }| {
            if full & partial != 0 || words.len() != partial.count_ones() as usize {
                return Err("a tile of obstacles has the wrong number of words");
            }
            let mut words = words.into_iter().map(u64::from_le_bytes);
            let bits =
                Bits(std::array::from_fn(|nth| match (full >> nth & 1, partial >> nth & 1) {
                    (1, _) => u64::MAX,
                    (_, 1) => words.next().unwrap_or(0),
                    _ => 0,
                }));
            Ok(ObstacleRecord {
                token,
                mask: ObstacleMask::from_bits(!passes),
                voxels: TileBits { tile: number, bits },
            })
        };
        tiles.into_iter().map(restore).collect::<Result<_, _>>().map(Self::Tiles)
    }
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
pub(super) struct Blocker<M> {
    pub serial: u64,
    pub min: [f32; 3],
    pub max: [f32; 3],
    pub passes: M,
}

/// What the index holds of an occupant, where the occupant itself says otherwise.
#[derive(Clone, Copy, Serialize, Deserialize)]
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

impl From<GridState> for Grid<Tiles> {
    fn from(grid: GridState) -> Self {
        let SavedObstacles::Tiles(tiles) = grid.obstacles else {
            unreachable!("a live grid gives tiles")
        };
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
            obstacles: Tiles(tiles.into_iter().map(Tile::from).collect()),
        }
    }
}

impl<T: TryInto<SavedObstacles>> Grid<T> {
    pub fn into_state(self) -> Result<GridState, T::Error> {
        let (extent, hex_anchor) = match self.shape {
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
        Ok(GridState {
            extent,
            hex_anchor,
            serial: self.serial,
            version: self.version,
            obstacles: self.obstacles.try_into()?,
            sparse_voxels: self
                .sparse_voxels
                .map(|voxels| voxels.into_iter().map(Into::into).collect()),
            scan_cell_size: self.scan_cell_size,
            voxel_capacity: self.voxel_capacity,
        })
    }
}

impl From<IndexedOccupant> for Override {
    fn from(IndexedOccupant { id, position, group, .. }: IndexedOccupant) -> Self {
        Self { id: id.get(), position: position.into(), group }
    }
}

impl From<Override> for IndexedOccupant {
    fn from(Override { id, position, group }: Override) -> Self {
        Self { id: id.into(), position: position.into(), group, body: Body::POINT }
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
