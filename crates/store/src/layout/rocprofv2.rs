//! rocprofv2's `<kernel>_v<N>_kernel.txt`: a line about the dispatch, then one per code object.

use std::path::Path;

#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct KernelFile<'a> {
    pub dispatch: Option<u64>,
    pub agent: Option<u64>,
    pub symbol: Option<&'a str>,
    /// Ids and file names.
    pub code_objects: Vec<(u64, &'a str)>,
}

pub(super) fn parse(text: &str) -> KernelFile<'_> {
    let mut lines = text.lines();
    let heading = lines.next().unwrap_or_default();
    let bracketed = |key| heading.split_once(key)?.1.split_once(']')?.0.parse().ok();
    KernelFile {
        dispatch: bracketed(" dispatch["),
        agent: bracketed(" GPU["),
        symbol: heading.rsplit_once("]: ").map(|(_, symbol)| symbol.trim().trim_end_matches(".kd")),
        code_objects: lines.filter_map(code_object).collect(),
    }
}

/// `<load address> <size> <id> <file name>`. Only the name's last part is kept, so it stays in the folder.
fn code_object(line: &str) -> Option<(u64, &str)> {
    let mut fields = line.trim().splitn(4, ' ').skip(2);
    let id = fields.next()?.parse().ok()?;
    Some((id, Path::new(fields.next()?).file_name()?.to_str()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_dispatch_and_its_code_objects() {
        let text =
            "add dispatch[17] GPU[1802]: _Z3addPf.kd\r\n0x7f00 0x800 9 ../filemy lib.so#size=8.out\r\n";
        let expected = KernelFile {
            dispatch: Some(17),
            agent: Some(1802),
            symbol: Some("_Z3addPf"),
            code_objects: vec![(9, "filemy lib.so#size=8.out")],
        };
        assert_eq!(parse(text), expected);
    }
}
