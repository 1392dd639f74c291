//! `wavetap stats` and `wavetap export`, run as a user runs them.

mod bad_input;
mod corpus;
mod decoded;
mod layouts;
mod output;
mod support;
mod verdict;
