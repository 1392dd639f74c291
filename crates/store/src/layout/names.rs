//! What a file's name says. Prefixes may hold digits, `_` and `-`, so names are read from the right.

use std::path::Path;
use std::str::FromStr;

use wavetap_unpack::{Archive, plain_name};

/// What a file is, going by its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Trace,
    Container,
    Code,
    /// It may be a host program with GPU code in it.
    Program,
    DecodedIndex,
    DecodedCode,
    Totals,
    PcSamples,
    /// Any other CSV file.
    Table,
    Archive,
    Sidecar,
    Unknown,
}

impl Kind {
    pub fn of(path: &Path) -> Self {
        let name = of(path).to_ascii_lowercase();
        match name.rsplit_once('.') {
            _ if Archive::has_name(path) => Self::Archive,
            Some((_, "att")) => Self::Trace,
            Some((_, "rgp")) => Self::Container,
            Some((_, "out" | "co" | "hsaco" | "elf" | "hipfb")) => Self::Code,
            Some(("filenames", "json")) => Self::DecodedIndex,
            Some(("code", "json")) => Self::DecodedCode,
            Some((stem, "csv")) if stem.starts_with("stats_") => Self::Totals,
            Some((stem, "csv")) if stem.contains("pc_sampling") => Self::PcSamples,
            Some((_, "csv")) => Self::Table,
            Some((_, "json" | "jsonl" | "txt" | "db" | "log" | "html" | "md" | "s")) => Self::Sidecar,
            Some((_, "so" | "o" | "bin" | "exe")) => Self::Program,
            Some(_) if name.contains(".so.") => Self::Program,
            None if name != "core" => Self::Program,
            _ => Self::Unknown,
        }
    }
}

/// Whether a file is named as code objects are.
pub(crate) fn has_name_of_code(path: &Path) -> bool {
    Kind::of(path) == Kind::Code
}

/// A file's own name, without any `.gz` or `.zst`.
pub(super) fn of(path: &Path) -> String {
    plain_name(path).file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// What the names of one dispatch's traces have in common.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Series {
    /// `<prefix>_<agent>_shader_engine_<engine>_<dispatch>.att`
    Rocprofv3 { prefix: String, dispatch: u64, agent: u64 },
    /// `<kernel>_v<version>_se<engine>.att`
    Rocprofv2 { kernel: String, version: u64 },
    /// `<prefix>se<engine>.att`
    Engines { prefix: String },
    /// Any other name stands alone.
    Single { name: String },
}

/// The series and shader engine of a trace.
pub(super) fn trace(name: &str) -> (Series, u32) {
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    rocprofv3_trace(stem).or_else(|| engine_trace(stem)).unwrap_or((Series::Single { name: name.into() }, 0))
}

fn rocprofv3_trace(stem: &str) -> Option<(Series, u32)> {
    let (rest, dispatch) = number_after("_", stem)?;
    let (rest, engine) = number_after("_shader_engine_", rest)?;
    let (prefix, agent) = number_after("_", rest).or_else(|| Some(("", number(rest)?)))?;
    Some((Series::Rocprofv3 { prefix: prefix.into(), dispatch, agent }, engine))
}

fn engine_trace(stem: &str) -> Option<(Series, u32)> {
    let (prefix, engine) = number_after("se", stem)?;
    let series = match prefix.strip_suffix('_').and_then(|rest| number_after("_v", rest)) {
        Some((kernel, version)) => Series::Rocprofv2 { kernel: kernel.into(), version },
        None if prefix.ends_with(char::is_alphabetic) => return None,
        None => Series::Engines { prefix: prefix.into() },
    };
    Some((series, engine))
}

/// `<prefix>_<gfx>_code_object_id_<id>.out`
#[derive(Debug, PartialEq, Eq)]
pub(super) struct CodeName<'a> {
    pub prefix: &'a str,
    pub id: u64,
}

pub(super) fn code_object(name: &str) -> Option<CodeName<'_>> {
    let (rest, id) = number_after("_code_object_id_", name.rsplit_once('.')?.0)?;
    let (prefix, gpu) = rest.rsplit_once('_').unwrap_or(("", rest));
    let prefix = if gpu.starts_with("gfx") { prefix } else { rest };
    Some(CodeName { prefix, id })
}

/// The agent and dispatch of `ui_output_agent_<agent>_dispatch_<dispatch>`.
pub(super) fn decoded_folder(name: &str) -> Option<(u64, u64)> {
    let (rest, dispatch) = number_after("_dispatch_", name)?;
    Some((number_after("agent_", rest)?.1, dispatch))
}

pub(super) fn decoded_folder_of(agent: u64, dispatch: u64) -> String {
    format!("ui_output_agent_{agent}_dispatch_{dispatch}")
}

/// The name that a profiler gave, or would give, the directory of this decoded directory or table.
pub(super) fn output(name: &str) -> String {
    let numbers = decoded_folder(name.strip_suffix(".csv").unwrap_or(name));
    numbers.map_or_else(|| name.to_owned(), |(agent, dispatch)| decoded_folder_of(agent, dispatch))
}

fn number_after<'a, T: FromStr>(separator: &str, text: &'a str) -> Option<(&'a str, T)> {
    let (rest, digits) = text.rsplit_once(separator)?;
    Some((rest, number(digits)?))
}

fn number<T: FromStr>(digits: &str) -> Option<T> {
    digits.bytes().all(|byte| byte.is_ascii_digit()).then(|| digits.parse().ok())?
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_prefix_may_look_like_the_rest_of_the_name() {
        let prefix = "run-2_7_shader_engine_1_2";
        let series = Series::Rocprofv3 { prefix: prefix.into(), dispatch: 20, agent: 979 };
        assert_eq!(trace(&format!("{prefix}_979_shader_engine_31_20.att")), (series, 31));

        let code = CodeName { prefix, id: 4 };
        assert_eq!(code_object(&format!("{prefix}_gfx90a_code_object_id_4.out")), Some(code));
    }

    #[test]
    fn engines_are_told_from_words_that_end_in_se() {
        assert_eq!(
            trace("mla_v2_v0_se7.att"),
            (Series::Rocprofv2 { kernel: "mla_v2".into(), version: 0 }, 7)
        );
        assert_eq!(trace("se12.att"), (Series::Engines { prefix: String::new() }, 12));
        assert_eq!(trace("case12.att"), (Series::Single { name: "case12.att".into() }, 0));
    }
}
