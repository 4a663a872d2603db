//! `rgg expand`.

use std::path::PathBuf;

use super::render::report;
use super::{Failure, print};
use crate::files::with_input;
use crate::syntax::expand;

#[derive(clap::Args)]
pub(super) struct Args {
    /// A parameter file
    file: PathBuf,
}

/// Mistakes in the statements do not stop it: seeing the expansion is how they get understood.
pub(super) fn run(args: &Args) -> Result<(), Failure> {
    let expansion =
        with_input(&args.file, expand).map_err(|error| Failure::Usage(error.to_string()))?;
    report(&[expansion.diagnostics(), &expansion.unknown_macros()].concat())?;
    print(&expansion.masked())
}
