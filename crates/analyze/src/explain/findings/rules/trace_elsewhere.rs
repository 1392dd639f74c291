//! The traced waves left before the kernel's body.

use wavetap_isa::Class;

use crate::explain::findings::draft::{Draft, Saving};
use crate::explain::findings::kernel::Kernel;
use crate::explain::hardware::access::Traffic;
use crate::explain::words::{counted, instruction};
use crate::explain::{Confidence, FindingKind};

/// A wave that finds nothing to do runs a guard of a few dozen instructions, and a small part of the code.
const MOST_INSTRUCTIONS: u64 = 100;
const MOST_CODE_RUN: f64 = 0.25;

pub fn find(kernel: &Kernel<'_>) -> Option<Draft> {
    let (explanation, work) = (kernel.explanation, &kernel.explanation.work);
    let (code, waves) = (work.code_instructions?, &work.instructions_per_wave);
    // A kernel with a path for each data type runs little of its code too, but has a result.
    let has_result = explanation.instructions.iter().any(|at| at.traffic() == Traffic::Store);
    if waves.count < explanation.waves.traced
        || waves.max > MOST_INSTRUCTIONS
        || work.code_run? > MOST_CODE_RUN
        || has_result
    {
        return None;
    }
    let exit = explanation.instructions.iter().rfind(|at| at.class == Class::ConditionalBranch)?;
    Some(Draft {
        kind: FindingKind::Idle,
        cause: None,
        confidence: Confidence::Measured,
        saving: Saving::default(),
        title: format!(
            "Every traced wave left after {}{} of {}, so the body was not traced",
            if waves.min < waves.max { "at most " } else { "" },
            waves.max,
            counted(code as f64, "instruction"),
        ),
        evidence: format!("None stored anything. Their last branch is {}.", instruction(&exit.site)),
        advice: "Trace another compute unit or dispatch, or an input that gives every workgroup work."
            .to_owned(),
        sites: vec![exit.site.clone()],
    })
}
