//! The `easel` command.

mod doc;
mod serve;
mod serving;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Put an AI agent's interface on a screen.
#[derive(Parser)]
#[command(name = "easel", version, arg_required_else_help = true)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Serve(serve::Args),
    Doc(doc::Args),
}

/// Exits with 1 for refused input or a failed job. For wrong usage, clap exits with 2.
fn main() -> ExitCode {
    let result = match Cli::parse().command {
        Command::Serve(args) => serve::run(args),
        Command::Doc(args) => doc::run(args),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("easel: {error:#}");
            ExitCode::FAILURE
        }
    }
}
