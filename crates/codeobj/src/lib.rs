//! AMD GPU code objects: code, kernels, metadata, and source lines with inline frames.
//!
//! Opening an object reads only its section table. Symbols, metadata and DWARF are each parsed on first use,
//! and damage in one of them spares the others. Every address is an ELF address, as in a disassembly.
//!
//! Besides what ROCm's compilers link, it opens relocatable PAL objects and hand-packed objects that have
//! nothing but a section table. A [`Container`] finds the objects in offload bundles and host programs.
//!
//! ```no_run
//! let object = wavetap_codeobj::CodeObject::open("gemm.hsaco", None)?;
//! for kernel in object.kernels() {
//!     let vgprs = object.kernel_metadata(&kernel.name).map(|metadata| metadata.vgprs);
//!     println!("{} uses {vgprs:?} VGPRs, from {:?}", kernel.demangled(), object.frames(kernel.address));
//! }
//! # Ok::<(), wavetap_codeobj::OpenError>(())
//! ```
#![forbid(unsafe_code)]

mod bundle;
mod code_object;
mod container;
mod elf;
mod error;
mod functions;
mod lines;
mod metadata;

pub use code_object::{CodeObject, CodeSection};
pub use container::Container;
pub use error::{Damage, Error, OpenError};
pub use functions::Function;
pub use lines::Frame;
pub use metadata::{Argument, KernelMetadata};
pub use wavetap_demangle::{demangle, short_name};
