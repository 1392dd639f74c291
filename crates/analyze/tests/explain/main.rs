//! `explain` and `diff`: on planted traces with known answers, and on the corpus.

mod barriers;
mod causes;
mod corpus;
mod diff;
mod findings;
mod lines;
mod loops;
mod machine;
mod measures;
mod planted;
mod rules;
mod scripted;
mod suite_advice;
mod suite_llvm;
mod waits;
