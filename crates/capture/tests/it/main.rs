//! Writing a capture folder and reading it back.

use std::fs;
use std::path::Path;

use tempfile::TempDir;
use wavetap_capture::*;
use wavetap_core::GpuAddress;

fn gpu() -> Gpu {
    Gpu::new(1, "gfx90a".parse().unwrap())
}

fn recorder() -> (TempDir, Recorder) {
    let output = tempfile::tempdir().unwrap();
    let recorder = Recorder::create(&Request::new(output.path().join("new/folder")), Tool::Hsa).unwrap();
    (output, recorder)
}

/// A manifest with these lines after its header.
fn parse_with(lines: &str) -> Manifest {
    let (_output, recorder) = recorder();
    let header = fs::read_to_string(recorder.folder().join(MANIFEST_FILE)).unwrap();
    Manifest::parse((header + lines).as_bytes(), Path::new("manifest")).unwrap()
}

#[test]
fn files_have_rocprofv3s_names_and_are_listed_while_the_recorder_lives() {
    let (_output, recorder) = recorder();
    recorder.add_gpu(&gpu()).unwrap();
    recorder.save_code_object(CodeObject::new(2, &gpu(), GpuAddress(0x7f00), 64), b"ELF").unwrap();
    let [done, in_flight] = [5, 6].map(|id| Dispatch::new(id, &gpu(), "saxpy"));
    recorder.begin_dispatch(&done).unwrap();
    recorder.begin_dispatch(&in_flight).unwrap();
    recorder.finish_dispatch(done, [(3, EngineStatus::BufferFull, &b"tokens"[..])]).unwrap();

    let manifest = Manifest::read(recorder.folder()).unwrap();
    let (pid, engine) = (std::process::id(), &manifest.dispatches[0].engines[0]);
    assert_eq!(manifest.gpus, [gpu()]);
    assert_eq!(manifest.code_objects[0].file, format!("{pid}_gfx90a_code_object_id_2.out"));
    assert_eq!(engine.file, Some(format!("{pid}_1_shader_engine_3_5.att")));
    assert_eq!(engine.status, EngineStatus::BufferFull);
    assert_eq!(fs::read(recorder.folder().join(engine.file.as_ref().unwrap())).unwrap(), b"tokens");
    assert_eq!(manifest.dispatches[1..], [in_flight]);
}

#[test]
fn a_process_id_that_comes_again_gets_a_new_folder() {
    let output = tempfile::tempdir().unwrap();
    let recorders = [(); 3].map(|()| Recorder::create(&Request::new(output.path()), Tool::Hsa).unwrap());
    assert_eq!(find_folders([output.path()]), recorders.each_ref().map(Recorder::folder));
    let [first, second, _] = recorders.map(|recorder| Manifest::read(recorder.folder()).unwrap().process.run);
    assert_ne!(first, second);
}

#[test]
fn a_trace_that_cannot_be_written_does_not_stop_the_others() {
    let (_output, recorder) = recorder();
    fs::create_dir(recorder.folder().join(format!("{}_1_shader_engine_0_1.att", std::process::id())))
        .unwrap();
    let traces = [0, 1].map(|engine| (engine, EngineStatus::Complete, &b"tokens"[..]));
    assert!(recorder.finish_dispatch(Dispatch::new(1, &gpu(), "saxpy"), traces).is_err());

    let dispatch = Manifest::read(recorder.folder()).unwrap().dispatches.remove(0);
    let statuses: Vec<_> = dispatch.engines.iter().map(|engine| engine.status).collect();
    assert_eq!(statuses, [EngineStatus::NotSaved, EngineStatus::Complete]);
    assert!(dispatch.failure.unwrap().starts_with("cannot write "));
}

#[test]
fn a_cut_line_is_named_and_later_entries_are_ignored() {
    let manifest =
        parse_with("{\"entry\":\"later\"}\r\n{\"entry\":\"problem\",\"message\":\"m\"}\r\n{\"entry\":\"gp");
    assert_eq!(manifest.problems, ["m"]);
    assert_eq!(manifest.damage, ["line 4: EOF while parsing a string at column 12"]);
}

#[test]
fn a_file_name_cannot_lead_out_of_the_folder() {
    for name in ["../a.att", "/a.att", "..", r"..\\a.att"] {
        let engine = format!(r#"{{"index":0,"status":"complete","bytes":1,"file":"{name}"}}"#);
        let manifest = parse_with(&format!(
            r#"{{"entry":"dispatch","id":1,"gpu":0,"kernel":"k","engines":[{engine}]}}"#
        ));
        assert!(manifest.dispatches.is_empty() && manifest.damage[0].contains("expected the name of a file"));
    }
}

#[test]
fn a_later_schema_is_refused_by_number() {
    let error = Manifest::parse(br#"{"schema":2}"#, Path::new("m")).unwrap_err();
    assert_eq!(error.to_string(), "m: expected a capture of schema 1, found schema 2");
    assert!(matches!(Manifest::parse(b"", Path::new("m")), Err(Error::NotAManifest { .. })));
}

#[test]
#[cfg(unix)]
fn a_loop_of_links_is_walked_once() {
    let (output, recorder) = recorder();
    std::os::unix::fs::symlink(output.path(), recorder.folder().join("loop")).unwrap();
    assert_eq!(find_folders([output.path(), output.path()]), [recorder.folder()]);
}
