//! `rgg teardown`.

use super::deployment::{Groups, load, on_runtime};
use super::render::report;
use super::{Failure, print};
use crate::process;
use crate::site::Options;

pub(super) fn run(args: &Groups) -> Result<(), Failure> {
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
