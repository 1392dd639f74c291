//! The description of a capture that `wavetap record` writes beside it.
