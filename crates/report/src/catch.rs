//! A GPU trap or fault that `wavetap catch` saw.

use std::io::{self, Write};

use wavetap_codeobj::short_name;
use wavetap_crash::catch::{Address, Buffer, CoreFiles, Home, Incident, Kind, Launch, LaunchState, Place};

use crate::number::{counted, grouped};
use crate::{Style, Tone};

/// How many waiting kernels are named.
const MAX_QUEUED: usize = 3;

/// Writes what happened, where, in which kernel, and which core files there are.
pub fn write(out: &mut impl Write, incident: &Incident, style: Style) -> io::Result<()> {
    writeln!(out, "{}", style.paint(Tone::Bad, &title(incident)))?;
    let mut rows = vec![("Reason", incident.reason.clone())];
    rows.extend(incident.address.iter().flat_map(address_rows));
    rows.extend(kernel_rows(incident));
    rows.extend(core_rows(&incident.cores));
    rows.iter().try_for_each(|(label, text)| style.paragraph(out, &format!("  {label:<11}"), text))
}

fn title(incident: &Incident) -> String {
    let mut title = String::from(match incident.kind {
        Kind::MemoryFault => "Memory fault",
        Kind::Trap => "Trap",
        Kind::IllegalInstruction => "Illegal instruction",
        Kind::Reset => "Reset",
        _ => "Queue error",
    });
    title += &match &incident.gpu {
        Some(gpu) if gpu.name.is_empty() => format!(" on GPU {} ({})", gpu.index, gpu.target),
        Some(gpu) => format!(" on GPU {} ({}, {})", gpu.index, gpu.target, gpu.name),
        None => " on a GPU".into(),
    };
    title += &format!(", process {}", incident.pid);
    title.extend(incident.rank.map(|rank| format!(", rank {rank}")));
    title
}

fn address_rows(address: &Address) -> Vec<(&'static str, String)> {
    let precision = if address.uncertainty == 0 { "" } else { ", or elsewhere in its page" };
    let mut rows = vec![("Address", format!("{}{precision}", address.reported))];
    for (index, place) in address.places.iter().enumerate() {
        rows.push((if index == 0 { "Where" } else { "Or" }, describe(place, address.uncertainty)));
    }
    if address.places.is_empty() {
        rows.push(("Where", "far from every buffer: a pointer that was never set, or a wild index".into()));
    }
    rows
}

fn describe(place: &Place, uncertainty: u64) -> String {
    let distance = |least: u64| match uncertainty {
        0 => counted(least, "byte"),
        _ => format!("{} to {} bytes", grouped(least), grouped(least.saturating_add(uncertainty))),
    };
    let sized = |buffer: &Buffer| format!("a {} buffer ({})", size(buffer.size), whereabouts(buffer));
    match place {
        Place::Null { bytes: 0 } => "null".into(),
        Place::Null { bytes } => format!("null, plus {}", distance(*bytes)),
        Place::Past { bytes, buffer } => format!("{} past {}", distance(*bytes), sized(buffer)),
        Place::Before { bytes, buffer } => {
            format!("{} before {}", distance(bytes.saturating_sub(uncertainty)), sized(buffer))
        }
        Place::Freed { bytes, buffer } => {
            format!("in a buffer freed earlier: {} into {}", distance(*bytes), sized(buffer))
        }
        Place::Inside { bytes, buffer } => {
            format!(
                "{} into {}, which this GPU was not given such access to",
                distance(*bytes),
                sized(buffer)
            )
        }
        Place::Host { mapping } => {
            let mapping = if mapping.is_empty() { String::new() } else { format!(" ({mapping})") };
            format!("in ordinary host memory{mapping}: a kernel needs memory from hipMalloc or hipHostMalloc")
        }
        _ => format!("{place:?}"),
    }
}

/// The exact size, as an adjective: whether an access overran can depend on the last byte.
fn size(bytes: u64) -> String {
    wavetap_core::number::exact_size(bytes).unwrap_or_else(|| format!("{}-byte", grouped(bytes)))
}

fn whereabouts(buffer: &Buffer) -> String {
    match buffer.home {
        Home::Gpu(index) => format!("at {} on GPU {index}", buffer.address),
        Home::Host => format!("at {} on the host", buffer.address),
        Home::Mapped => format!("mapped at {}", buffer.address),
    }
}

fn kernel_rows(incident: &Incident) -> Vec<(&'static str, String)> {
    let in_state = |state| incident.kernels.iter().filter(move |launch| launch.state == state);
    let label = |launch: &Launch| match incident.queue {
        Some(queue) if queue == launch.queue => "Kernel",
        Some(_) => "Beside it",
        None => "In flight",
    };
    let mut rows: Vec<_> =
        in_state(LaunchState::Running).map(|launch| (label(launch), launch_text(launch))).collect();
    if rows.is_empty() {
        rows.push((
            "In flight",
            "no kernel: a copy may have faulted, or a kernel just before it ended".into(),
        ));
        rows.extend(in_state(LaunchState::Finished).map(|launch| ("Ended last", launch_text(launch))));
    }

    let queued = in_state(LaunchState::Queued).count();
    if queued > 0 {
        let names: Vec<_> =
            in_state(LaunchState::Queued).take(MAX_QUEUED).map(|launch| short_name(&launch.kernel)).collect();
        let rest = if queued > MAX_QUEUED {
            format!(" and {} more", grouped(queued - MAX_QUEUED))
        } else {
            String::new()
        };
        rows.push(("Queued", format!("{}{rest}", names.join(", "))));
    }
    rows
}

fn launch_text(Launch { kernel, dispatch, queue, grid, workgroup, .. }: &Launch) -> String {
    let product = |sizes: [u32; 3]| sizes.map(|size| size.to_string()).join("x");
    let workgroups = std::array::from_fn(|axis| grid[axis].div_ceil(workgroup[axis].max(1)));
    let (workgroups, workgroup) = (product(workgroups), product(*workgroup));
    format!("{kernel}: dispatch {dispatch} on queue {queue}, {workgroups} workgroups of {workgroup}")
}

fn core_rows(cores: &CoreFiles) -> Vec<(&'static str, String)> {
    let files = [("Host core", &cores.host), ("GPU core", &cores.gpu)];
    let files = files
        .map(|(label, path)| (label, path.as_ref().map_or("none".into(), |path| path.display().to_string())));
    let obstacles =
        cores.obstacles.iter().map(|obstacle| ("Note", format!("{}; {}", obstacle.problem, obstacle.remedy)));
    files.into_iter().chain(obstacles).collect()
}
