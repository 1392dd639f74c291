use std::path::Path;
use std::process::{self, Command};
use std::{env, fs, thread};

use wavetap_streams::detail::*;
use wavetap_streams::log::{Entry, FileSink, ReadError, Reader, Record};
use wavetap_streams::{EventId, Handle, Kind, Span, Stream, Value};

use crate::open;

const HEADER: &str = r#"{"schema":1,"pid":7,"started_unix_ns":0}"#;

fn records(log: &[u8]) -> Vec<Record<'static>> {
    let event = |entry| if let Entry::Event(record) = entry { Some(record) } else { None };
    Reader::new(log).unwrap().map(Result::unwrap).filter_map(event).collect()
}

fn logged(publish: impl FnOnce(&Stream)) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let (registry, stream) = open();
    registry.subscribe(FileSink::create(folder.path().join("log")).unwrap());
    publish(&stream);
    drop(registry);
    fs::read(folder.path().join("log")).unwrap()
}

#[test]
fn every_detail_comes_back_as_it_was_sent() {
    let (handle, range) = (Handle(u64::MAX), vec![8, 4]);
    let sampler = Some(Sampler { addressing: 1, coordinates: 2, filtering: 3 });
    let sent: [(Kind, Detail); 11] = [
        (Kind::ReleaseEnd, Memory { address: handle, size: 9, ..Default::default() }.into()),
        (Kind::BufferConstruct, Buffer { handle, range: range.clone(), ..Default::default() }.into()),
        (Kind::BufferAssociate, Association { object: handle, memory: Handle(2) }.into()),
        (Kind::BufferAccessor, Accessor { access: Access::ReadWrite, ..Default::default() }.into()),
        (Kind::ImageConstruct, Image { range, sampler, ..Default::default() }.into()),
        (Kind::ImageAccessor, ImageAccessor { image: handle, sampled: true, ..Default::default() }.into()),
        (Kind::ImageAccessor, ImageAccessor { access: Access::Write, ..Default::default() }.into()),
        (Kind::EdgeCreate, Edge { source: EventId::foreign(1), target: EventId::foreign(2) }.into()),
        (Kind::QueueCreate, Queue { id: 3, device: "ядро \"0\"\n".into() }.into()),
        (Kind::Dispatch, Dispatch { grid: [64, 2, 1], traced: true, ..Default::default() }.into()),
        (Kind::CodeObjectLoad, CodeObject { id: 1, uri: "file:///a".into(), ..Default::default() }.into()),
    ];
    let log = logged(|stream| {
        for (kind, detail) in &sent {
            stream.event(*kind, "name").detail(|| detail.clone()).emit();
        }
    });
    let read = records(&log).into_iter().map(|record| (record.kind, record.detail.unwrap().into_owned()));
    assert_eq!(Vec::from_iter(read), sent);
    assert!(log.ends_with(b"}\n"), "a finished log has no padding");
}

#[test]
fn an_end_carries_the_location_the_metadata_and_a_later_detail() {
    let log = logged(|stream| {
        let draft = stream.scope(Span::Allocate, "malloc").here().metadata("ratio", || f64::NAN);
        draft.begin().set_detail(|| Memory { address: Handle(16), ..Default::default() });
    });
    let [begin, end] = records(&log).try_into().unwrap();
    assert!(begin.detail.is_none() && end.detail.is_some() && begin.time_ns <= end.time_ns);
    assert_eq!(end.location.unwrap().file, file!());
    assert_eq!(end.metadata.get("ratio"), Some(&Value::Text("NaN".into())));
}

#[test]
fn eight_threads_keep_their_order_in_the_file() {
    let log = logged(|stream| {
        thread::scope(|threads| {
            for _ in 0..8 {
                threads
                    .spawn(|| (0..1000).for_each(|n| _ = stream.event(Kind::Signal, "").instance(n).emit()));
            }
        });
    });
    let mut records = records(&log);
    records.sort_by_key(|record| record.thread);
    assert!(records.iter().map(|record| record.instance).eq((0..8).flat_map(|_| 0..1000)));
}

