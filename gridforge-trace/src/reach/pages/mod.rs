//! The graph that a search runs on, read from squares of bits.
//!
//! A *page* has a bit for each *cell* of a square in one layer, which is set where the walker can be. So
//! its size, the ground, seams and wrapped edges are dealt with once, as the page is read. The level steps
//! from a cell follow from the bits around it. A cell that has any other step is an *exit*.
//!
//! Pages are read as a search comes to them, so memory and time follow what it reaches.
//!
//! | File | Job |
//! | --- | --- |
//! | [`layout`], [`bitboard`], [`page`] | cutting a lattice into pages, and what one holds |
//! | [`read`], [`exits`] | filling one in |
//! | [`cache`] | keeping them up to date, and going from one to the next |
//! | [`handles`] | the voxel of a cell |
//! | [`directions`], [`steps`], [`ledges`] | the directions worth taking from a cell, and where they lead |
//! | [`components`] | the connected cells of a page, which regions are made of |

mod bitboard;
mod cache;
mod components;
mod directions;
mod exits;
mod handles;
mod layout;
mod ledges;
mod page;
mod read;
mod steps;

pub(super) use bitboard::Bitboard;
pub(super) use cache::{Cell, PageCache, Pages};
pub(super) use components::Component;
pub(super) use directions::{Direction, LEVEL_STEPS};
pub(super) use layout::{Layout, PAGE_WEIGHT, PageKey};
pub(super) use steps::{Edge, Way};
