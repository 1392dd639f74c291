//! The captures of one side.
//!
//! Dispatches cannot be paired before all have been seen, and their explanations are too large to keep them all.
//! So only the first are kept, and the others are made again when their turn comes.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{fs, slice};

use wavetap::analyze::diff::{Outline, Position, Side};
use wavetap::analyze::explain::{Explanation, explain};
use wavetap::core::number::counted;

use crate::input::{self, Input};
use crate::output;

/// An explanation takes about a kilobyte for each instruction.
const MOST_KEPT_INSTRUCTIONS: usize = 30_000;

/// One capture for each path. A run that counted twice would make the scatter seem smaller.
pub fn open(paths: &[&PathBuf], options: &input::Options) -> anyhow::Result<Vec<Input>> {
    let (mut inputs, mut opened) = (Vec::new(), BTreeSet::new());
    for &path in paths {
        if opened.insert(fs::canonicalize(path).unwrap_or_else(|_| path.clone())) {
            inputs.push(options.open(slice::from_ref(path))?);
        } else {
            output::note(format_args!("{} is given twice for one side, and counts once", path.display()));
        }
    }
    Ok(inputs)
}

pub struct Runs<'a> {
    inputs: &'a [Input],
    /// By run and dispatch, as is `kept`.
    pub outlines: Vec<Vec<Outline>>,
    kept: Vec<Vec<Option<Box<Explanation>>>>,
}

impl<'a> Runs<'a> {
    pub fn survey(inputs: &'a [Input]) -> Self {
        let instructions = AtomicUsize::new(0);
        let survey = |input: &Input| -> (Vec<_>, Vec<_>) {
            let found = input.map(|dispatch| {
                let explanation = explain(dispatch);
                let earlier = instructions.fetch_add(explanation.instructions.len(), Ordering::Relaxed);
                (Outline::of(&explanation), (earlier < MOST_KEPT_INSTRUCTIONS).then(|| Box::new(explanation)))
            });
            found.into_iter().unzip()
        };
        let (outlines, kept) = inputs.iter().map(survey).unzip();
        Self { inputs, outlines, kept }
    }

    pub fn explained(&self, positions: &[Position]) -> Vec<Cow<'_, Explanation>> {
        let at = |&Position { run, dispatch, .. }: &Position| match &self.kept[run][dispatch] {
            Some(kept) => Cow::Borrowed(&**kept),
            None => Cow::Owned(explain(&self.inputs[run].capture.dispatches[dispatch])),
        };
        positions.iter().map(at).collect()
    }

    pub fn side(&self, positions: &[Position]) -> Option<Side> {
        positions.first().map(|first| self.outlines[first.run][first.dispatch].side().clone())
    }

    /// Warns of doubts, and names each run that has any, as the result shows the verdicts of one run only.
    pub fn are_trusted(&self) -> bool {
        let mut are_trusted = true;
        for (input, outlines) in self.inputs.iter().zip(&self.outlines) {
            let sides = outlines.iter().map(Outline::side);
            if self.inputs.len() > 1
                && let Some(Side { origin, verdict, .. }) =
                    sides.clone().find(|side| !side.verdict.is_clean())
            {
                output::warn(format_args!("{origin} has {}", counted(verdict.doubts.len(), "doubt")));
            }
            are_trusted &= input.status(sides.map(|side| &side.verdict)) == ExitCode::SUCCESS;
        }
        are_trusted
    }
}
