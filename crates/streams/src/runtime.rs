//! The streams that a GPU runtime publishes on, set up in one call.

use std::sync::atomic::Ordering;

use crate::{EventId, Kind, Registry, Stream, Version};

/// The name of the event that announces a runtime's task graph.
const GRAPH: &str = "application_graph";

/// A runtime's four streams, and the graph that its tasks hang under.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RuntimeStreams {
    /// `NAME`: tasks, nodes, edges, waits and queues.
    pub tasks: Stream,
    /// `NAME.buffer`: buffers and their accessors.
    pub buffers: Stream,
    /// `NAME.image`: images and their accessors.
    pub images: Stream,
    /// `NAME.memory`: allocation and release.
    pub memory: Stream,
    /// The parent for nodes and edges. It is the same whether or not anyone listens.
    pub graph: EventId,
}

impl Registry {
    /// Opens a runtime's streams, and announces its graph on the first of them. Later calls give the same again.
    ///
    /// ```
    /// use wavetap_streams::{Kind, Registry, Version};
    ///
    /// let streams = Registry::global().runtime_streams("solver", Version::new(1, 0));
    /// streams.tasks.event(Kind::NodeCreate, "step").parent(streams.graph).emit();
    /// ```
    pub fn runtime_streams(&self, name: &str, version: Version) -> RuntimeStreams {
        let [tasks, buffers, images, memory] = ["", ".buffer", ".image", ".memory"]
            .map(|suffix| self.stream(&format!("{name}{suffix}"), version));
        let graph = EventId::of(&format!("{name}.{GRAPH}"), 0);
        if !tasks.0.has_graph.swap(true, Ordering::Relaxed) {
            tasks.event(Kind::GraphCreate, GRAPH).id(graph).emit();
        }
        RuntimeStreams { tasks, buffers, images, memory, graph }
    }
}
