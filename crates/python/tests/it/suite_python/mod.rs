mod installing;
mod library;

use std::fs;
use std::path::PathBuf;

/// The wheel that was built from the `checkout`, or by pip from a `git` URL.
fn wheel(source: &str) -> Option<PathBuf> {
    let folder = wavetap_testkit::tool("python-wheels")?.join(source);
    let wheels = Vec::from_iter(fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()));
    let [wheel] = wheels.try_into().expect("there is one wheel");
    Some(wheel)
}
