//! What Linux's GPU driver shows without any runtime. Every path is below a `root`, which is `/` but in tests.

use std::path::{Path, PathBuf};
use std::{fs, io};

const NODES: &str = "sys/devices/virtual/kfd/kfd/topology/nodes";
const FIRST_RDNA_MAJOR: u8 = 10;

/// A GPU in the driver's topology.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Node {
    /// Its place in the topology.
    pub number: u32,
    /// The driver's id for it, which an HSA agent gives as `DRIVER_UID`.
    pub id: Option<u32>,
    /// The number of its render node.
    pub render_minor: u32,
    /// The chip's major version, minor version and stepping, whatever the runtime is told to take it for.
    pub version: (u8, u8, u8),
}

impl Node {
    /// The GPUs that this process may see, in order.
    pub fn all(root: &Path) -> Vec<Self> {
        let folders =
            fs::read_dir(root.join(NODES)).inspect_err(|error| tracing::debug!(%error, "no GPU topology"));
        let folders = folders.into_iter().flatten().flatten();
        let mut nodes = Vec::from_iter(folders.filter_map(|folder| Self::read(&folder.path())));
        nodes.sort();
        nodes
    }

    fn read(folder: &Path) -> Option<Self> {
        let properties = fs::read_to_string(folder.join("properties"));
        let properties =
            properties.inspect_err(|error| tracing::debug!(?folder, %error, "passed over a node")).ok()?;
        let value = |name: &str| -> Option<u32> {
            properties.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(' ')?.parse().ok())
        };
        let version = value("gfx_target_version").filter(|&version| version != 0)?;
        let [major, minor, stepping] = [10_000, 100, 1].map(|unit| (version / unit % 100) as u8);
        Some(Self {
            number: folder.file_name()?.to_str()?.parse().ok()?,
            id: fs::read_to_string(folder.join("gpu_id")).ok().and_then(|text| text.trim().parse().ok()),
            render_minor: value("drm_render_minor")?,
            version: (major, minor, stepping),
        })
    }

    /// Its render node.
    pub fn device(&self, root: &Path) -> PathBuf {
        root.join(format!("dev/dri/renderD{}", self.render_minor))
    }

    /// Whether its trace hardware needs clocks that stay on, as RDNA's does.
    pub fn needs_steady_power(&self) -> bool {
        self.version.0 >= FIRST_RDNA_MAJOR
    }

    /// The file that holds and sets its power level.
    pub fn power_level_file(&self, root: &Path) -> PathBuf {
        root.join(format!(
            "sys/class/drm/renderD{}/device/power_dpm_force_performance_level",
            self.render_minor
        ))
    }

    /// Its power level.
    pub fn power_level(&self, root: &Path) -> io::Result<PowerLevel> {
        Ok(PowerLevel { name: fs::read_to_string(self.power_level_file(root))?.trim().to_owned() })
    }

    /// Which CUs of its first XCC work.
    pub fn cu_map(&self, root: &Path) -> io::Result<CuMap> {
        device_info(&fs::File::options().read(true).write(true).open(self.device(root))?).map(CuMap)
    }
}

/// How the driver manages a GPU's clocks.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PowerLevel {
    /// The driver's word for it, such as `auto` or `profile_standard`.
    pub name: String,
}

impl PowerLevel {
    /// Whether the clocks stay on.
    pub fn is_steady(&self) -> bool {
        self.name.starts_with("profile_")
    }
}

/// The driver's `cu_bitmap`: one bit for each CU that is not fused off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CuMap(pub [[u32; 4]; 4]);

impl CuMap {
    /// The bits of an engine's first shader array, if the map has a place for it.
    pub fn first_array(&self, engine: u32, arrays_per_engine: u32) -> Option<u32> {
        // The map has four rows, so later engines go on in later columns.
        self.0[engine as usize % 4].get(engine as usize / 4 * arrays_per_engine as usize).copied()
    }
}

#[cfg(target_os = "linux")]
fn device_info(node: &fs::File) -> io::Result<[[u32; 4]; 4]> {
    use std::os::fd::AsRawFd;

    const DRM_IOCTL_AMDGPU_INFO: libc::Ioctl = 0x4020_6445;
    const AMDGPU_INFO_DEV_INFO: u32 = 0x16;
    /// The start of `drm_amdgpu_info_device`. The driver writes no more than it is asked for.
    #[derive(Default)]
    #[repr(C)]
    struct Answer {
        _earlier: [u64; 7],
        cu_bitmap: [[u32; 4]; 4],
    }
    #[repr(C)]
    struct Query {
        answer: u64,
        bytes: u32,
        topic: u32,
        _details: [u32; 4],
    }

    let mut answer = Answer::default();
    let (address, bytes) = ((&raw mut answer).expose_provenance() as u64, size_of::<Answer>() as u32);
    let query = Query { answer: address, bytes, topic: AMDGPU_INFO_DEV_INFO, _details: [0; 4] };
    // SAFETY: the query has the request's layout, and names memory of the size that it gives.
    match unsafe { libc::ioctl(node.as_raw_fd(), DRM_IOCTL_AMDGPU_INFO, &query) } {
        0 => Ok(answer.cu_bitmap),
        _ => Err(io::Error::last_os_error()),
    }
}

#[cfg(not(target_os = "linux"))]
fn device_info(_node: &fs::File) -> io::Result<[[u32; 4]; 4]> {
    Err(io::ErrorKind::Unsupported.into())
}
