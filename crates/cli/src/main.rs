//! The `wavetap` executable.

fn main() -> std::process::ExitCode {
    wavetap_cli::run(std::env::args_os())
}
