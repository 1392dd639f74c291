use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;
use wavetap::core::{Cycle, Generation, GpuAddress, WavePlace};
use wavetap::decode::{self, Category, Header, LoadedCode, TraceWriter};
use wavetap_testkit::Case;
pub use wavetap_testkit::{Run, assert_says, run};

pub fn command(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_wavetap"));
    command.current_dir(folder).env_remove("COLUMNS");
    command
}

/// A folder to build a capture in, and to run the command in.
pub struct Folder {
    root: TempDir,
    /// What the corpus case needs beyond its files.
    flags: Vec<String>,
}

impl Folder {
    pub fn new() -> Self {
        Self { root: tempfile::tempdir().unwrap(), flags: Vec::new() }
    }

    /// The case's files in `capture`. Only what those cannot say is passed as flags.
    pub fn of(case: &Case) -> Self {
        let mut folder = Self::new();
        case.copy_to(&folder.path().join("capture"));
        for code in &case.code_objects {
            if let Some(address) = code.load_address {
                folder.flags.push(format!("--code-at={address:#x}=capture/{}", code.file));
            }
        }
        if !folder.flags.is_empty() {
            folder.flags.push(format!("--arch={}", case.arch));
        }
        folder
    }

    pub fn path(&self) -> &Path {
        self.root.path()
    }

    pub fn write(&self, name: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> &Self {
        let path = self.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
        self
    }

    /// Runs another program in it, unless that is missing and the test must be skipped.
    pub fn tool(&self, line: &str) -> Option<&Self> {
        let mut words = line.split(' ');
        let program = wavetap_testkit::program(words.next().unwrap())?;
        run(Command::new(program).args(words).current_dir(self.path())).ok();
        Some(self)
    }

    pub fn bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.path().join(name)).unwrap()
    }

    pub fn remove(&self, name: &str) -> &Self {
        fs::remove_file(self.path().join(name)).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path().join(name)).unwrap()
    }

    /// Runs `wavetap` with the words of `line`.
    pub fn run(&self, line: &str) -> Run {
        self.run_with(line.split(' '))
    }

    pub fn run_with(&self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Run {
        run(command(self.path()).args(arguments).args(&self.flags))
    }

    /// The dispatches of `wavetap stats ARGUMENTS --format json`.
    #[track_caller]
    pub fn dispatches(&self, arguments: &str) -> Vec<Value> {
        serde_json::from_value(
            self.run(&format!("stats {arguments} --format json")).json()["dispatches"].take(),
        )
        .unwrap()
    }
}

pub fn doubts(dispatch: &Value) -> Vec<&str> {
    kinds(&dispatch["verdict"]["doubts"])
}

pub fn notes(dispatch: &Value) -> Vec<&str> {
    kinds(&dispatch["verdict"]["notes"])
}

fn kinds(remarks: &Value) -> Vec<&str> {
    remarks.as_array().unwrap().iter().map(|remark| remark["kind"].as_str().unwrap()).collect()
}

pub const LFS_POINTER: &str = "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n";

/// A zstd frame that stores fewer than 128 KiB as they are.
pub fn zstd(bytes: &[u8]) -> Vec<u8> {
    let size = bytes.len() as u32;
    let last_raw_block = (size << 3 | 1).to_le_bytes();
    [&b"\x28\xb5\x2f\xfd\xa0"[..], &size.to_le_bytes(), &last_raw_block[..3], bytes].concat()
}

/// The fields of each line after the header. No field of ours has a line break.
pub fn csv_rows(csv: &str) -> Vec<Vec<String>> {
    let fields = |line: &str| {
        let mut quoted = false;
        let ends_field = |letter| {
            quoted ^= letter == '"';
            letter == ',' && !quoted
        };
        let unquote = |field: &str| match field.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
            Some(inner) => inner.replace("\"\"", "\""),
            None => field.to_owned(),
        };
        line.split(ends_field).map(unquote).collect()
    };
    csv.lines().skip(1).map(fields).collect()
}

/// Hits, latency, stall and idle by id, address and whether the row is a heading.
pub fn csv_numbers(csv: &str) -> BTreeMap<(u64, u64, bool), Vec<i64>> {
    let entry = |row: Vec<String>| {
        let key = (row[0].parse().unwrap(), row[1].parse().unwrap(), row[2].starts_with(';'));
        (key, row[3..7].iter().map(|number| number.parse().unwrap()).collect())
    };
    csv_rows(csv).into_iter().map(entry).collect()
}

pub const LOAD_ADDRESS: u64 = 0x7f00_0000_0000;
pub const TRACED_CU: u8 = 1;
pub const CODE_ID: u64 = 4;

/// A code object whose one kernel is `v_mov_b32`, `s_barrier`, `s_endpgm`, at [`ENTRY`].
pub fn code_object(target: &str, kernel: &str) -> Vec<u8> {
    code_object_of(target, kernel, &[V_MOV, S_BARRIER, S_ENDPGM])
}

