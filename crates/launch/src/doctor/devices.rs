//! What the kernel's driver shows, which needs no runtime. Every path is below `root`.

use std::fs::{self, OpenOptions};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use wavetap_sys::driver::Node;

use super::probe::Gpu;
use super::{Check, Topic};

pub fn access(root: &Path, nodes: &[Node]) -> Check {
    let open = |device: &str| {
        let opened = OpenOptions::new().read(true).write(true).open(root.join(device));
        opened.map(drop).map_err(|error| (device.to_owned(), error))
    };
    if let Err((device, error)) = open("dev/kfd") {
        return refusal(root, &device, &error);
    }
    let render_nodes = nodes.iter().map(|node| open(&format!("dev/dri/renderD{}", node.render_minor)));
    let refused: Vec<_> = render_nodes.filter_map(Result::err).collect();
    let usable = nodes.len() - refused.len();
    match refused.first() {
        Some((device, error)) if usable == 0 => refusal(root, device, error),
        // A container or a job is often given only some of the GPUs.
        _ => Topic::Devices
            .ok(format!("/dev/kfd and the render nodes of {usable} of {} GPUs can be opened", nodes.len())),
    }
}

fn refusal(root: &Path, device: &str, error: &io::Error) -> Check {
    const CONTAINER: &str = "start the container with --device=/dev/kfd --device=/dev/dri";
    let finding = format!("cannot open /{device}: {error}");
    match error.kind() {
        io::ErrorKind::NotFound if root.join("sys/module/amdgpu").exists() => Topic::Devices
            .failed(finding, format!("the amdgpu driver is loaded, so this may be a container: {CONTAINER}")),
        io::ErrorKind::NotFound => Topic::Devices
            .failed(finding, "if this machine has an AMD GPU, load its driver")
            .with_command("sudo modprobe amdgpu"),
        _ if error.raw_os_error() == Some(libc::EACCES) => Topic::Devices
            .failed(finding, "join the group that owns it, then log in again")
            .with_command(format!("sudo usermod -aG {} \"$USER\"", owning_group(root, device))),
        _ => Topic::Devices.failed(finding, format!("ask the job scheduler for a GPU, or {CONTAINER}")),
    }
}

fn owning_group(root: &Path, device: &str) -> String {
    let id = fs::metadata(root.join(device)).map(|file| file.gid()).ok().filter(|&id| id != 0);
    let groups = fs::read_to_string(root.join("etc/group")).unwrap_or_default();
    let name = groups.lines().find_map(|line| {
        let mut fields = line.split(':');
        let (name, number) = (fields.next()?, fields.nth(1)?.parse().ok()?);
        (Some(number) == id).then_some(name)
    });
    name.unwrap_or("render").to_owned()
}

/// RDNA's trace hardware needs clocks that stay on.
pub fn power_states(root: &Path, nodes: &[Node], gpus: &[Gpu]) -> Vec<Check> {
    let rdna = nodes.iter().filter(|node| node.needs_steady_power());
    rdna.map(|node| {
        let gpu = gpus.iter().find(|gpu| gpu.node == node.number);
        let name =
            gpu.map_or_else(|| format!("renderD{}", node.render_minor), |gpu| format!("GPU {}", gpu.index));
        power_state(root, node, &name)
    })
    .collect()
}

fn power_state(root: &Path, node: &Node, name: &str) -> Check {
    let finding = match node.power_level(root) {
        Ok(level) if level.is_steady() => return Topic::Power.ok(format!("{name} is at {}", level.name)),
        Ok(level) => format!("{name} is at power level {:?}, where traces may be empty or hang", level.name),
        Err(error) => format!("cannot read the power level of {name}: {error}"),
    };
    Topic::Power
        .warning(finding, "hold its clocks steady while you record, and write auto there afterwards")
        .with_command(format!(
            "echo profile_standard | sudo tee {}",
            node.power_level_file(Path::new("/")).display()
        ))
}

#[cfg(test)]
mod tests {
    use super::super::Status;
    use super::*;

    const NODES: &str = "sys/devices/virtual/kfd/kfd/topology/nodes";

    fn machine(files: &[(&str, &str)]) -> tempfile::TempDir {
        let root = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let path = root.path().join(name.replace("NODES", NODES));
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        root
    }

    fn access_of(files: &[(&str, &str)]) -> Check {
        let root = machine(files);
        access(root.path(), &Node::all(root.path()))
    }

    const CPU: (&str, &str) = ("NODES/0/properties", "gfx_target_version 0\ndrm_render_minor 0\n");
    const CDNA: (&str, &str) = ("NODES/1/properties", "gfx_target_version 90402\ndrm_render_minor 128\n");
    const RDNA: (&str, &str) = ("NODES/2/properties", "gfx_target_version 110000\ndrm_render_minor 129\n");

    #[test]
    fn a_missing_driver_is_told_from_a_container() {
        assert_eq!(access_of(&[]).command.unwrap(), "sudo modprobe amdgpu");
        assert!(
            access_of(&[("sys/module/amdgpu/version", "")]).remedy.unwrap().contains("--device=/dev/kfd")
        );
    }

    #[test]
    fn one_usable_render_node_is_enough() {
        let none = access_of(&[CPU, CDNA, RDNA, ("dev/kfd", "")]);
        assert!(none.status == Status::Failed && none.finding.contains("/dev/dri/renderD128"));
        let one = access_of(&[CPU, CDNA, RDNA, ("dev/kfd", ""), ("dev/dri/renderD129", "")]);
        assert!(one.status == Status::Ok && one.finding.contains("1 of 2 GPUs"));
    }

    #[test]
    fn a_refused_device_names_a_group_to_join_and_never_root() {
        let root = machine(&[("dev/kfd", "")]);
        let id = fs::metadata(root.path().join("dev/kfd")).unwrap().gid();
        fs::create_dir(root.path().join("etc")).unwrap();
        fs::write(root.path().join("etc/group"), format!("broken\nother:x:{}:\ngpus:x:{id}:ann\n", id + 1))
            .unwrap();

        let check = refusal(root.path(), "dev/kfd", &io::Error::from_raw_os_error(libc::EACCES));
        let group = if id == 0 { "render" } else { "gpus" };
        assert_eq!(check.command.unwrap(), format!("sudo usermod -aG {group} \"$USER\""));
    }

    #[test]
    fn only_rdna_needs_a_steady_power_level() {
        let file = "sys/class/drm/renderD129/device/power_dpm_force_performance_level";
        for (level, status) in [("auto\n", Status::Warning), ("profile_standard\n", Status::Ok)] {
            let root = machine(&[CPU, CDNA, RDNA, (file, level)]);
            let checks = power_states(root.path(), &Node::all(root.path()), &[]);
            assert_eq!(checks.iter().map(|check| check.status).collect::<Vec<_>>(), [status]);
        }
    }
}
