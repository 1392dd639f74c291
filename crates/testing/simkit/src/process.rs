use std::os::unix::process::CommandExt;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{fmt, thread};

/// Far beyond what any scenario needs, even on a loaded machine.
const TIME_LIMIT: Duration = Duration::from_secs(180);

/// How a program ended, and what it printed.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// Its exit status or signal.
    pub status: ExitStatus,
    /// Its standard output.
    pub stdout: String,
    /// Its standard error.
    pub stderr: String,
}

impl Outcome {
    /// Fails the test, showing all output, unless the program succeeded.
    #[track_caller]
    pub fn succeeded(self) -> Self {
        assert!(self.status.success(), "{self}");
        self
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}\n--- stdout\n{}--- stderr\n{}", self.status, self.stdout, self.stderr)
    }
}

/// Runs a command to its end. If that takes minutes, kills it and its children and fails the test.
#[track_caller]
pub fn run(command: &mut Command) -> Outcome {
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0);
    let child = command.spawn().unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
    let group = child.id() as libc::pid_t;
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || sender.send(child.wait_with_output()));

    let in_time = receiver.recv_timeout(TIME_LIMIT).ok();
    let hung = in_time.is_none();
    let output = in_time.unwrap_or_else(|| {
        // SAFETY: `killpg` has no requirements, and the group is the one made above.
        unsafe { libc::killpg(group, libc::SIGKILL) };
        receiver.recv().expect("the waiting thread answers")
    });
    let output = output.expect("the output can be read");
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    let outcome =
        Outcome { status: output.status, stdout: text(&output.stdout), stderr: text(&output.stderr) };
    assert!(!hung, "{command:?} hung: {outcome}");
    outcome
}
