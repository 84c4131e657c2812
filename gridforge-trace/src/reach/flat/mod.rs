//! The engine for a flat map of boxes.
//!
//! It copies what is open into square pages of bits, as a search comes to them. So memory and time follow
//! what is reached, and after a change each page is checked only when it is next needed.
//!
//! | File | Job |
//! | --- | --- |
//! | [`layout`], [`page`], [`atlas`] | cutting the map into pages, reading one, and keeping them |
//! | [`moves`] | the steps worth taking from a voxel |
//! | [`parts`] | the connected parts of a page, which regions are made of |
//! | [`jump`] | paths, by jump-point search |
//! | [`flood`], [`sheet`] | fields and weighted paths, and what they leave |

mod atlas;
mod flood;
mod jump;
mod layout;
mod moves;
mod page;
mod parts;
mod sheet;

pub(super) use atlas::{Atlas, Flat};
pub(super) use jump::JumpTrail;
pub(super) use parts::Part;
pub(super) use sheet::Sheet;
