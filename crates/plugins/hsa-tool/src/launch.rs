use std::sync::Arc;

use crate::code::Kernel;
use crate::packet::Extent;

/// One dispatch of a kernel.
#[derive(Clone)]
pub struct Launch {
    /// Its number among all dispatches of the process, from 1.
    pub id: u64,
    pub queue: u64,
    pub kernel: Arc<Kernel>,
    pub extent: Extent,
}
