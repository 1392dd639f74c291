//! Tells a plain host pointer, which a kernel was given by mistake, from a wild one.

use std::fs;

use wavetap_core::GpuAddress;
use wavetap_core::number::parse_hex;

/// The name of the readable mapping that holds `address`. It is empty for an anonymous one.
pub fn mapping_at(address: GpuAddress) -> Option<String> {
    find(&String::from_utf8_lossy(&fs::read("/proc/self/maps").ok()?), address.0)
}

fn find(maps: &str, address: u64) -> Option<String> {
    maps.lines().find_map(|line| {
        let mut fields = line.splitn(6, ' ');
        let (start, end) = fields.next()?.split_once('-')?;
        let range = parse_hex(start)?..parse_hex(end)?;
        // The runtime reserves addresses with mappings that allow nothing, and maps its own from devices.
        let is_readable = fields.next()?.starts_with('r');
        let name = fields.nth(3).unwrap_or_default().trim();
        (range.contains(&address) && is_readable && !name.starts_with("/dev/")).then(|| name.to_owned())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_programs_own_memory_counts() {
        let maps = "1000-2000 rw-p 00000000 00:00 0          [heap]\n\
                    2000-3000 ---p 00000000 00:00 0 \n\
                    3000-4000 rw-s 00100000 00:05 12         /dev/dri/renderD128\n\
                    4000-5000 rw-p 00000000 00:00 0 \n";
        let found = [0x1fff, 0x2000, 0x3000, 0x4000, 0x5000].map(|address| find(maps, address));
        assert_eq!(found, [Some("[heap]".into()), None, None, Some(String::new()), None]);
        assert!(mapping_at(GpuAddress(maps.as_ptr().addr() as u64)).is_some());
    }
}
