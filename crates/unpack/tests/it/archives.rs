use std::collections::BTreeMap;
use std::io::{self, Cursor, Read, Write};
use std::path::Path;

use wavetap_unpack::{Archive, Error, Member};
use zip::write::SimpleFileOptions;

use crate::{gzip, refusal, sample, saved, zstd};

fn header(name: &str, size: usize) -> tar::Header {
    let mut header = tar::Header::new_gnu();
    // `set_path` would refuse the names that these tests need.
    header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
    header.set_size(size as u64);
    header.set_cksum();
    header
}

fn tar(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut builder = tar::Builder::new(Vec::new());
    files.iter().for_each(|(name, bytes)| builder.append(&header(name, bytes.len()), *bytes).unwrap());
    builder.into_inner().unwrap()
}

fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        writer.start_file(*name, SimpleFileOptions::default()).unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

fn bytes_of(member: &Member) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    member.stream()?.read_to_end(&mut bytes).map(|_| bytes)
}

fn contents(archive: &Archive) -> BTreeMap<&str, Vec<u8>> {
    archive.members.iter().map(|(path, it)| (path.to_str().unwrap(), bytes_of(it).unwrap())).collect()
}

#[test]
fn every_kind_of_archive_gives_the_same_files() {
    let packed = gzip(b"inner");
    let files: [(&str, &[u8]); 3] = [("./run/se0.att", &sample()), ("run\\b.gz", &packed), ("/top", b"")];
    let expected =
        BTreeMap::from([("run/se0.att", sample()), ("run/b.gz", b"inner".into()), ("top", vec![])]);
    for form in [zip(&files), tar(&files), gzip(&tar(&files)), zstd(&tar(&files))] {
        let (_folder, path) = saved(&form);
        let archive = Archive::open(&path).unwrap();
        assert!(contents(&archive) == expected && archive.damage.is_none());
        let copy = archive.members[Path::new("run/se0.att")].open().unwrap();
        assert_eq!(copy.metadata().unwrap().len(), sample().len() as u64);
    }
}

#[test]
fn no_name_leaves_the_archive() {
    let files: [(&str, &[u8]); 3] = [("../out", b"1"), ("a/../../out", b"2"), ("a/../in", b"3")];
    for form in [zip(&files), tar(&files)] {
        let (_folder, path) = saved(&form);
        let archive = Archive::open(&path).unwrap();
        assert_eq!(contents(&archive), [("in", b"3".to_vec())].into());
        assert_eq!(archive.escaping, ["../out", "a/../../out"]);
    }
}

#[test]
fn a_link_stands_only_for_a_file_of_the_archive() {
    let mut builder = tar::Builder::new(Vec::new());
    builder.append(&header("rank0/code", 4), &b"code"[..]).unwrap();
    let links = [
        (tar::EntryType::Link, "rank1/code", "rank0/code"),
        (tar::EntryType::Symlink, "rank2/code", "../rank0/code"),
        (tar::EntryType::Symlink, "rank3/code", "/rank0/code"),
        (tar::EntryType::Symlink, "rank4/code", "../../rank0/code"),
    ];
    for (kind, name, target) in links {
        let mut header = header(name, 0);
        header.set_entry_type(kind);
        builder.append_link(&mut header, name, target).unwrap();
    }
    let (_folder, path) = saved(&builder.into_inner().unwrap());
    let expected = ["rank0/code", "rank1/code", "rank2/code"].map(|name| (name, b"code".to_vec()));
    assert_eq!(contents(&Archive::open(&path).unwrap()), expected.into());
}

#[test]
fn a_tar_that_breaks_off_keeps_its_first_files_and_says_so() {
    let whole = tar(&[("first", b"1"), ("second", &sample())]);
    let packed = gzip(&whole);
    for cut in [&whole[..1024], &whole[..5000], &packed[..packed.len() / 2]] {
        let (_folder, path) = saved(cut);
        let archive = Archive::open(&path).unwrap();
        assert!(matches!(refusal(archive.damage.as_ref().unwrap()), Error::Damaged { .. }));
        assert_eq!(bytes_of(&archive.members[Path::new("first")]).unwrap(), b"1");
        assert!(archive.members.get(Path::new("second")).is_none_or(|second| bytes_of(second).is_err()));
    }
}

#[test]
fn a_size_that_a_tar_only_claims_is_held_to_the_limit() {
    let (_folder, path) = saved(&[header("huge", usize::MAX / 4 * 3).as_bytes(), &[0; 2048][..]].concat());
    let archive = Archive::open(&path).unwrap();
    let member = &archive.members[Path::new("huge")];
    assert_eq!(member.size(), wavetap_unpack::limit(2560));
    assert!(archive.damage.is_some() && bytes_of(member).is_err());
}

#[test]
fn a_changed_byte_in_a_zip_is_damage() {
    let mut bytes = zip(&[("file", &sample())]);
    bytes[1000] ^= 1;
    let (_folder, path) = saved(&bytes);
    let error = bytes_of(&Archive::open(&path).unwrap().members[Path::new("file")]).unwrap_err();
    assert!(matches!(refusal(&error), Error::Damaged { format: "zip", .. }));
}

#[test]
fn a_zip_that_claims_too_much_is_refused_unread() {
    const SIZE_FIELD: usize = 24;
    let mut bytes = zip(&[("file", b"small")]);
    let entry = bytes.windows(4).position(|magic| magic == b"PK\x01\x02").unwrap();
    bytes[entry + SIZE_FIELD..][..4].copy_from_slice(&(1u32 << 30).to_le_bytes());
    assert!(matches!(refusal(&Archive::open(&saved(&bytes).1).unwrap_err()), Error::TooLarge { .. }));
}

#[test]
fn links_cannot_multiply_a_file_beyond_the_limit() {
    const FILE_BYTES: usize = 1 << 20;
    let mut builder = tar::Builder::new(Vec::new());
    builder.append(&header("file", FILE_BYTES), &vec![0; FILE_BYTES][..]).unwrap();
    let mut link = header("link", 0);
    link.set_entry_type(tar::EntryType::Link);
    (0..300).for_each(|number| builder.append_link(&mut link, number.to_string(), "file").unwrap());
    let archive = Archive::open(&saved(&zstd(&builder.into_inner().unwrap())).1).unwrap();
    assert!(matches!(refusal(&archive.damage.unwrap()), Error::TooLarge { .. }));
    assert_eq!(archive.members.len(), 1 + 256);
}
