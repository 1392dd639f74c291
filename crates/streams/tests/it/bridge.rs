use std::fmt::Debug;
use std::sync::{Arc, Mutex};

use tracing::field::Field;
use tracing::span::{Attributes, Id, Record};
use wavetap_streams::{Kind, Span, TracingBridge};

use crate::open;

#[derive(Clone, Default)]
struct Transcript(Arc<Mutex<Vec<String>>>);

impl Transcript {
    fn note(&self, what: impl Into<String>) {
        self.0.lock().unwrap().push(what.into());
    }

    fn note_name(&self, what: &str) -> impl FnMut(&Field, &dyn Debug) {
        move |field, value| {
            if field.name() == "name" {
                self.note(format!("{what} {value:?}"));
            }
        }
    }
}

impl tracing::Subscriber for Transcript {
    fn enabled(&self, _: &tracing::Metadata<'_>) -> bool {
        true
    }
    fn new_span(&self, span: &Attributes<'_>) -> Id {
        span.record(&mut self.note_name("span"));
        Id::from_u64(1)
    }
    fn event(&self, event: &tracing::Event<'_>) {
        event.record(&mut self.note_name(event.metadata().level().as_str()));
    }
    fn enter(&self, _: &Id) {
        self.note("enter");
    }
    fn exit(&self, _: &Id) {
        self.note("exit");
    }
    fn record(&self, _: &Id, _: &Record<'_>) {}
    fn record_follows_from(&self, _: &Id, _: &Id) {}
}

#[test]
fn scopes_become_spans_and_points_become_events() {
    let (registry, stream) = open();
    registry.subscribe(TracingBridge::new());
    let transcript = Transcript::default();
    tracing::subscriber::with_default(transcript.clone(), || {
        let _scope = stream.scope(Span::Task, "work").begin();
        stream.event(Kind::Signal, "half way").emit();
        stream.event(Kind::Diagnostic, "trouble").emit();
    });
    let expected = [r#"span "work""#, "enter", r#"INFO "half way""#, r#"WARN "trouble""#, "exit"];
    assert_eq!(*transcript.0.lock().unwrap(), expected);
}
