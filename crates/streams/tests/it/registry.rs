use std::sync::{Arc, Barrier, Mutex};
use std::thread;

use wavetap_streams::{Event, Kind, Kinds, Registry, Span, StreamInfo, Subscriber, Version};

use crate::{Ear, V1, open};

#[derive(Default)]
struct Diary(Mutex<Vec<String>>);

impl Diary {
    fn of(registry: &Registry) -> Arc<Self> {
        let diary = Arc::new(Self::default());
        registry.subscribe(Arc::clone(&diary));
        diary
    }

    fn lines(&self) -> Vec<String> {
        self.0.lock().unwrap().clone()
    }
}

impl Subscriber for Diary {
    fn stream_started(&self, stream: &StreamInfo) -> Kinds {
        self.0.lock().unwrap().push(format!("start {} #{} {}", stream.name, stream.id, stream.version));
        if stream.name == "dull" { Kinds::NONE } else { Kinds::ALL }
    }

    fn event(&self, event: &Event<'_>) {
        self.0.lock().unwrap().push(event.name.to_owned());
    }

    fn stream_finished(&self, stream: &StreamInfo) {
        self.0.lock().unwrap().push(format!("end {}", stream.name));
    }
}

#[test]
fn early_and_late_subscribers_hear_each_start_and_end_once() {
    let registry = Registry::new();
    let early = Diary::of(&registry);
    registry.stream("a", V1).finish();
    let b = registry.stream("b", Version::new(2, 3));
    registry.stream("b", V1);
    let late = Diary::of(&registry);
    drop(registry);
    b.finish();
    b.event(Kind::Signal, "after the end").emit();

    let expected = ["start a #0 1.0", "end a", "start b #1 2.3", "end b"];
    assert_eq!(early.lines(), expected);
    assert_eq!(late.lines(), expected);
}

#[test]
fn a_name_can_be_opened_again_after_its_end() {
    let registry = Registry::new();
    let diary = Diary::of(&registry);
    registry.stream("a", V1).finish();
    registry.stream("a", V1).event(Kind::Signal, "again").emit();
    assert_eq!(diary.lines(), ["start a #0 1.0", "end a", "start a #1 1.0", "again"]);
}

#[test]
fn listening_is_per_stream_and_kind() {
    let (registry, stream) = open();
    let dull = registry.stream("dull", V1);
    let ear = Ear::on(&stream, Kinds::from(Span::Wait) | Kind::Signal);
    assert!(stream.is_heard(Kind::WaitEnd) && !stream.is_heard(Span::Task));
    Diary::of(&registry);
    assert!(stream.is_heard(Span::Task) && !dull.is_heard(Kinds::ALL));

    stream.event(Kind::Diagnostic, "other kind").emit();
    dull.event(Kind::Signal, "other stream").emit();
    stream.event(Kind::Signal, "this").emit();
    assert_eq!(ear.all(|heard| heard.name.clone()), ["this"]);
}

#[test]
fn a_cancelled_subscription_leaves_the_stream_unheard() {
    let (_registry, stream) = open();
    let subscription = stream.listen(Kinds::ALL, |_| unreachable!());
    subscription.cancel();
    assert!(!stream.is_heard(Kinds::ALL));
}

#[test]
fn eight_threads_start_the_global_registry_once_and_lose_and_reorder_nothing() {
    const ROUNDS: u64 = 2000;
    let diary = thread::spawn(|| Diary::of(Registry::global())).join().unwrap();
    let barrier = Barrier::new(8);
    thread::scope(|threads| {
        for thread in 0..8 {
            let barrier = &barrier;
            threads.spawn(move || {
                barrier.wait();
                let stream = Registry::global().stream("raced", V1);
                for round in 0..ROUNDS {
                    drop(stream.scope(Span::Task, &format!("{thread} {round}")).begin());
                }
            });
        }
    });

    let lines = diary.lines();
    assert_eq!(lines[0], "start raced #0 1.0");
    assert_eq!(lines.len() as u64, 1 + 8 * 2 * ROUNDS);
    for thread in 0..8 {
        let heard =
            lines.iter().filter_map(|line| line.strip_prefix(&format!("{thread} "))?.parse::<u64>().ok());
        assert!(heard.eq((0..ROUNDS).flat_map(|round| [round, round])), "thread {thread}");
    }
}

#[test]
fn threads_never_share_an_instance_number() {
    let (_registry, stream) = open();
    let ear = Ear::on(&stream, Kind::Signal);
    thread::scope(|threads| {
        for _ in 0..8 {
            threads.spawn(|| (0..500).for_each(|_| _ = stream.event(Kind::Signal, "same").emit()));
        }
    });
    let mut instances = ear.all(|heard| heard.instance);
    instances.sort_unstable();
    assert!(instances.into_iter().eq(1..=4000));
}
