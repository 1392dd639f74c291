//! Running a program with plug-ins in its environment.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::{env, fmt};

use crate::signals::Forwarding;
use crate::{Error, Plugin, Plugins};

/// The SYCL runtime opens this name itself, and so finds the dispatcher that was installed with it.
const XPTI_DISPATCHER: &str = "libxptifw.so";

/// Tells a program which library to open for `wavetap_resume` and `wavetap_pause`.
const HSA_TOOL_VARIABLE: &str = "WAVETAP_HSA_TOOL";

/// A program that is about to run. It inherits the terminal and the environment.
#[derive(Debug)]
pub struct Program {
    command: Command,
}

impl Program {
    /// A program and its arguments.
    pub fn new(program: impl AsRef<OsStr>, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        let mut command = Command::new(program);
        command.args(arguments);
        Self { command }
    }

    /// For setting variables, limits and the standard streams.
    pub fn command(&mut self) -> &mut Command {
        &mut self.command
    }

    /// Has the program's runtime, and those of its children, load a plug-in after any of the user's own.
    pub fn load(&mut self, plugins: &Plugins, plugin: Plugin) -> Result<(), Error> {
        let path = plugins.path(plugin)?;
        match plugin {
            Plugin::HsaTool => {
                self.append("HSA_TOOLS_LIB", " ", &quoted_for_hsa(&path));
                self.command.env(HSA_TOOL_VARIABLE, &path);
                // Without this, AMD's builds skip HSA_TOOLS_LIB once rocprofiler-register has a client.
                self.command.env("HSA_TOOLS_ROCPROFILER_V1_TOOLS", "1");
            }
            Plugin::XptiSubscriber if path.as_os_str().as_bytes().contains(&b',') => {
                return Err(Error::CommaInPath(path));
            }
            Plugin::XptiSubscriber => {
                self.append("XPTI_SUBSCRIBERS", ",", path.as_os_str());
                let dispatcher = self.variable("XPTI_FRAMEWORK_DISPATCHER").unwrap_or(XPTI_DISPATCHER.into());
                self.command.env("XPTI_FRAMEWORK_DISPATCHER", dispatcher).env("XPTI_TRACE_ENABLE", "1");
            }
        }
        Ok(())
    }

    /// Runs it to its end. Meanwhile, signals that would end this process go to the program instead.
    pub fn run(mut self) -> Result<Ended, Error> {
        let forwarding = Forwarding::start();
        let ended = self.command.spawn().and_then(|mut child| {
            if let Some(forwarding) = &forwarding {
                forwarding.direct_to(child.id());
            }
            Ok(Ended { pid: child.id(), status: child.wait()? })
        });
        ended.map_err(|cause| Error::Run { program: self.command.get_program().to_owned(), cause })
    }

    /// The value that the program would see, unless it is empty.
    pub(crate) fn variable(&self, name: &str) -> Option<OsString> {
        let changed = self.command.get_envs().find(|variable| variable.0 == name);
        let value = changed.map_or_else(|| env::var_os(name), |variable| variable.1.map(OsStr::to_owned));
        value.filter(|value| !value.is_empty())
    }

    fn append(&mut self, name: &str, separator: &str, item: &OsStr) {
        let items = Vec::from_iter(self.variable(name).into_iter().chain([item.to_owned()]));
        self.command.env(name, items.join(separator.as_ref()));
    }
}

impl From<Command> for Program {
    fn from(command: Command) -> Self {
        Self { command }
    }
}

/// The runtime splits its list at spaces, except within quotes, and takes a backslash as an escape.
fn quoted_for_hsa(path: &Path) -> OsString {
    let mut quoted = vec![b'"'];
    for &byte in path.as_os_str().as_bytes() {
        if matches!(byte, b'"' | b'\\') {
            quoted.push(b'\\');
        }
        quoted.push(byte);
    }
    quoted.push(b'"');
    OsString::from_vec(quoted)
}

/// How a program ended. It displays as `exited with status 3` or `was killed by SIGABRT`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Ended {
    /// Its process id.
    pub pid: u32,
    /// Its status.
    pub status: ExitStatus,
}

impl Ended {
    /// The status that a shell would give: the exit code, or 128 plus the signal.
    pub fn code(&self) -> u8 {
        let code = self.status.code().or(self.status.signal().map(|signal| 128 + signal));
        code.and_then(|code| code.try_into().ok()).unwrap_or(1)
    }

    /// The status for its launcher: the program's own, or 1 if it succeeded but the launcher did not.
    pub fn passed_on(&self, launcher_succeeded: bool) -> u8 {
        self.code().max(u8::from(!launcher_succeeded))
    }
}

impl fmt::Display for Ended {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = match self.status.signal() {
            None => return write!(formatter, "exited with status {}", self.code()),
            Some(libc::SIGHUP) => "SIGHUP",
            Some(libc::SIGINT) => "SIGINT",
            Some(libc::SIGABRT) => "SIGABRT",
            Some(libc::SIGBUS) => "SIGBUS",
            Some(libc::SIGKILL) => "SIGKILL",
            Some(libc::SIGSEGV) => "SIGSEGV",
            Some(libc::SIGTERM) => "SIGTERM",
            Some(signal) => return write!(formatter, "was killed by signal {signal}"),
        };
        write!(formatter, "was killed by {name}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_programs_failure_outranks_its_launchers() {
        let run = |script| Program::new("sh", ["-c", script]).run().unwrap();
        assert_eq!([true, false].map(|succeeded| run("exit 0").passed_on(succeeded)), [0, 1]);
        assert_eq!([true, false].map(|succeeded| run("exit 9").passed_on(succeeded)), [9, 9]);
        let killed = run("kill -KILL $$");
        assert_eq!((killed.code(), killed.to_string().as_str()), (137, "was killed by SIGKILL"));
    }

    #[test]
    fn a_tool_is_quoted_and_follows_the_users_own() {
        let mut program = Program::new("true", [""; 0]);
        program.command().env("HSA_TOOLS_LIB", "theirs.so");
        program.append("HSA_TOOLS_LIB", " ", &quoted_for_hsa(Path::new(r#"/my "a\b"/tool.so"#)));
        assert_eq!(program.variable("HSA_TOOLS_LIB").unwrap(), r#"theirs.so "/my \"a\\b\"/tool.so""#);
    }
}
