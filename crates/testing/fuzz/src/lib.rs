//! What the fuzz targets share. Each passes unless it panics, hangs or takes too much memory.

pub mod commands;
pub mod folder;
pub mod mutators;
pub mod seeds;
pub mod terminal;
pub mod tokens;
