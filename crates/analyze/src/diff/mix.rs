//! What some code is made of, by which it is known again after a recompile.

use std::cmp::Ordering;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use crate::explain::InstructionCost;

/// A hash of a mnemonic, which is quick to compare and keeps no text alive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Opcode(u64);

impl Opcode {
    pub fn of(instruction: &InstructionCost) -> Self {
        Self(BuildHasherDefault::<DefaultHasher>::default().hash_one(instruction.opcode()))
    }
}

/// How many instructions of each opcode some code has.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mix {
    pub size: usize,
    /// By opcode.
    counts: Vec<(Opcode, usize)>,
}

impl Mix {
    pub fn add(&mut self, opcode: Opcode) {
        match self.counts.binary_search_by_key(&opcode, |&(known, _)| known) {
            Ok(place) => self.counts[place].1 += 1,
            Err(place) => self.counts.insert(place, (opcode, 1)),
        }
        self.size += 1;
    }

    /// The overlap of the two as shares, from 0 to 1. Unrolling does not change it.
    pub fn likeness(&self, other: &Self) -> f64 {
        let (mut mine, mut theirs, mut shared) = (&self.counts[..], &other.counts[..], 0);
        while let ([(one, own), my_rest @ ..], [(another, its), their_rest @ ..]) = (mine, theirs) {
            match one.cmp(another) {
                Ordering::Less => mine = my_rest,
                Ordering::Greater => theirs = their_rest,
                Ordering::Equal => {
                    shared += (own * other.size).min(its * self.size);
                    (mine, theirs) = (my_rest, their_rest);
                }
            }
        }
        shared as f64 / (self.size * other.size).max(1) as f64
    }
}
