//! The host events that the plug-in publishes.

use wavetap_streams::{Handle, Kind, Registry, Scope, Span, Stream, Version, detail};

use crate::code::CodeObject;
use crate::launch::Launch;
use crate::runtime::Gpu;

pub struct Events(Stream);

impl Events {
    pub fn open() -> Self {
        Self(Registry::global().stream("hsa", Version::new(1, 0)))
    }

    pub fn finish(&self) {
        self.0.finish();
    }

    pub fn queue(&self, kind: Kind, id: u64, gpu: &Gpu) {
        let detail = || detail::Queue { id, device: gpu.product.clone() };
        self.0.event(kind, "queue").instance(id).detail(detail).emit();
    }

    pub fn code_object(&self, kind: Kind, code: &CodeObject) {
        let CodeObject { id, address, size, .. } = *code;
        let detail = || detail::CodeObject { id, address: Handle(address.0), size, uri: code.uri.clone() };
        self.0.event(kind, "code object").instance(id).detail(detail).emit();
    }

    pub fn dispatch(&self, launch: &Launch, traced: bool) {
        if !self.0.is_heard(Kind::Dispatch) {
            return;
        }
        let Launch { id, queue, extent, ref kernel, .. } = *launch;
        let detail =
            || detail::Dispatch { id, queue, grid: extent.grid, workgroup: extent.workgroup, traced };
        let event = self.0.event(Kind::Dispatch, kernel.name()).instance(id).detail(detail);
        // An identity is a hash of the name, and names run to kilobytes.
        if let Some(identity) = kernel.event.get() {
            event.id(*identity).emit();
        } else if let Some(identity) = event.emit() {
            kernel.event.get_or_init(|| identity);
        }
    }

    pub fn memory<'a>(&'a self, span: Span, function: &'a str, memory: &detail::Memory) -> Scope<'a> {
        self.0.scope(span, function).detail(|| memory.clone()).begin()
    }
}
