//! The `nros-safety` command.

mod capture;
mod channel_file;
mod commands;
mod remark;
mod words;

use clap::{Parser, Subcommand};
use std::process::ExitCode;

/// End-to-end protection for the messages of a CAN bus
#[derive(Parser)]
#[command(name = "nros-safety", version, propagate_version = true)]
#[command(after_help = "The exit status is 0 when the job is done, and 2 when it cannot be done.")]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Generate(commands::generate::Arguments),
    Infer(commands::infer::Arguments),
    Import(commands::import::Arguments),
    Simulate(commands::simulate::Arguments),
    Check(commands::check::Arguments),
}

fn main() -> ExitCode {
    let outcome = match Arguments::parse().command {
        Command::Generate(arguments) => commands::generate::run(&arguments),
        Command::Infer(arguments) => commands::infer::run(&arguments),
        Command::Import(arguments) => commands::import::run(&arguments),
        Command::Simulate(arguments) => commands::simulate::run(&arguments),
        Command::Check(arguments) => return commands::check::run(&arguments),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => {
            failure.print();
            ExitCode::from(2)
        }
    }
}
