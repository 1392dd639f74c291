//! A trace's clock.

use wavetap_core::Cycle;

use super::{Bytes, Reader, Token};

/// A gfx9 stamp corrects the clock by a few cycles. One that is further behind belongs to a new count.
const LARGEST_CORRECTION: i64 = 1 << 12;

/// What a time stamp does to the clock.
#[derive(Clone, Copy)]
pub enum Jump {
    By(i64),
    /// To this value of gfx9's absolute clock.
    To(i64),
}

#[derive(Default)]
pub struct Clock {
    pub now: Cycle,
    /// The absolute gfx9 clock at cycle 0.
    origin: Option<i64>,
    /// The first such value, before any new count.
    pub base_time: Option<u64>,
}

impl Clock {
    /// The reader's next token, with its time.
    #[inline]
    pub fn read(&mut self, reader: &mut Reader, bytes: Bytes<'_>) -> Option<Token> {
        let (token, jump) = reader.read(bytes, self.now)?;
        self.now = token.time;
        jump.into_iter().for_each(|jump| self.jump(jump));
        Some(Token { time: self.now, ..token })
    }

    pub fn jump(&mut self, jump: Jump) {
        match jump {
            Jump::By(cycles) => self.now += cycles,
            Jump::To(absolute) => self.set_absolute(absolute),
        }
    }

    /// The gfx9 clock as its time stamps count, once there has been one.
    pub fn absolute(&self) -> Option<u64> {
        self.origin?.checked_add(self.now.0)?.try_into().ok()
    }

    fn set_absolute(&mut self, absolute: i64) {
        let restarted = absolute.wrapping_sub(self.now.0).wrapping_add(4);
        let continues = |origin: &i64| Cycle(absolute) - *origin >= self.now - LARGEST_CORRECTION;
        let origin = *self.origin.insert(self.origin.filter(continues).unwrap_or(restarted));
        self.base_time = self.base_time.or(origin.try_into().ok());
        if absolute > origin {
            self.now = Cycle(absolute.wrapping_sub(origin) & !3);
        }
    }
}
