//! `rgg teardown`.

use std::path::PathBuf;

use super::deployment::{load, on_runtime};
use super::render::report;
use super::{Failure, print};
use crate::process;
use crate::site::Options;

#[derive(clap::Args)]
pub(super) struct Args {
    /// Parameter files, saved JSON plans, or the folders of sites
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The database for files that name none
    #[arg(long, value_name = "URL")]
    db: Option<String>,
}

pub(super) fn run(args: &Args) -> Result<(), Failure> {
    on_runtime(tracing::Level::INFO, async {
        let jobs = load(
            &args.paths,
            &Options { database: args.db.clone(), trail: None, is_teardown: true },
        )?;
        let (removed, errors) = process::teardown(jobs).await;
        for (group, notes) in removed {
            if notes.is_empty() {
                print(&format!("{group}: nothing to remove\n"))?;
            }
            notes.iter().try_for_each(|note| print(&format!("{group}: {note}\n")))?;
        }
        report(&errors)
    })
}
