//! `wavetap stats` and `wavetap export`, run as a user runs them.

mod bad_input;
mod corpus;
mod decoded;
mod exports;
mod layouts;
mod output;
mod published;
mod suite_exports;
mod support;
mod verdict;
