//! The files in which the kernel describes its GPUs.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::{fs, process};

use crate::chip::{AMD_VENDOR_ID, Chip, FIRMWARE_VERSION, Gpu};
use crate::config::Config;
use crate::memory::VRAM_BYTES;

const TOPOLOGY: &str = "/sys/devices/virtual/kfd/kfd/topology";
const RENDER_NODE: &str = "/sys/class/drm/renderD";

/// The file that stands in for `path`, if it is one of ours.
pub fn redirect(path: &str) -> Option<PathBuf> {
    static ROOT: OnceLock<PathBuf> = OnceLock::new();
    if !path.starts_with(TOPOLOGY) && !path.starts_with(RENDER_NODE) {
        return None;
    }
    let config = Config::get()?;
    Some(ROOT.get_or_init(|| describe_machine(config)).join(&path[1..]))
}

fn describe_machine(config: &Config) -> PathBuf {
    let root = config.folder.join(format!("sysfs-{}", process::id()));
    let topology = root.join(&TOPOLOGY[1..]);
    write(&topology.join("generation_id"), "1\n");
    let platform = [("platform_oem", 0), ("platform_id", 0), ("platform_rev", 0)];
    write(&topology.join("system_properties"), &lines(&platform));

    let cpu = topology.join("nodes/0");
    describe_cpu(&cpu, config.gpus().len() as u32);
    for gpu in config.gpus() {
        let node = topology.join(format!("nodes/{}", gpu.node()));
        describe_gpu(&node, gpu, config.chip(gpu));
        describe_link(&node.join("io_links/0"), gpu.node(), 0);
        describe_link(&cpu.join(format!("io_links/{}", gpu.0)), 0, gpu.node());
        let device = root.join(format!("{}{}/device", &RENDER_NODE[1..], gpu.render_minor()));
        write(&device.join("power_dpm_force_performance_level"), &format!("{}\n", config.power_level));
    }
    root
}

fn describe_cpu(node: &Path, gpus: u32) {
    write(&node.join("gpu_id"), "0\n");
    let properties = [
        ("cpu_cores_count", 2),
        ("simd_count", 0),
        ("mem_banks_count", 1),
        ("caches_count", 0),
        ("io_links_count", gpus),
        ("cpu_core_id_base", 0),
        ("max_engine_clk_ccompute", 3000),
    ];
    write(&node.join("properties"), &lines(&properties));
    describe_memory(node, 0, 16 << 30);
}

fn describe_gpu(node: &Path, gpu: Gpu, chip: &Chip) {
    const HOST_VISIBLE_VRAM: u64 = 1;
    let first_simd = 0x8000_1000 + gpu.node() * 0x1000;
    let properties = [
        ("cpu_cores_count", 0),
        ("simd_count", chip.simds()),
        ("mem_banks_count", 1),
        ("caches_count", 2),
        ("io_links_count", 1),
        ("simd_id_base", first_simd),
        ("max_waves_per_simd", chip.waves_per_simd()),
        ("lds_size_in_kb", chip.target().capacity().lds_bytes / chip.cus_per_traced_unit() / 1024),
        ("wave_front_size", chip.wave_size()),
        ("array_count", chip.arrays()),
        ("simd_arrays_per_engine", chip.arrays_per_engine()),
        ("cu_per_simd_array", chip.cus_per_array()),
        ("simd_per_cu", chip.simds_per_cu()),
        ("max_slots_scratch_cu", 32),
        ("gfx_target_version", chip.target_version()),
        ("vendor_id", AMD_VENDOR_ID),
        ("device_id", chip.device_id),
        ("location_id", gpu.pci_location()),
        ("domain", 0),
        ("drm_render_minor", gpu.render_minor()),
        ("num_sdma_engines", 2),
        ("num_sdma_xgmi_engines", 0),
        ("num_sdma_queues_per_engine", 6),
        ("num_cp_queues", 8),
        ("num_gws", 64),
        ("max_engine_clk_fcompute", 2100),
        ("fw_version", FIRMWARE_VERSION),
        ("sdma_fw_version", 20),
        ("capability", chip.capability()),
        ("unique_id", gpu.id()),
        ("num_xcc", chip.xccs),
    ];
    write(&node.join("gpu_id"), &format!("{}\n", gpu.id()));
    write(&node.join("properties"), &lines(&properties));
    describe_memory(node, HOST_VISIBLE_VRAM, VRAM_BYTES);
    for (level, kib) in [(1, 32), (2, 4096)] {
        let cache = [
            ("processor_id_low", first_simd),
            ("level", level),
            ("size", kib),
            ("cache_line_size", 128),
            ("type", 9),
        ];
        write(&node.join(format!("caches/{}/properties", level - 1)), &lines(&cache));
    }
}

fn describe_memory(node: &Path, heap: u64, bytes: u64) {
    let bank =
        [("heap_type", heap), ("size_in_bytes", bytes), ("flags", 0), ("width", 384), ("mem_clk_max", 1250)];
    write(&node.join("mem_banks/0/properties"), &lines(&bank));
}

fn describe_link(link: &Path, from: u32, to: u32) {
    const PCIE: u32 = 2;
    let properties = [("type", PCIE), ("node_from", from), ("node_to", to), ("weight", 20), ("flags", 1)];
    write(&link.join("properties"), &lines(&properties));
}

fn lines(properties: &[(&str, impl std::fmt::Display)]) -> String {
    properties.iter().map(|(name, value)| format!("{name} {value}\n")).collect()
}

fn write(path: &Path, text: &str) {
    let written = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, text));
    written.unwrap_or_else(|error| panic!("{}: {error}", path.display()));
}
