//! PostgreSQL: capture by logical decoding with pgoutput, and set-based apply.

mod address;
mod binary;
mod catalog;
mod decoder;
mod fetch;
mod install;
mod ledger;
mod pgoutput;
mod session;
mod slot;
mod source;
mod statements;
mod stream;
mod target;

pub use self::address::Address;
pub use self::source::PostgresSource;
pub use self::target::PostgresTarget;
use super::quote;
use crate::name::{Id, TableName};

/// The prefix of the logical messages that hold a [`super::Mark`], with the format's version.
const MARK_PREFIX: &str = "rgg.mark.1";

fn qualified(name: &TableName) -> String {
    format!("{}.{}", quote(&name.schema), quote(&name.table))
}

/// Text as an SQL literal, whatever it holds and however the server treats backslashes.
fn literal(text: &str) -> String {
    format!("E'{}'", text.replace('\\', "\\\\").replace('\'', "''"))
}

/// A slot's name ends with its database's origin. Backups and dumps leave slots out, so a clone
/// gets a new origin, while a standby that has the slots keeps the old one.
fn origin_of_slot(slot: &str) -> Option<Id> {
    let (rest, origin) = slot.strip_prefix("rgg_")?.rsplit_once('_')?;
    let (_, owner) = rest.rsplit_once('_')?;
    (owner.len() == 16 && origin.len() == 16).then(|| origin.parse().ok())?
}
