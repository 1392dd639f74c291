//! The decoder against AMD's reference outputs, and against traces of our own.

mod control_flow;
mod damage;
mod generations;
mod long_traces;
mod matching;
mod outline;
mod programs;
mod properties;
mod recording;
mod reference;
mod threads;
