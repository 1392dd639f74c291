//! Subscribers that misbehave.

use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Mutex};

use wavetap_streams::{Event, Kind, Kinds, Registry, Span, StreamInfo, Subscriber};

use crate::{Ear, V1, open};

#[test]
fn a_subscriber_that_panics_is_muted_and_the_others_go_on() {
    let (_registry, stream) = open();
    let faulty = stream.listen(Kinds::ALL, |_| panic!("in a callback"));
    let ear = Ear::on(&stream, Kinds::ALL);
    drop(stream.scope(Span::Task, "work").begin());
    assert!(!faulty.is_active());
    assert_eq!(ear.all(|heard| heard.kind), [Kind::TaskBegin, Kind::TaskEnd]);
}

#[test]
fn a_panic_in_a_callback_while_unwinding_does_not_abort() {
    let (_registry, stream) = open();
    stream.listen(Kind::TaskEnd, |_| panic!("second"));
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| {
        let _scope = stream.scope(Span::Task, "doomed").begin();
        panic!("first");
    }));
    assert_eq!(outcome.unwrap_err().downcast_ref(), Some(&"first"));
}

#[test]
fn a_panic_at_a_streams_start_does_not_block_its_opening() {
    struct Faulty;
    impl Subscriber for Faulty {
        fn stream_started(&self, _: &StreamInfo) -> Kinds {
            panic!("at the start")
        }
        fn event(&self, _: &Event<'_>) {}
    }
    let registry = Registry::new();
    registry.subscribe(Faulty);
    registry.stream("test", V1);
    assert!(!registry.stream("test", V1).is_heard(Kinds::ALL));
}

#[test]
fn subscribers_that_echo_under_their_own_lock_neither_deadlock_nor_recurse() {
    let (_registry, stream) = open();
    let ear = Ear::on(&stream, Kinds::ALL);
    for name in ["a", "b"] {
        let (echo, lock) = (stream.clone(), Mutex::new(()));
        stream.listen(Kinds::ALL, move |event| {
            let _held = lock.lock().unwrap();
            echo.event(Kind::Signal, &format!("{}{name}", event.name)).emit();
        });
    }
    stream.event(Kind::Signal, "-").emit();
    assert_eq!(ear.all(|heard| heard.name.clone()), ["-", "-a", "-ab", "-b", "-ba"]);
}

#[test]
fn a_callback_may_open_subscribe_and_finish() {
    struct Meddler(Arc<Registry>);
    impl Subscriber for Meddler {
        fn stream_started(&self, stream: &StreamInfo) -> Kinds {
            self.0.stream(&stream.name, V1);
            Kinds::ALL
        }
        fn event(&self, _: &Event<'_>) {
            self.0.stream("another", V1).listen(Kinds::ALL, |_| {});
            self.0.finish();
        }
    }
    let registry = Arc::new(Registry::new());
    let subscription = registry.subscribe(Meddler(Arc::clone(&registry)));
    let stream = registry.stream("test", V1);
    stream.event(Kind::Signal, "go").emit();
    assert!(subscription.is_active() && !stream.is_heard(Kinds::ALL));
}
