//! The flags and commands that help with what a capture lacks. The library's own advice names none.

use wavetap::core::Pc;
use wavetap::decode::Error::UnknownHeader;
use wavetap::store::{Adviser, Doubt, Error, OpenError};

use crate::output::shell_word;

/// Tools trace a CU of the first shader array only.
const FIRST_CU_OF_SECOND_ARRAY: u8 = 128;

pub fn adviser() -> Adviser {
    Adviser::new(on_doubt, on_error)
}

pub fn on_open_error(error: &OpenError) -> &'static str {
    match error {
        OpenError::Unusable(problems) => problems.first().map_or("", |first| adviser().on_error(first)),
        OpenError::NoSuchDispatch { .. } => "give --dispatch one of those numbers",
        OpenError::NoSuchKernel { .. } => "give --kernel a part of one of those names",
        _ => "name a folder with .att files or a ui_output_* directory; `wavetap record` makes one",
    }
}

fn on_error(error: &Error) -> Option<&'static str> {
    Some(match error {
        Error::Trace { cause: UnknownHeader(word), .. } if word.to_le_bytes().starts_with(b"\x7fELF") => {
            "this is an ELF file: `wavetap disasm` shows a code object, and `wavetap crash` reads a core"
        }
        Error::Code { cause, .. } if cause.needs_target() => "name the GPU with --arch gfxNNN",
        Error::WrongGpu { .. } => {
            "give the code object of the traced run with --code ID=FILE, and check --arch"
        }
        Error::NoSingleFit { .. } => "give the one code object that ran, or name the GPU with --arch gfxNNN",
        Error::PcSampling { .. } => "capture a thread trace with `wavetap record` or `rocprofv3 --att`",
        _ => return None,
    })
}

fn on_doubt(doubt: &Doubt) -> Option<String> {
    Some(match doubt {
        Doubt::DataLost { .. } => {
            "capture again with fewer SIMDs or counters, or a larger --att-buffer-size".into()
        }
        Doubt::BufferFull { .. } => "capture again with a larger --att-buffer-size".into(),
        Doubt::CutOff { .. } => {
            "capture again with a larger --att-buffer-size, or copy the file again".into()
        }
        Doubt::OutsideCode { pc: Pc { code_object: 0, .. }, .. } => {
            "check the load address, or supply more code with --code-at LOAD_ADDRESS=FILE".into()
        }
        Doubt::OutsideCode { pc, .. } => {
            format!("supply the one that ran with --code {}=FILE", pc.code_object)
        }
        Doubt::MissingCode { id } => format!("supply it with --code {id}=FILE"),
        Doubt::UnknownAddress { candidate: Some((file, load_address)), .. } => {
            let path = shell_word(file.path());
            format!("if {file} is what ran, supply it with --code-at {load_address}={path}")
        }
        Doubt::UnknownAddress { .. } => "supply it with --code-at LOAD_ADDRESS=FILE".into(),
        Doubt::NoInstructions { traced_cus, busy_cus } => match busy_cus.first() {
            None => "capture again with more engines in --att-shader-engine-mask, or a larger grid".into(),
            Some(_) if traced_cus.iter().any(|cu| busy_cus.contains(cu)) => {
                "capture again with another --att-simd-select, or a larger grid".into()
            }
            Some(cu @ ..FIRST_CU_OF_SECOND_ARRAY) => {
                format!("capture again with --att-target-cu {cu}, or a larger grid")
            }
            Some(_) => "capture again with a larger grid".into(),
        },
        Doubt::WrongArch { .. } => "leave out --arch, or check that these are the right files".into(),
        _ => return None,
    })
}
