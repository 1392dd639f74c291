//! A SYCL program of our own on Intel's real runtime, on the CPU.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use tempfile::{TempDir, tempdir};
use wavetap::capture::{EVENTS_FILE, find_folders};
use wavetap::streams::detail::Access;
use wavetap::streams::log::{Entry, Reader, Record};
use wavetap::streams::{Detail, Kind, Phase};
use wavetap_simkit::{Outcome, run};

use crate::{assert_ends, source, stats, wavetap};

struct Recording {
    folder: TempDir,
    outcome: Outcome,
    events: Vec<Record<'static>>,
}

impl Recording {
    fn of(argument: &str, variables: &[(&str, &str)]) -> Option<Self> {
        let runtime = wavetap_testkit::tool("sycl")?.canonicalize().unwrap();
        let program = compiled(&wavetap_testkit::program("g++")?, &runtime);
        let folder = tempdir().unwrap();
        let mut command = wavetap(folder.path());
        command.env("LD_LIBRARY_PATH", runtime.join("lib"));
        command.env("OCL_ICD_FILENAMES", runtime.join("lib/libintelocl.so")).envs(variables.iter().copied());
        let outcome = run(command.args(["record", "--sycl", "-o", "out", "--"]).arg(program).arg(argument));
        assert!(outcome.stdout.starts_with("result 84\n"), "{outcome}");

        let [process] = &find_folders([folder.path()])[..] else { panic!("{outcome}") };
        let entries = Reader::new(BufReader::new(File::open(process.join(EVENTS_FILE)).unwrap())).unwrap();
        let event = |entry| if let Entry::Event(record) = entry { Some(record) } else { None };
        Some(Self { events: entries.map(Result::unwrap).filter_map(event).collect(), folder, outcome })
    }

    fn of_kind(&self, kind: Kind) -> impl Iterator<Item = &Record<'static>> {
        self.events.iter().filter(move |event| event.kind == kind)
    }

    /// The events of this kind from the line with this tag.
    fn at(&self, kind: Kind, tag: &str) -> Vec<&Record<'static>> {
        let line = line_of(tag);
        let is_there = |event: &&Record<'_>| {
            event
                .location
                .as_ref()
                .is_some_and(|place| place.file.ends_with("program.cpp") && place.line == line)
        };
        self.of_kind(kind).filter(is_there).collect()
    }

    #[track_caller]
    fn detail(&self, kind: Kind, tag: &str) -> &Detail {
        self.at(kind, tag).first().and_then(|event| event.detail.as_deref()).expect("an event with a detail")
    }

    fn details(&self, kind: Kind) -> Vec<&Detail> {
        self.of_kind(kind).filter_map(|event| event.detail.as_deref()).collect()
    }

    /// Every begin has one end, which comes later, and there is no other end.
    fn assert_paired(&self) {
        let mut open = HashMap::new();
        for event in &self.events {
            let key = |span| (&event.stream, span, event.id, event.instance, event.thread);
            match event.kind.phase() {
                Phase::Begin(span) => assert!(open.insert(key(span), event).is_none(), "twice: {event:?}"),
                Phase::End(span) => assert!(open.remove(&key(span)).is_some(), "no begin: {event:?}"),
                Phase::Point => {}
            }
        }
        assert!(open.is_empty(), "no end: {open:?}");
    }
}

fn compiled(compiler: &Path, runtime: &Path) -> &'static Path {
    static PROGRAM: OnceLock<PathBuf> = OnceLock::new();
    PROGRAM.get_or_init(|| {
        let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join("sycl-program");
        let mut command = Command::new(compiler);
        command.current_dir(runtime).args(["-std=c++17", "-w", "-pthread", "-Iinclude", "-Iinclude/sycl"]);
        command.arg(source("program.cpp")).args(["-Llib", "-lsycl", "-lOpenCL", "-Wl,-rpath-link,lib", "-o"]);
        run(command.arg(&program)).succeeded();
        program
    })
}

fn line_of(tag: &str) -> u32 {
    let mut lines = include_str!("program.cpp").lines().zip(1..);
    lines.find(|(line, _)| line.ends_with(&format!("// @{tag}"))).expect("the tag is in the program").1
}

#[test]
fn tasks_waits_and_allocations_arrive_paired_with_source_lines() {
    let Some(recording) = Recording::of("tour", &[]) else { return };
    assert_ends(&recording.outcome, 0, &["next, run: wavetap stats out"]);
    recording.assert_paired();
    let expected = [
        (Kind::TaskEnd, "submit", 2),
        (Kind::TaskEnd, "memset", 1),
        (Kind::WaitEnd, "wait", 1),
        (Kind::AllocateEnd, "malloc", 1),
        (Kind::ReleaseEnd, "free", 1),
    ];
    for (kind, tag, count) in expected {
        assert_eq!(recording.at(kind, tag).len(), count, "{kind:?} at {tag}");
    }

    let Detail::Memory(allocated) = recording.detail(Kind::AllocateEnd, "malloc") else { panic!() };
    let Detail::Memory(released) = recording.detail(Kind::ReleaseEnd, "free") else { panic!() };
    assert!(allocated.size == 4096 && allocated.address.0 != 0 && allocated.address == released.address);
    let is_the_buffers = |detail: &Detail| matches!(detail, Detail::Memory(memory) if memory.size == 1024);
    assert!(recording.details(Kind::AllocateEnd).into_iter().any(is_the_buffers));
}

