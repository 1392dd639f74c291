//! The head of the report: each process's files and GPUs, and its queues if it has no waves.

use std::io::{self, Write};

use wavetap_crash::{Crash, Rank};
use wavetap_dbgapi::{Exceptions, QueueKind};

use super::wording::{flag_words, listed};
use crate::number::{counted, grouped};
use crate::{Column, Style, Table, Tone};

pub(super) fn write(
    out: &mut (impl Write + ?Sized),
    crash: &Crash,
    top: usize,
    style: Style,
) -> io::Result<()> {
    let mut waves = vec![0_usize; crash.ranks.len()];
    crash.waves.iter().for_each(|wave| waves[wave.name.rank] += 1);
    for (index, rank) in crash.ranks.iter().enumerate().take(top.max(1)) {
        let prefix = if crash.ranks.len() > 1 { format!("rank {index}: ") } else { String::new() };
        style.paragraph(out, &prefix, &summary(rank, waves[index]))?;
        if waves[index] == 0 {
            write_queues(out, rank, top, style)?;
        }
    }
    if let Some(rest) = crash.ranks.len().checked_sub(top.max(1)).filter(|&rest| rest > 0) {
        writeln!(out, "{}", style.paint(Tone::Dim, &format!("and {}", counted(rest, "more rank"))))?;
    }
    Ok(())
}

fn summary(rank: &Rank, waves: usize) -> String {
    let files: Vec<_> = rank.files.iter().map(|file| file.path.display().to_string()).collect();
    let mut chips: Vec<_> = rank.agents.iter().map(|agent| agent.chip.as_str()).collect();
    chips.sort_unstable();
    let chips = chips.chunk_by(|a, b| a == b).map(|same| match same {
        [one] => (*one).to_owned(),
        _ => format!("{} x {}", same.len(), same[0]),
    });
    let process = match (rank.pid, &rank.command) {
        (Some(pid), Some(command)) => Some(format!("process {pid} ({command})")),
        (pid, _) => pid.map(|pid| format!("process {pid}")),
    };
    let gpus = Some(listed(chips, 4)).filter(|chips| !chips.is_empty());
    let counts = [counted(rank.queues.len(), "queue"), counted(waves, "wave")];
    let mut parts: Vec<_> = process.into_iter().chain(gpus).chain(counts).collect();
    if !rank.damage.is_empty() {
        parts.push("incomplete".to_owned());
    }
    if !rank.copies.is_empty() {
        let copies = rank.copies.iter().map(|file| file.path.display().to_string());
        parts.push(format!("also in {}", listed(copies, 2)));
    }
    format!("{}: {}", files.join(" + "), parts.join(", "))
}

/// Without waves, what the driver saw on each GPU and queue is all there is.
fn write_queues(out: &mut (impl Write + ?Sized), rank: &Rank, top: usize, style: Style) -> io::Result<()> {
    let saw = |exceptions: Exceptions| flag_words(exceptions.iter_names().map(|(name, _)| name));
    let columns = [Column::left(""), Column::left("kind"), Column::left("at"), Column::right("unfinished")];
    let mut table =
        Table::new(columns.into_iter().chain([Column::left("the driver saw").shrinking()])).indented(2);
    for agent in rank.agents.iter().take(top) {
        let [bus, slot] = [agent.pci_slot >> 8, agent.pci_slot & 0xff];
        let place = format!("PCI {bus:02x}:{:02x}.{}", slot >> 3, slot & 7);
        table.row([
            format!("GPU {}", agent.id),
            agent.chip.clone(),
            place,
            String::new(),
            saw(agent.exceptions),
        ]);
        for queue in rank.queues.iter().filter(|queue| queue.agent == agent.id).take(top) {
            let kind = match queue.kind {
                QueueKind::HsaAql => "kernels",
                QueueKind::AmdSdma | QueueKind::AmdSdmaXgmi => "copies",
                _ => "other",
            };
            let unfinished = queue.packets.as_ref().map(|ids| grouped(ids.end.saturating_sub(ids.start)));
            let name = format!("  queue {}", queue.id);
            table.row([
                name,
                kind.to_owned(),
                queue.address.to_string(),
                unfinished.unwrap_or_default(),
                saw(queue.exceptions),
            ]);
        }
    }
    if table.is_empty() { Ok(()) } else { table.write(out, style) }
}
