//! Copies of source files, under the same rules as those that go into the HTML page.

use std::collections::BTreeSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value};
use wavetap_store::Program;

use super::list::create_json;
use crate::sources::{Finder, Found, Wanted};
use crate::stats::ListingRow;

/// JSON readers limit nesting; serde_json's stops at 128.
const DEEPEST_PATH: usize = 100;

/// Writes the copies and `snapshots.json`, and gives the files that were copied.
pub(super) fn write(folder: &Path, rows: &[ListingRow], program: &Program) -> io::Result<Vec<PathBuf>> {
    let sources = rows.iter().filter(|row| !row.is_heading).filter_map(|row| row.source.rsplit_once(':'));
    let paths: BTreeSet<&str> =
        sources.map(|(path, _)| path).filter(|path| components(path).count() <= DEEPEST_PATH).collect();
    let (mut finder, mut tree, mut copied) = (Finder::new(&[]), Value::Null, Vec::new());
    for path in paths {
        let wanted = Wanted::new(program, path.to_owned());
        let Ok(Found { file, text }) = finder.find(&wanted) else { continue };
        let name = format!("source_{}_{}", copied.len(), plain_name(path));
        fs::write(folder.join(&name), text)?;
        *components(path).fold(&mut tree, child) = name.into();
        copied.push(file);
    }
    if !copied.is_empty() {
        create_json(&folder.join("snapshots.json"), &tree)?;
    }
    Ok(copied)
}

fn components(path: &str) -> impl Iterator<Item = &str> {
    let root = path.starts_with('/').then_some("/");
    root.into_iter().chain(path.split('/').filter(|component| !component.is_empty()))
}

fn child<'a>(node: &'a mut Value, key: &str) -> &'a mut Value {
    if !node.is_object() {
        *node = Map::new().into();
    }
    &mut node[key]
}

/// The end of the file's name, with nothing in it that a file system could read as a path.
fn plain_name(path: &str) -> String {
    let name = components(path).last().unwrap_or_default();
    let plain: String =
        name.replace(|letter: char| !letter.is_ascii_alphanumeric() && !"._-+".contains(letter), "_");
    plain[plain.len().saturating_sub(100)..].to_owned()
}