#[test]
fn queues_buffers_images_and_graphs_have_their_details() {
    let Some(recording) = Recording::of("tour", &[]) else { return };
    let queues = recording.details(Kind::QueueCreate);
    assert!(matches!(queues[..], [Detail::Queue(queue)] if !queue.device.is_empty()));
    assert_eq!(recording.details(Kind::QueueDestroy), queues);

    let Detail::Buffer(buffer) = recording.detail(Kind::BufferConstruct, "buffer") else { panic!() };
    assert_eq!((buffer.element_size, &buffer.range[..]), (4, &[256][..]));
    assert!(
        matches!(recording.details(Kind::BufferDestroy)[..], [Detail::Buffer(gone)] if gone.handle == buffer.handle)
    );
    let association = recording.details(Kind::BufferAssociate)[0];
    assert!(matches!(association, Detail::Association(tie) if tie.object == buffer.handle));
    assert!(recording.details(Kind::BufferRelease).contains(&association));
    for (tag, access, on_host) in
        [("accessor", Access::ReadWrite, false), ("host_accessor", Access::Read, true)]
    {
        let Detail::Accessor(accessor) = recording.detail(Kind::BufferAccessor, tag) else { panic!() };
        assert_eq!((accessor.buffer, accessor.access, accessor.on_host), (buffer.handle, access, on_host));
    }

    for (made, used, sampled) in [("unsampled", "image_writer", false), ("sampled", "image_reader", true)] {
        let Detail::Image(image) = recording.detail(Kind::ImageConstruct, made) else { panic!() };
        let Detail::ImageAccessor(accessor) = recording.detail(Kind::ImageHostAccessor, used) else {
            panic!()
        };
        assert_eq!((&image.range[..], image.sampler.is_some()), (&[8, 4][..], sampled));
        assert_eq!((accessor.image, accessor.sampled, accessor.element_size), (image.handle, sampled, 16));
    }
    for (tag, access, sampled) in [("task_writer", Access::Write, false), ("task_reader", Access::Read, true)]
    {
        let Detail::ImageAccessor(accessor) = recording.detail(Kind::ImageAccessor, tag) else { panic!() };
        assert_eq!((accessor.access, accessor.sampled), (access, sampled));
    }
    assert_eq!(recording.details(Kind::ImageDestroy).len(), 2);

    let graph = recording.of_kind(Kind::GraphCreate).next().unwrap().id;
    let kernel = recording.at(Kind::NodeCreate, "submit")[0];
    let leads_to_kernel = |detail: &Detail| matches!(detail, Detail::Edge(edge) if edge.target == kernel.id);
    assert_eq!(kernel.parent, Some(graph));
    assert!(recording.details(Kind::EdgeCreate).into_iter().any(leads_to_kernel));
    assert_eq!(recording.at(Kind::Signal, "submit").len(), 2);
    assert!(recording.at(Kind::Diagnostic, "error")[0].name.contains("NULL pointer"));
}

#[test]
fn eight_threads_lose_nothing() {
    let Some(recording) = Recording::of("threads", &[]) else { return };
    assert_ends(&recording.outcome, 0, &[]);
    recording.assert_paired();
    let mut by_thread = HashMap::new();
    for event in recording.at(Kind::TaskEnd, "threaded") {
        *by_thread.entry(event.thread).or_insert(0) += 1;
    }
    assert_eq!(Vec::from_iter(by_thread.into_values()), [50; 8]);
}

#[test]
fn back_end_calls_come_when_the_tracing_layer_is_on() {
    let Some(recording) = Recording::of("tour", &[("UR_ENABLE_LAYERS", "UR_LAYER_TRACING")]) else { return };
    let launches =
        |kind| recording.of_kind(kind).filter(|event| event.name == "urEnqueueKernelLaunch").count();
    assert_eq!([Kind::CallBegin, Kind::CallEnd].map(launches), [2, 2]);
}

#[test]
fn events_survive_an_abort() {
    let Some(recording) = Recording::of("abort", &[]) else { return };
    assert_ends(&recording.outcome, 134, &["killed by SIGABRT"]);
    assert_eq!(recording.at(Kind::TaskEnd, "submit").len(), 2);
    assert_eq!(recording.events.last().unwrap().kind, Kind::BufferDestroy);
}

#[test]
fn stats_the_perfetto_export_and_the_viewer_show_the_events() {
    let Some(recording) = Recording::of("tour", &[]) else { return };
    let (folder, place) = (recording.folder.path(), format!("program.cpp:{}", line_of("submit")));
    let groups = stats(folder)["host"]["groups"].take();
    let is_the_kernel = |group: &&serde_json::Value| {
        group["kind"] == "task" && group["source"].as_str().is_some_and(|source| source.ends_with(&place))
    };
    assert_eq!(groups.as_array().unwrap().iter().find(is_the_kernel).unwrap()["count"], 2);
    assert!(run(wavetap(folder).args(["stats", "out"])).succeeded().stdout.contains(&place));

    run(wavetap(folder).args(["export", "--to", "perfetto", "-o", "host.pftrace", "out"])).succeeded();
    assert!(String::from_utf8_lossy(&fs::read(folder.join("host.pftrace")).unwrap()).contains(&place));
    let viewed = run(wavetap(folder).args(["view", "-o", "host.html", "out"])).succeeded();
    assert!(viewed.to_string().contains("host events"), "{viewed}");
}
