//! The test suites that need more than cargo. Each owns the tests in modules named `suite_NAME`.

mod abi;
mod advice;
mod browser;
mod exports;
mod install;
mod llvm;
mod python;
pub mod runtime;
mod sycl;
mod triton;

use anyhow::Result;

pub struct Suite {
    pub name: &'static str,
    /// Sets up what the suite needs. A failure skips the suite, except in CI.
    pub prepare: fn() -> Result<()>,
}

pub const SUITES: &[Suite] = &[
    Suite { name: "llvm", prepare: llvm::prepare },
    Suite { name: "abi", prepare: abi::prepare },
    Suite { name: "advice", prepare: advice::prepare },
    Suite { name: "exports", prepare: exports::prepare },
    Suite { name: "browser", prepare: browser::prepare },
    Suite { name: "sycl", prepare: sycl::prepare },
    Suite { name: "runtime", prepare: runtime::prepare },
    Suite { name: "triton", prepare: triton::prepare },
    Suite { name: "install", prepare: install::prepare },
    Suite { name: "python", prepare: python::prepare },
];