/// Runs one test again in a child, after a line of shell, and gives the log that the child wrote.
fn log_of_child(test: &str, setup: &str, child: impl FnOnce(&Path)) -> (process::ExitStatus, Vec<u8>) {
    if let Some(path) = env::var_os("CHILD_LOG") {
        child(path.as_ref());
        process::exit(0);
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("log");
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("{setup}; exec \"$0\" --exact {test}")]).arg(env::current_exe().unwrap());
    (shell.env("CHILD_LOG", &path).output().unwrap().status, fs::read(path).unwrap())
}

fn publish_5000(path: &Path) {
    let (registry, stream) = open();
    registry.subscribe(FileSink::create(path).unwrap());
    (0..5000).for_each(|_| _ = stream.event(Kind::Signal, "tick").emit());
    std::mem::forget(registry);
}

#[test]
#[cfg(unix)]
fn records_survive_an_abort() {
    let (status, log) = log_of_child("log::records_survive_an_abort", "ulimit -c 0", |path| {
        publish_5000(path);
        process::abort();
    });
    assert_eq!(status.code(), None);
    assert!(records(&log).iter().map(|record| record.instance).eq(1..=5000));
}

#[test]
#[cfg(unix)]
fn a_file_that_cannot_grow_ends_the_log_but_not_the_program() {
    let test = "log::a_file_that_cannot_grow_ends_the_log_but_not_the_program";
    let (status, log) = log_of_child(test, "trap '' XFSZ; ulimit -f 64", publish_5000);
    assert!(status.success());
    assert!((1..5000).contains(&records(&log).len()));
    assert_eq!(Reader::new(&log[..]).unwrap().last().unwrap().unwrap(), Entry::OutOfSpace);
}

#[test]
#[cfg(unix)]
fn a_forked_child_leaves_its_parents_log_alone() {
    let (status, log) = log_of_child("log::a_forked_child_leaves_its_parents_log_alone", ":", |path| {
        let (registry, stream) = open();
        registry.subscribe(FileSink::create(path).unwrap());
        stream.event(Kind::Signal, "parent").emit();
        // SAFETY: the child takes no lock that another thread could hold, and ends with `_exit`.
        unsafe {
            if libc::fork() == 0 {
                stream.event(Kind::Signal, "child").emit();
                libc::_exit(0);
            }
            libc::wait(std::ptr::null_mut());
        }
        std::mem::forget(registry);
    });
    assert!(status.success());
    assert_eq!(Vec::from_iter(records(&log).into_iter().map(|record| record.name)), ["parent"]);
}

#[test]
fn an_existing_file_is_left_alone() {
    let file = tempfile::NamedTempFile::new().unwrap();
    assert!(FileSink::create(file.path()).is_err());
}

#[test]
fn the_reader_goes_past_damage_and_keeps_what_it_does_not_know() {
    let event = r#"{"event":{"time_ns":1,"thread":1,"stream":"s","kind":"new","id":"0x1","instance":1,
        "name":"n","detail":{"type":"new","x":1},"later":0}}"#;
    let log = format!("\u{feff}{HEADER}\r\n{{\"event\":{{\"time_\r\n{}\r\n   ", event.replace('\n', ""));
    let entries: Vec<_> = Reader::new(log.as_bytes()).unwrap().collect();
    let [Err(ReadError::Malformed { line: 2, .. }), Ok(Entry::Event(record))] = &entries[..] else {
        panic!("{entries:?}")
    };
    assert_eq!((record.kind, record.detail.as_deref()), (Kind::Unknown, Some(&Detail::Unknown)));
}

#[test]
fn a_later_schema_and_an_empty_file_are_refused() {
    let later = HEADER.replace(":1,", ":2,");
    assert!(matches!(Reader::new(later.as_bytes()), Err(ReadError::Schema(2))));
    assert!(matches!(Reader::new(&b"  \n"[..]), Err(ReadError::Empty)));
}
