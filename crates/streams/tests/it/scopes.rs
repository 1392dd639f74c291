use std::panic::{self, AssertUnwindSafe};

use wavetap_streams::{Caller, Kind, Kinds, Span, Stream};

use crate::{Ear, open};

#[test]
fn a_scope_begins_when_asked_and_ends_when_dropped() {
    let (_registry, stream) = open();
    let ear = Ear::on(&stream, Kinds::ALL);
    drop(stream.scope(Span::Wait, "never begun"));
    let draft = stream.scope(Span::Task, "work");
    assert_eq!(ear.all(|heard| heard.kind), []);
    let scope = draft.begin();
    assert_eq!(ear.all(|heard| heard.kind), [Kind::TaskBegin]);
    let id = scope.id().unwrap();
    drop(scope);
    assert_eq!(ear.all(|heard| (heard.kind, heard.id, heard.instance))[1..], [(Kind::TaskEnd, id, 1)]);
}

#[test]
fn the_end_reaches_a_listener_for_ends_only_and_is_sent_while_unwinding() {
    let (_registry, stream) = open();
    let ear = Ear::on(&stream, Kind::TaskEnd);
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| {
        let _scope = stream.scope(Span::Task, "doomed").begin();
        panic!("in the scope");
    }));
    assert!(outcome.is_err());
    assert_eq!(ear.all(|heard| (heard.kind, heard.instance)), [(Kind::TaskEnd, 1)]);
}

#[track_caller]
fn outer_call(stream: &Stream) {
    let _caller = Caller::enter();
    inner_call(stream);
    stream.event(Kind::Signal, "outer").emit();
}

#[track_caller]
fn inner_call(stream: &Stream) {
    let _caller = Caller::enter();
    stream.event(Kind::Signal, "inner").here().emit();
}

#[test]
fn identity_comes_from_the_outermost_caller() {
    let (_registry, stream) = open();
    let ear = Ear::on(&stream, Kinds::ALL);
    let line = line!();
    outer_call(&stream);
    inner_call(&stream);
    stream.event(Kind::Signal, "no caller").emit();

    let expected = [(Some(line + 1), 1), (Some(line + 1), 2), (Some(line + 2), 1), (None, 1)];
    assert_eq!(ear.all(|heard| (heard.line, heard.instance)), expected);
    let ids = ear.all(|heard| heard.id);
    assert!(ids[0] == ids[1] && ids[1] != ids[2]);
}

#[test]
fn without_a_location_identity_comes_from_name_and_address() {
    let (_registry, stream) = open();
    let ear = Ear::on(&stream, Kinds::ALL);
    for (name, address) in [("a", 1), ("a", 2), ("b", 1), ("a", 1), ("a\0", 1)] {
        stream.event(Kind::Signal, name).address(address).emit();
    }
    assert_eq!(ear.all(|heard| heard.instance), [1, 1, 1, 2, 1]);
}

#[test]
fn the_caller_may_give_the_instance_and_the_parent() {
    let (_registry, stream) = open();
    let ear = Ear::on(&stream, Kinds::ALL);
    let graph = stream.event(Kind::GraphCreate, "graph").emit();
    stream.event(Kind::NodeCreate, "node").parent(graph).emit();
    stream.event(Kind::QueueCreate, "queue").instance(41).emit();
    assert!(graph.is_some());
    assert_eq!(ear.all(|heard| (heard.parent, heard.instance)), [(None, 1), (graph, 1), (None, 41)]);
}

#[test]
fn metadata_is_built_only_for_a_listener() {
    let (_registry, stream) = open();
    Ear::on(&stream, Kind::Signal);
    let mut built = Vec::new();
    for kind in [Kind::Signal, Kind::Diagnostic] {
        let value = || {
            built.push(kind);
            true
        };
        stream.event(kind, "event").metadata("key", value).emit();
    }
    assert_eq!(built, [Kind::Signal]);
}

#[test]
fn an_open_scope_knows_its_instance_and_takes_metadata_for_its_end() {
    let (_registry, stream) = open();
    assert_eq!(stream.scope(Span::Task, "work").begin().instance(), None);
    let (sender, rows) = std::sync::mpsc::channel();
    stream.listen(Kinds::ALL, move |event| sender.send(event.metadata.get("rows").cloned()).unwrap());
    for instance in [1, 2] {
        let mut scope = stream.scope(Span::Task, "work").begin();
        assert_eq!(scope.instance(), Some(instance));
        scope.add_metadata("rows", || 10 * instance);
    }
    assert_eq!(Vec::from_iter(rows.try_iter()), [None, Some(10_u64.into()), None, Some(20_u64.into())]);
}

#[test]
fn a_runtime_gets_its_streams_and_one_graph() {
    let (registry, stream) = open();
    let ear = Ear::on(&stream, Kinds::ALL);
    let [streams, again] = [(); 2].map(|()| registry.runtime_streams("test", crate::V1));
    assert_eq!(ear.all(|heard| (heard.kind, heard.id)), [(Kind::GraphCreate, again.graph)]);
    let names = [streams.buffers, streams.images, streams.memory].map(|stream| stream.info().name.clone());
    assert_eq!(names, ["test.buffer", "test.image", "test.memory"]);
}
