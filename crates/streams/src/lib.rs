//! Named event streams, subscribers and scopes, after XPTI.
#![forbid(unsafe_code)]
