//! The runtime, and the GPUs that it offers.

use std::env;

use super::probe::{Gpu, Survey};
use super::{Check, Topic};

const HIDING_VARIABLE: &str = "ROCR_VISIBLE_DEVICES";
const OVERRIDING_VARIABLE: &str = "HSA_OVERRIDE_GFX_VERSION";

pub fn runtime(survey: &Result<Survey, String>) -> Check {
    match survey {
        Ok(Survey::Running { library, .. }) => {
            // The real name of the file carries the version.
            Topic::Runtime.ok(library.canonicalize().as_ref().unwrap_or(library).display().to_string())
        }
        Ok(Survey::NotFound { attempts }) => Topic::Runtime
            .failed(
                "no usable HSA runtime was found in these places:",
                "install ROCm 6 or later, set ROCM_PATH to its folder, or activate the Python environment \
                 that has a ROCm build of PyTorch",
            )
            .with_details(attempts),
        Ok(Survey::NotStarted { error }) => Topic::Runtime.failed(
            format!("the HSA runtime is installed but does not start: {error}"),
            "it needs the amdgpu driver and access to the devices; see above",
        ),
        Err(problem) => Topic::Runtime
            .failed(
                "the HSA runtime could not be examined:",
                "if rocminfo fails too, the runtime may not fit the driver; dmesg may say more",
            )
            .with_details(problem.lines()),
    }
}

/// Nothing if the runtime does not start, as its own check then says all there is to say.
pub fn each(survey: &Result<Survey, String>) -> Vec<Check> {
    let Ok(Survey::Running { gpus, .. }) = survey else { return Vec::new() };
    if gpus.is_empty() {
        let remedy = match env::var(HIDING_VARIABLE) {
            Ok(value) => format!("{HIDING_VARIABLE} is {value:?}; unset it, or name a GPU that is there"),
            Err(_) => "check the access to the devices above, and that this ROCm release supports the GPU"
                .to_owned(),
        };
        return vec![Topic::Gpu.failed("the runtime offers no GPU", remedy)];
    }
    let overridden = env::var(OVERRIDING_VARIABLE).ok().map(|value| {
        Topic::Gpu.warning(
            format!("{OVERRIDING_VARIABLE} is {value:?}, so a GPU may not be what the runtime says"),
            "unset it if you can: the trace hardware is programmed for the true chip, but the trace is read as the \
             named one's",
        )
    });
    gpus.iter().map(one).chain(overridden).collect()
}

fn one(gpu: &Gpu) -> Check {
    let Gpu { index, name, product, shape, firmware, .. } = gpu;
    let finding = format!("GPU {index}: {name} ({product}), {shape}, firmware {firmware}");
    let traceable = name.parse().is_ok_and(|target| wavetap_att::Gpu::new(target, *shape).is_ok());
    if traceable {
        return Topic::Gpu.ok(finding);
    }
    Topic::Gpu.warning(
        format!("{finding}; wavetap cannot trace it"),
        "capture with rocprofv3 --att, whose folders wavetap reads",
    )
}
