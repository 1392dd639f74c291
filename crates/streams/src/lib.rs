//! Named event streams, subscribers and scopes, after SYCL's XPTI: the host side of a profile.
//!
//! A producer opens a [`Stream`] in a [`Registry`] and publishes scopes and point events on it. A
//! [`Subscriber`] hears them on the producer's own thread, so their order within a thread is kept.
//!
//! The crate runs inside other people's programs. An event that nobody hears costs one load and a branch,
//! delivery takes no lock, and a subscriber that panics is muted while the program goes on.
//!
//! ```
//! use std::sync::mpsc;
//! use wavetap_streams::{Kind, Kinds, Registry, Span, Version};
//!
//! let registry = Registry::new();
//! let stream = registry.stream("solver", Version::new(1, 0));
//! let (sender, heard) = mpsc::channel();
//! stream.listen(Kinds::ALL, move |event| sender.send(event.kind).unwrap());
//!
//! {
//!     let _step = stream.scope(Span::Task, "step").here().metadata("cells", || 4096_u64).begin();
//!     stream.event(Kind::Signal, "converged").emit();
//! }
//! assert_eq!(Vec::from_iter(heard.try_iter()), [Kind::TaskBegin, Kind::Signal, Kind::TaskEnd]);
//! ```
#![deny(unsafe_code)]

mod bridge;
mod chain;
pub mod detail;
mod event;
mod identity;
mod kind;
pub mod log;
mod registry;
mod runtime;
mod scope;
mod stream;
mod subscriber;

pub use bridge::TracingBridge;
pub use detail::Detail;
pub use event::{Event, Handle, Metadata, Value};
pub use identity::{Caller, EventId, Location};
pub use kind::{Kind, Kinds, Phase, Span};
pub use registry::Registry;
pub use runtime::RuntimeStreams;
pub use scope::{Draft, Scope};
pub use stream::{Stream, StreamInfo, Version};
pub use subscriber::{Subscriber, Subscription};
