//! The command streams that start and stop a trace.

use std::io::{self, Write};

use serde::Serialize;
use wavetap_pm4::Stream;

use crate::{Style, Tone, json, number};

/// Writes `title`, then both streams with their register and field names.
pub fn write_text(
    out: &mut impl Write,
    title: &str,
    start: &Stream,
    stop: &Stream,
    style: Style,
) -> io::Result<()> {
    style.paragraph(out, "", title)?;
    for (name, stream) in [("Start", start), ("Stop", stop)] {
        let (packets, dwords) = (stream.packets().len() as u64, stream.dwords().len() as u64);
        let heading =
            format!("{name}: {}, {}", number::counted(packets, "packet"), number::counted(dwords, "dword"));
        writeln!(out, "\n{}", style.paint(Tone::Heading, &heading))?;
        for line in stream.listing().to_string().lines() {
            match line.starts_with(';') {
                true => writeln!(out, "{}", style.paint(Tone::Dim, line))?,
                false => writeln!(out, "{line}")?,
            }
        }
    }
    Ok(())
}

/// Writes `start` and `stop`, each as a list of packets, and each packet as a list of `0x` dwords.
pub fn write_json(out: &mut impl Write, start: &Stream, stop: &Stream) -> io::Result<()> {
    #[derive(Serialize)]
    struct Streams {
        start: Vec<Vec<String>>,
        stop: Vec<Vec<String>>,
    }

    json::write(out, &Streams { start: packets(start), stop: packets(stop) })
}

fn packets(stream: &Stream) -> Vec<Vec<String>> {
    let in_hex = |dwords: Vec<u32>| dwords.iter().map(|dword| format!("{dword:#010x}")).collect();
    stream.packets().iter().map(|packet| in_hex(packet.dwords())).collect()
}
