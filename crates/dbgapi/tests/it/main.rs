//! The crate against the answers of AMD's debugger library, and against damaged files.

mod architectures;
mod cores;
mod damaged;
mod files;
mod instructions;
mod reference;
mod simulation;
mod waves;
