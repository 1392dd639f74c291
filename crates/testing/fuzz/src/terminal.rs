//! Stands in for the user's terminal.

use std::io;

/// Runs a writer of text for people, and fails if it would send a control sequence.
pub fn show(write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) {
    let mut bytes = Vec::new();
    write(&mut bytes).unwrap();
    let text = String::from_utf8(bytes).unwrap();
    let is_control = |character: char| character.is_control() && character != '\t';
    assert_eq!(text.split('\n').find(|line| line.contains(is_control)), None);
}
