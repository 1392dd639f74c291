//! No command loses a file, or leaves an unfinished one.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;
use wavetap_testkit::{Run, read, run};

const TRACE: &str = "run/demo_1_shader_engine_0_1.att";
const CODE: &str = "run/demo_gfx942_code_object_id_1.out";
const EXPORTED: &str = "out/ui_output_agent_1_dispatch_1";
const FILE_WRITERS: [&str; 2] = ["view", "export --to perfetto"];

/// Holds the sample in `run`.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        wavetap_demo::write_capture(&folder.at("run")).unwrap();
        folder
    }

    /// The sample with the start of its trace only, which is quick to export.
    fn small() -> Self {
        let folder = Self::new();
        folder.write(TRACE, &read(folder.at(TRACE))[..8000]);
        folder
    }

    fn at(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.at(name).parent().unwrap()).unwrap();
        fs::write(self.at(name), contents).unwrap();
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_wavetap"));
        command.current_dir(&self.0).args(line.split(' '));
        command
    }

    fn run(&self, line: &str) -> Run {
        run(&mut self.command(line))
    }

    fn tree(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        tree(self.0.path())
    }

    #[track_caller]
    fn refuses(&self, line: &str, status: i32, reason: &str) {
        let before = self.tree();
        self.run(line).fails_with(status, &[reason]);
        assert!(self.tree() == before, "`{line}` changed files");
    }
}

fn tree(path: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let Ok(entries) = fs::read_dir(path) else { return [(path.to_owned(), read(path))].into() };
    entries.flat_map(|entry| tree(&entry.unwrap().path())).chain([(path.to_owned(), Vec::new())]).collect()
}

#[test]
fn no_input_is_replaced() {
    let folder = Folder::small();
    folder.write("packed", "hand-packed code");
    for writer in FILE_WRITERS {
        for output in [TRACE, CODE, "run/gemm.hip", "new/../run/gemm.hip", "packed"] {
            folder.refuses(&format!("{writer} run --code 9=packed -o {output}"), 1, "part of the input");
        }
    }
    fs::rename(folder.at("run/gemm.hip"), folder.at("moved.hip")).unwrap();
    folder.refuses("view run --source-map gemm.hip=moved.hip -o moved.hip", 1, "part of the input");
}

#[test]
fn no_trace_code_object_or_core_is_replaced_whatever_its_name() {
    let folder = Folder::small();
    let files: [(&str, &[u8]); _] = [
        ("trace.html", &read(folder.at(TRACE))),
        ("code.pftrace", &read(folder.at(CODE))),
        ("gzip", b"\x1f\x8b\x08\0"),
        ("zstd", b"\x28\xb5\x2f\xfd\x04\0"),
        ("empty.att", b""),
        ("pointer.ATT.gz", b"version https://git-lfs.github.com/spec/v1\n"),
        ("other/manifest.jsonl", b"{}"),
        ("decoded/code.json", b"{}"),
        ("decoded/se0_sm0_sl0_wv0.json", b"{}"),
    ];
    files.iter().for_each(|(name, contents)| folder.write(name, contents));
    for (writer, (name, _)) in
        FILE_WRITERS.iter().flat_map(|writer| files.iter().map(move |file| (writer, file)))
    {
        folder.refuses(&format!("{writer} run -o {name}"), 1, &format!("will not replace {name}"));
    }
    for (name, line) in [("t/code.parquet", "export run --to parquet -o t"), ("m/wavetap.1", "man-pages m")] {
        folder.write(name, read(folder.at(CODE)));
        folder.refuses(line, 1, "may be a trace, a code object or a core");
    }
}

#[cfg(unix)]
#[test]
fn a_link_is_no_way_round() {
    let folder = Folder::small();
    folder.write("other/se0.att", read(folder.at(TRACE)));
    std::os::unix::fs::symlink("other/se0.att", folder.at("report.html")).unwrap();
    fs::hard_link(folder.at(TRACE), folder.at("hard.html")).unwrap();
    folder.refuses("view run", 1, "will not replace report.html");
    folder.refuses("view run -o hard.html", 1, "will not replace hard.html");
}

