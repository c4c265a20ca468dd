//! The `nros-safety` command.

mod capture;
mod channel_file;
mod commands;
mod remark;
mod words;

use clap::{Parser, Subcommand};
use std::process::ExitCode;

const EXAMPLE: &str = "\
Example, from a log to the C for a firmware:
  nros-safety infer drive.log --out cars.toml
  nros-safety check cars.toml drive.log
  nros-safety generate cars.toml --out generated

Each command has its own --help. The exit status is 0 when the job is done, and 2 when it cannot
be done. That of check is 1 if it has found faults.";

/// End-to-end protection for CAN and SOME/IP messages
#[derive(Parser)]
#[command(name = "nros-safety", version, propagate_version = true)]
#[command(after_help = EXAMPLE)]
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
