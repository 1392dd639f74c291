//! What follows from many instructions together: control flow, wait counters and dataflow.
