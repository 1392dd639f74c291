//! What `record` prints when the program has ended.

use std::io::{self, Write};

use serde::Serialize;
use wavetap::analyze::host;
use wavetap::launch::record::{Outcome, Traced};
use wavetap::report::number::{counted, grouped};
use wavetap::report::{self, Column, Style, Table, Tone};

#[derive(Serialize)]
pub struct Summary<'a> {
    program_status: u8,
    failure: Option<String>,
    kernels_seen: Vec<&'a str>,
    folders: Vec<String>,
    host_events: u64,
    dispatches: &'a [Traced],
    pub warnings: Vec<String>,
}

impl<'a> Summary<'a> {
    pub fn of(outcome: &'a Outcome) -> Self {
        let paths = Vec::from_iter(outcome.folders.iter().map(|folder| &folder.path));
        let host = host::Summary::load(&paths);
        Self {
            program_status: outcome.ended.code(),
            failure: outcome.failure.map(|failure| failure.to_string()),
            kernels_seen: outcome.kernels_seen(),
            folders: paths.iter().map(|path| path.display().to_string()).collect(),
            host_events: host.events,
            dispatches: &outcome.dispatches,
            warnings: outcome.problems().chain(outcome.cautions().cloned()).chain(host.warnings).collect(),
        }
    }

    pub fn write(&self, out: &mut impl Write, top: usize, style: Style) -> io::Result<()> {
        let traces = self.dispatches.iter().filter(|traced| traced.verdict.is_some()).count();
        if self.dispatches.is_empty() && (self.failure.is_some() || self.host_events == 0) {
            return Ok(());
        }
        let counts = [(traces as u64, "trace"), (self.host_events, "host event")];
        let parts = Vec::from_iter(
            counts.iter().filter(|part| part.0 > 0).map(|&(count, noun)| counted(count, noun)),
        );
        let heading =
            format!("Recorded {}", if parts.is_empty() { "nothing".into() } else { parts.join(" and ") });
        writeln!(out, "\n{}", style.paint(Tone::Heading, &heading))?;

        let mut table = Table::new([
            Column::right("process"),
            Column::right("dispatch"),
            Column::left("GPU"),
            Column::left("kernel").shrinking(),
            Column::right("launch"),
            Column::left("work-items"),
            Column::right("size"),
            Column::left("verdict").shrinking(),
        ])
        .indented(2);
        self.dispatches.iter().take(top).for_each(|traced| table.row(self.cells(traced)));
        table.write(out, style)?;
        let hidden = self.dispatches.get(top..).unwrap_or_default();
        if !hidden.is_empty() {
            let doubtful = hidden.iter().filter(|traced| !traced.is_clean()).count();
            writeln!(out, "  and {} more, {} of them not clean", grouped(hidden.len()), grouped(doubtful))?;
        }
        Ok(())
    }

    fn cells(&self, traced: &Traced) -> [String; 8] {
        let dispatch = &traced.dispatch;
        let has_many_processes = self.dispatches.iter().any(|other| other.pid != traced.pid);
        let [x, y, z] = dispatch.grid;
        [
            if has_many_processes { traced.pid.to_string() } else { String::new() },
            dispatch.id.to_string(),
            format!("{} {}", dispatch.gpu, traced.target.map_or("", |target| target.name())),
            dispatch.kernel.clone(),
            dispatch.iteration.to_string(),
            format!("{x}x{y}x{z}"),
            report::host::size(
                dispatch.engines.iter().map(|engine| engine.bytes).fold(0, u64::saturating_add),
            ),
            verdict(traced),
        ]
    }
}

fn verdict(traced: &Traced) -> String {
    let doubt = traced.verdict.as_ref().and_then(|verdict| verdict.doubts.first());
    let waves = traced.verdict.as_ref().map_or(0, |verdict| verdict.waves_traced);
    let trouble = traced.failure.clone().or(doubt.map(ToString::to_string));
    trouble.unwrap_or_else(|| format!("clean, {} traced", counted(waves, "wave")))
}
