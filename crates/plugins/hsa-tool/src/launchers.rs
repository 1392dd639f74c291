//! The commands that the program runs under: `wavetap record`, `wavetap catch`, or both.

use crate::catch::Catcher;
use crate::message::tell;
use crate::record::Capture;

#[derive(Clone, Copy)]
pub struct Launchers {
    pub capture: Option<&'static Capture>,
    pub catcher: Option<&'static Catcher>,
}

impl Launchers {
    /// None if the environment asks for nothing.
    pub fn from_env() -> Option<Self> {
        let catcher = Catcher::from_env().map(|catcher| &*Box::leak(Box::new(catcher)));
        let capture = Capture::of_this_process();
        (capture.is_some() || catcher.is_some()).then_some(Self { capture, catcher })
    }

    /// Says it now, and leaves it for each command's report.
    pub fn problem(self, message: String) {
        self.catcher.inspect(|catcher| catcher.note(&message));
        match self.capture {
            Some(capture) => capture.problem(message),
            None => tell(message),
        }
    }

    pub fn saw_queue(self) {
        self.capture.inspect(|capture| capture.note_queue());
        self.catcher.inspect(|catcher| catcher.announce_queue());
    }
}