#[test]
fn earlier_output_and_plain_text_are_replaced() {
    let folder = Folder::small();
    folder.write("old.txt", "earlier");
    folder.write("run/old.html", "earlier");
    for line in [
        "view run -o old.txt",
        "view run -o run/old.html",
        "view run -o run/page",
        "export run --to perfetto -o run/trace",
        "export run --to parquet -o run",
        "export run --to rocprof -o run",
    ] {
        assert_eq!([(); 2].map(|()| folder.run(line).status), [0; 2], "{line}");
    }
}

#[test]
fn an_export_leaves_rocprofv3s_own_directory_alone() {
    let folder = Folder::small();
    folder.write("run/ui_output_agent_1_dispatch_1/notes.txt", "mine");
    for name in ["stats_ui_output_agent_1_dispatch_1.csv", "ui_output_agent_1_dispatch_1/occupancy.json"] {
        folder.write(&format!("run/{name}"), "rocprofv3's");
        folder.refuses("export run --to rocprof -o run", 1, "wavetap did not write it");
        fs::remove_file(folder.at("run").join(name)).unwrap();
    }
}

#[test]
fn a_second_export_removes_only_what_the_first_left_as_it_was() {
    let folder = Folder::small();
    folder.run("export run --to rocprof -o out").ok();
    for input in ["out", "out/stats_ui_output_agent_1_dispatch_1.csv"] {
        folder.refuses(&format!("export {input} --to rocprof -o out"), 1, "part of the input");
    }

    let [notes, copy] = ["notes.txt", "source_0_gemm.hip"].map(|name| format!("{EXPORTED}/{name}"));
    folder.write(&notes, "mine");
    assert!(folder.at(&copy).exists());
    folder.write(&copy, "edited");
    folder.refuses("export run --to rocprof -o out", 1, "changed since");
    folder.run("export run --to rocprof -o out --no-source").ok();
    assert_eq!([notes, copy].map(|name| read(folder.at(&name))), [&b"mine"[..], b"edited"]);
    assert!(!folder.at(EXPORTED).join("snapshots.json").exists());
}

#[test]
fn the_demo_does_not_undo_changes_to_its_sample() {
    let folder = Folder::new();
    folder.run("demo -o run --format json").ok();
    folder.write(CODE, b"\x7fELF, compiled again");
    folder.refuses("demo -o run", 1, "changed since");
}

#[test]
fn a_dash_is_standard_output_and_never_a_folder() {
    let folder = Folder::small();
    for writer in FILE_WRITERS {
        let piped = folder.command(&format!("{writer} run -o -")).output().unwrap();
        folder.run(&format!("{writer} run -o file")).ok();
        assert!(piped.status.success() && piped.stdout == read(folder.at("file")), "{writer}");
        fs::remove_file(folder.at("file")).unwrap();
    }
    for line in ["export run --to rocprof -o -", "export run --to parquet -o -", "demo -o -", "man-pages -"] {
        folder.refuses(line, 2, "a folder cannot go to standard output");
    }
    assert!(!folder.at("-").exists());
}

#[cfg(unix)]
#[test]
fn a_signal_leaves_nothing_unfinished() {
    use std::os::unix::process::ExitStatusExt;

    let folder = Folder::new();
    for dispatch in 2..500 {
        fs::hard_link(folder.at(TRACE), folder.at(&format!("run/demo_1_shader_engine_0_{dispatch}.att")))
            .unwrap();
    }
    for (format, signal) in [("rocprof", 2), ("parquet", 15), ("perfetto", 2)] {
        fs::create_dir(folder.at(format)).unwrap();
        let entries = || fs::read_dir(folder.at(format)).unwrap().count();
        let output = if format == "perfetto" { "perfetto/trace" } else { format };
        let mut child = folder.command(&format!("export run --to {format} -o {output}")).spawn().unwrap();
        while entries() == 0 && child.try_wait().unwrap().is_none() {
            std::thread::sleep(std::time::Duration::from_millis(50));
        }
        run(Command::new("sh").args(["-c", &format!("kill -{signal} {}", child.id())])).ok();
        assert_eq!((child.wait().unwrap().signal(), entries()), (Some(signal), 0), "{format}");
    }
}