pub const V_MOV: u32 = 0x7e00_0280;
pub const S_MOV: u32 = 0xbe80_0080;
pub const S_BARRIER: u32 = 0xbf8a_0000;
pub const S_ENDPGM: u32 = 0xbf81_0000;

/// A code object that looks like [`code_object`] from outside, but has no barrier.
pub fn other_code_object(kernel: &str) -> Vec<u8> {
    code_object_of("gfx942", kernel, &[V_MOV, S_MOV, S_ENDPGM])
}

pub fn code_object_of(target: &str, kernel: &str, words: &[u32]) -> Vec<u8> {
    let machine = target.parse::<wavetap::core::Target>().unwrap().elf_machine();
    let text: Vec<u8> = words.iter().copied().flat_map(u32::to_le_bytes).collect();
    let names = format!("\0.text\0.symtab\0.strtab\0{kernel}\0{kernel}.kd\0");
    let name_at = |name: &str| names.find(&format!("\0{name}\0")).unwrap() as u64 + 1;
    let pack = |fields: &[(u64, usize)]| -> Vec<u8> {
        fields.iter().flat_map(|&(value, size)| value.to_le_bytes().into_iter().take(size)).collect()
    };
    let symbol = |name, info| pack(&[(name, 4), (info, 2), (1, 2), (ENTRY, 8), (text.len() as u64, 8)]);
    let symbols =
        [vec![0; 24], symbol(name_at(kernel), 0x12), symbol(name_at(&format!("{kernel}.kd")), 0x11)].concat();

    let (mut body, mut sections) = (Vec::new(), vec![0; 64]);
    for (name, kind, flags, address, bytes) in [
        (".text", 1, 6, ENTRY, &text[..]),
        (".symtab", 2, 0, 0, &symbols),
        (".strtab", 3, 0, 0, names.as_bytes()),
    ] {
        let (offset, size) = (64 + body.len() as u64, bytes.len() as u64);
        sections.extend(pack(&[
            (name_at(name), 4),
            (kind, 4),
            (flags, 8),
            (address, 8),
            (offset, 8),
            (size, 8),
        ]));
        sections.extend(pack(&[(3, 4), (1, 4), (8, 8), (24, 8)]));
        body.extend(bytes);
        body.resize(body.len().next_multiple_of(8), 0);
    }
    let identity = b"\x7fELF\x02\x01\x01\x40\x03\0\0\0\0\0\0\0".to_vec();
    let table = 64 + body.len() as u64;
    let header = pack(&[(3, 2), (224, 2), (1, 4), (0, 8), (0, 8), (table, 8), (machine.into(), 4), (64, 2)]);
    [identity, header, pack(&[(0, 2), (0, 2), (64, 2), (4, 2), (3, 2)]), body, sections].concat()
}

pub const ENTRY: u64 = 0x1000;

/// A gfx9 trace that has loaded and launched [`code_object`].
pub fn launched(with_marker: bool) -> TraceWriter {
    let mut writer = TraceWriter::new(Header::new(Generation::Gfx9, TRACED_CU, None));
    if with_marker {
        writer
            .load_code(Cycle(0), LoadedCode { id: CODE_ID, address: GpuAddress(LOAD_ADDRESS), size: 0x2000 });
    }
    writer.dispatch(Cycle(40), GpuAddress(LOAD_ADDRESS + ENTRY), &decode::Dispatch::default());
    writer
}

/// Starts a wave on `cu`, which runs the whole kernel if that is the traced one.
pub fn run_wave(writer: &mut TraceWriter, start: i64, cu: u8) -> WavePlace {
    let (start, place) = (Cycle(start), WavePlace { cu, simd: 0, slot: 0 });
    writer.wave_start(start, place, 0);
    if cu == TRACED_CU {
        writer.issue(start + 20, place, Category::Valu);
        writer.barrier(start + 24, start + 124, place);
        writer.issue(start + 128, place, Category::Message);
    }
    place
}

/// A whole trace of `waves` waves on the traced CU, one after another.
pub fn trace(waves: i64) -> Vec<u8> {
    with_waves(launched(true), waves)
}

pub fn with_waves(mut writer: TraceWriter, waves: i64) -> Vec<u8> {
    for start in (0..waves).map(|wave| 100 + 200 * wave) {
        let place = run_wave(&mut writer, start, TRACED_CU);
        writer.wave_end(Cycle(start + 132), place);
    }
    writer.finish()
}

/// A clean rocprofv3 capture of the kernel `add`, with three waves.
pub fn small_capture() -> Folder {
    let folder = Folder::new();
    folder.write("capture/7_11_shader_engine_0_2.att", trace(3));
    folder.write("capture/7_gfx942_code_object_id_4.out", code_object("gfx942", "_Z3addPf"));
    folder
}
