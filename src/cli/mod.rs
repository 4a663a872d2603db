//! The command line: a thin front door to the library.

mod check;
mod expand;
pub mod files;
mod plan;
pub mod render;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{Parser, Subcommand, ValueEnum};

/// Checks, explains and runs GoldenGate-style parameter files.
#[derive(Parser)]
#[command(name = "rgg", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Find the mistakes in parameter files, without opening a database
    Check(check::Args),
    /// Print a file as it reads after includes and macros
    Expand(expand::Args),
    /// Print what a file will do, or save it as a plan that runs without the file
    Plan(plan::Args),
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Human,
    Json,
}

/// Why a command did not succeed.
#[derive(Debug)]
enum Failure {
    /// The errors have been shown. Exit status 1.
    Reported,
    /// Exit status 1.
    Error(String),
    /// Exit status 2.
    Usage(String),
}

pub fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Check(args) => check::run(&args),
        Command::Expand(args) => expand::run(&args),
        Command::Plan(args) => plan::run(&args),
    };
    let (status, message) = match outcome {
        Ok(()) => return ExitCode::SUCCESS,
        Err(Failure::Reported) => return ExitCode::FAILURE,
        Err(Failure::Error(message)) => (1, message),
        Err(Failure::Usage(message)) => (2, message),
    };
    note(&format!("error: {message}\n"));
    ExitCode::from(status)
}

/// Writes a result to standard output. A reader that has left, as `head` does, is no failure.
fn print(text: &str) -> Result<(), Failure> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::Error(format!("cannot write the output: {error}")))
        }
        _ => Ok(()),
    }
}

/// Writes to standard error. If that fails, there is nowhere left to say so.
fn note(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}
