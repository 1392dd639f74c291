use std::fs;
use std::path::PathBuf;

use wavetap::core::Pc;
use wavetap::decode::{Category, Listing, Sink, WavePiece};
use wavetap::isa::Class;
use wavetap::store::{Capture, Options};

use crate::wavetap;

fn samples() -> Vec<PathBuf> {
    let cases = wavetap_testkit::cases("rgp");
    let files =
        cases.iter().flat_map(|case| fs::read_dir(&case.folder).unwrap()).map(|file| file.unwrap().path());
    files.filter(|file| file.extension().is_some_and(|extension| extension == "rgp")).collect()
}

#[derive(Default)]
struct Paths(Vec<Vec<(Category, Option<Pc>)>>);

impl Sink for Paths {
    fn wave(&mut self, piece: &WavePiece<'_>, listing: &Listing) {
        assert!(piece.end.is_some(), "the samples' waves are short");
        self.0.push(
            piece.instructions.iter().map(|it| (it.category, it.line.map(|line| listing.pc(line)))).collect(),
        );
    }
}

/// The samples have no branches, so each wave must run the whole shader once, in order.
#[test]
fn every_wave_follows_its_shader() {
    for file in samples() {
        let capture = Capture::open(std::slice::from_ref(&file), &Options::default()).unwrap();
        let [dispatch] = capture.dispatches.as_slice() else { panic!("{:?}", capture.problems) };
        let (program, decoded) = (dispatch.program(), dispatch.decode(|_| Paths::default()));
        assert!(decoded.verdict.is_clean(), "{:?}", decoded.verdict);
        assert_eq!(decoded.engines.len(), 6);

        let paths: Vec<_> = decoded.engines.iter().flat_map(|engine| &engine.sink.0).collect();
        assert!(!paths.is_empty(), "{}", file.display());
        for path in paths {
            let shader = program.function(path[0].1.unwrap()).unwrap();
            assert_eq!(shader.name, "_amdgpu_cs_main");
            let code = program.instructions(&shader);
            let traced = code.iter().take_while(|it| it.class != Class::EndProgram).filter_map(|it| {
                let category = match it.class {
                    Class::ScalarAlu => Category::Salu,
                    Class::VectorAlu => Category::Valu,
                    Class::ScalarMemory => Category::Smem,
                    Class::VectorMemory => Category::Vmem,
                    _ => return None,
                };
                Some((category, Some(it.pc)))
            });
            let work = path
                .iter()
                .filter(|(category, _)| !matches!(category, Category::Immediate | Category::Message));
            assert_eq!(work.copied().collect::<Vec<_>>(), traced.collect::<Vec<_>>(), "{}", file.display());
        }
    }
}

#[test]
fn every_command_that_reads_traces_opens_them() {
    let folder = tempfile::tempdir().unwrap();
    for file in samples() {
        let file = file.to_str().unwrap();
        assert!(wavetap(folder.path(), &["stats", file, "--strict"]).ok().contains("_amdgpu_cs_main"));
        assert!(wavetap(folder.path(), &["explain", file]).ok().contains("_amdgpu_cs_main"));
        wavetap(folder.path(), &["diff", file, file]).ok();
        wavetap(folder.path(), &["view", file]).ok();
        wavetap(folder.path(), &["tokens", file]).ok();
        wavetap(folder.path(), &["export", file, "--to", "perfetto", "-o", "trace"]).ok();
    }
}

#[test]
fn a_container_that_cannot_be_read_says_which_kind_it_is() {
    let container = |version: u32, level: u32| {
        let mut words = vec![u32::from_le_bytes(*b"B00P"), version, 6, 0, 20, 0, 0, 16 + 84, 0];
        words.extend([0; 20].into_iter().chain([level]));
        words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>()
    };
    let folder = tempfile::tempdir().unwrap();
    for (bytes, kind) in [
        (b"AMD_RDF \x03\0\0\0".to_vec(), "Radeon Data File"),
        (container(2, 12), "version 2.6"),
        (container(1, 5), "gfx9 or older"),
        (container(1, 12), "no thread trace"),
        (container(1, 12)[..30].to_vec(), "ends after 30 bytes"),
        (Vec::new(), "empty"),
    ] {
        fs::write(folder.path().join("frame.rgp"), bytes).unwrap();
        let run = wavetap(folder.path(), &["stats", "frame.rgp"]);
        assert_eq!(run.status, 1);
        assert!(run.stderr.contains("frame.rgp") && run.stderr.contains(kind), "{}", run.stderr);
    }
}

#[test]
fn a_cut_container_gives_the_engines_that_are_left_and_says_so() {
    let Some(file) = samples().pop() else { return };
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("cut.rgp"), &wavetap_testkit::read(file)[..25_000]).unwrap();
    let run = wavetap(folder.path(), &["stats", "cut.rgp", "--strict"]);
    assert_eq!(run.status, 3);
    assert!(format!("{}{}", run.stdout, run.stderr).contains("25000 bytes"), "{}{}", run.stdout, run.stderr);
}

#[test]
fn no_damaged_word_before_the_traces_causes_a_panic() {
    let Some(file) = samples().pop() else { return };
    let (bytes, folder) = (wavetap_testkit::read(file), tempfile::tempdir().unwrap());
    let damaged = [folder.path().join("damaged.rgp")];
    let opens = |offset: &usize| {
        let mut bytes = bytes.clone();
        bytes[*offset..][..4].fill(if offset.is_multiple_of(8) { 0xff } else { 0 });
        fs::write(&damaged[0], bytes).unwrap();
        Capture::open(&damaged, &Options::default()).is_ok()
    };
    assert!((0..3600).step_by(4).filter(opens).count() > 800);
}
