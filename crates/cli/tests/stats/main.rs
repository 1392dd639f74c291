//! `wavetap stats` and `wavetap export`, run as a user runs them.

mod bad_input;
mod code_search;
mod corpus;
mod damage;
mod decoded;
mod exports;
mod layouts;
mod many;
mod output;
mod packed;
mod published;
mod suite_exports;
mod support;
mod totals;
mod verdict;
