//! One module per task.

mod bench;
pub mod dist;
mod gen_demo;
mod gen_headers;
mod gen_isa;
mod gen_self_test;
mod test;
pub mod wheel;

#[derive(clap::Subcommand)]
pub enum Command {
    #[command(flatten)]
    Test(test::Command),
    #[command(flatten)]
    Bench(bench::Command),
    #[command(flatten)]
    Dist(dist::Command),
    #[command(flatten)]
    Wheel(wheel::Command),
    #[command(flatten)]
    GenIsa(gen_isa::Command),
    #[command(flatten)]
    GenHeaders(gen_headers::Command),
    #[command(flatten)]
    GenDemo(gen_demo::Command),
    #[command(flatten)]
    GenSelfTest(gen_self_test::Command),
}

impl Command {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Test(command) => command.run(),
            Self::Bench(command) => command.run(),
            Self::Dist(command) => command.run(),
            Self::Wheel(command) => command.run(),
            Self::GenIsa(command) => command.run(),
            Self::GenHeaders(command) => command.run(),
            Self::GenDemo(command) => command.run(),
            Self::GenSelfTest(command) => command.run(),
        }
    }
}
