//! Runs a program under the wavetap plug-ins, and checks the machine.

pub mod catch;
pub mod doctor;
pub mod record;
