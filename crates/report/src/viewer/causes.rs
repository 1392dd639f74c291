//! How each cause is painted: a hue for the unit, and a texture for what the wave did with it.

use wavetap_analyze::explain::{Cause, Causes};

use super::model::{self, Family, Texture};

/// Every cause of a traced wave, at the index that `cause as usize` gives.
pub(super) fn painted(causes: &Causes) -> Vec<model::Cause> {
    let describe = |&cause: &Cause| {
        let (family, texture) = paint(cause);
        let unit = cause.is_issue().then(|| unit_name(family));
        model::Cause { label: cause.label(), family, texture, cycles: causes[cause].total, unit }
    };
    Cause::ALL.iter().take_while(|&&cause| cause != Cause::Untraced).map(describe).collect()
}

/// The index and the cycles of each cause that has any.
pub(super) fn parts(causes: &Causes) -> Vec<(usize, u64)> {
    let traced = Cause::ALL.iter().filter(|&&cause| cause != Cause::Untraced);
    traced.map(|&cause| (cause as usize, causes[cause].total)).filter(|&(_, cycles)| cycles > 0).collect()
}

fn paint(cause: Cause) -> (Family, Texture) {
    use Family::*;
    use Texture::*;
    match cause {
        Cause::IssueMatrix => (Matrix, Solid),
        Cause::IssueValu => (Vector, Solid),
        Cause::IssueSalu => (Scalar, Solid),
        Cause::IssueVmem => (Vmem, Solid),
        Cause::IssueLds => (Lds, Solid),
        Cause::IssueSmem => (Smem, Solid),
        Cause::IssueControl => (Other, Solid),
        Cause::StallMatrix => (Matrix, Hatched),
        Cause::StallValu => (Vector, Hatched),
        Cause::StallSalu => (Scalar, Hatched),
        Cause::StallVmem => (Vmem, Hatched),
        Cause::StallLds => (Lds, Hatched),
        Cause::StallSmem => (Smem, Hatched),
        Cause::StallControl => (Other, Hatched),
        Cause::WaitLoad => (Vmem, Pale),
        Cause::WaitStore => (Vmem, Dotted),
        Cause::WaitLds => (Lds, Pale),
        Cause::WaitScalar => (Smem, Pale),
        Cause::Barrier => (Barrier, Solid),
        Cause::Trap => (Barrier, Hatched),
        Cause::Nop => (Other, Pale),
        Cause::Idle => (Idle, Solid),
        _ => (Other, Dotted),
    }
}

fn unit_name(family: Family) -> &'static str {
    match family {
        Family::Matrix => "Matrix",
        Family::Vector => "VALU",
        Family::Scalar => "SALU",
        Family::Smem => "SMEM",
        Family::Vmem => "VMEM",
        Family::Lds => "LDS",
        Family::Barrier | Family::Other | Family::Idle => "Control",
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn no_two_causes_look_alike() {
        let causes = painted(&Causes::default());
        let paints: HashSet<_> = causes.iter().map(|cause| (cause.family, cause.texture)).collect();
        assert_eq!(paints.len(), Cause::ALL.len() - 1, "all but `Untraced`");
    }
}
