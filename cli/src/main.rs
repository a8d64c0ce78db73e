//! The `easel` command.

use clap::Parser;

/// Put an AI agent's interface on a screen.
#[derive(Parser)]
#[command(name = "easel", version, arg_required_else_help = true)]
struct Cli {}

fn main() {
    Cli::parse();
}
