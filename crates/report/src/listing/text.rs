use std::borrow::Cow;
use std::io::{self, Write};

use wavetap_codeobj::{Frame, KernelMetadata};
use wavetap_isa::text_with_branch_target;

use super::{Block, Listing, location};
use crate::number::{counted, grouped};
use crate::{Column, Style, Table, Tone};

/// The instructions, under their functions and source lines.
pub fn write_text(out: &mut impl Write, listings: &[Listing], style: Style) -> io::Result<()> {
    for (index, listing) in listings.iter().enumerate() {
        write_title(out, index, listing, style)?;
        for block in &listing.blocks {
            write_block(out, listing, block, style)?;
        }
    }
    Ok(())
}

/// A table of the functions and their resources, without their code.
pub fn write_functions(out: &mut impl Write, listings: &[Listing], style: Style) -> io::Result<()> {
    for (index, listing) in listings.iter().enumerate() {
        write_title(out, index, listing, style)?;
        let numbers =
            ["address", "bytes", "VGPRs", "AGPRs", "SGPRs", "LDS B", "scratch B"].map(Column::right);
        let mut table = Table::new(numbers.into_iter().chain([Column::left("function").shrinking()]));
        for block in listing.blocks.iter().take(listing.limit) {
            let resources = listing.metadata(block).map_or_else(Default::default, |kernel| {
                [kernel.vgprs, kernel.agprs, kernel.sgprs, kernel.lds_bytes, kernel.scratch_bytes]
                    .map(grouped)
            });
            let place = [format!("{:#x}", block.address), grouped(block.bytes.len())];
            table.row(place.into_iter().chain(resources).chain([name(block)]));
        }
        table.write(out, style)?;
        write_omitted(out, listing.blocks.len().saturating_sub(listing.limit), style)?;
    }
    Ok(())
}

fn write_title(out: &mut impl Write, index: usize, listing: &Listing, style: Style) -> io::Result<()> {
    let gap = if index > 0 { "\n" } else { "" };
    let path = style.paint(Tone::Heading, &listing.path.to_string_lossy());
    let kernels = counted(listing.object.kernels().count(), "kernel");
    let contents = if listing.object.functions().is_empty() { "no symbols" } else { &kernels };
    let lines = if listing.object.has_line_info() { "with" } else { "no" };
    writeln!(out, "{gap}{path}: {}, {contents}, {lines} line info", listing.object.target())
}

fn write_block(out: &mut impl Write, listing: &Listing, block: &Block, style: Style) -> io::Result<()> {
    writeln!(out, "\n{}:", style.paint(Tone::Heading, &name(block)))?;
    if let Some(kernel) = listing.metadata(block) {
        writeln!(out, "  {}", style.paint(Tone::Dim, &format!("; {}", resources(kernel))))?;
    }
    let width = format!("{:#x}", block.address + block.bytes.len() as u64).len();
    let mut shown_source = None;
    for row in listing.rows(block) {
        if let Some(source) = source(&row.frames).filter(|source| shown_source.as_ref() != Some(source)) {
            writeln!(out, "  {}", style.paint(Tone::Dim, &format!("; {source}")))?;
            shown_source = Some(source);
        }
        let text = text_with_branch_target(&row.text, row.address);
        // Raw dwords and gfx1250's long jumps have no place for the target.
        let target = row.branch_target().filter(|_| matches!(text, Cow::Borrowed(_)));
        let remark = target.map(|target| style.paint(Tone::Dim, &format!("  ; to {target}")));
        writeln!(out, "  {:#width$x}  {text}{}", row.address, remark.unwrap_or_default())?;
    }
    write_omitted(out, listing.instruction_count(block).saturating_sub(listing.limit), style)
}

fn write_omitted(out: &mut impl Write, count: usize, style: Style) -> io::Result<()> {
    if count == 0 {
        return Ok(());
    }
    writeln!(out, "  {}", style.paint(Tone::Dim, &format!("and {} more", grouped(count))))
}

fn name(block: &Block) -> String {
    block.function.map_or_else(|| "(no symbol)".to_owned(), |function| function.demangled().into_owned())
}

fn resources(kernel: &KernelMetadata) -> String {
    let mut parts = vec![format!("wave{}", kernel.wave_size), counted(kernel.vgprs, "VGPR")];
    parts.extend((kernel.agprs > 0).then(|| counted(kernel.agprs, "AGPR")));
    parts.push(counted(kernel.sgprs, "SGPR"));
    parts.push(format!("{} B of LDS", grouped(kernel.lds_bytes)));
    parts.push(format!("{} B of scratch per lane", grouped(kernel.scratch_bytes)));
    parts.extend((kernel.vgpr_spills > 0).then(|| counted(kernel.vgpr_spills, "spilled VGPR")));
    parts.extend((kernel.sgpr_spills > 0).then(|| counted(kernel.sgpr_spills, "spilled SGPR")));
    parts.join(", ")
}

/// The instruction's own line, and the calls that it was inlined through, without folders.
fn source(frames: &[Frame]) -> Option<String> {
    frames.first()?.line?;
    let short = |location: String| location.rsplit(['/', '\\']).next().unwrap_or_default().to_owned();
    Some(frames.iter().filter_map(location).map(short).collect::<Vec<_>>().join(", inlined at "))
}
