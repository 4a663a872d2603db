//! A database's identity as the origin of changes.
//!
//! It is the last part of the names of rgg's slots. Dumps and base backups leave slots out, so a
//! clone gets a new origin, while a promoted standby that has the slots keeps the old one.
//!
//! A plain copy of the data folder has the slots too. So an Extract vouches for the server that it
//! connects to, by noting that server's start time on its publication.

use super::literal;
use super::session::Session;
use crate::db::{Origins, Result};
use crate::name::Id;

pub fn of_slot(slot: &str) -> Option<Id> {
    let (rest, origin) = slot.strip_prefix("rgg_")?.rsplit_once('_')?;
    let (_, owner) = rest.rsplit_once('_')?;
    (owner.len() == 16 && origin.len() == 16).then(|| origin.parse().ok())?
}

pub async fn all(session: &mut Session) -> Result<Origins> {
    const SQL: &str = "
        SELECT slot_name::text, EXISTS (
            SELECT FROM pg_publication
            WHERE starts_with(slot_name, pubname) AND obj_description(oid, 'pg_publication') = $1)
        FROM pg_replication_slots WHERE database = current_database() ORDER BY 1";
    let note = note(session).await?;
    const INSTANCE: &str = "
        SELECT concat_ws(' ', oid, inet_server_addr(), current_setting('port'))
        FROM pg_database WHERE datname = current_database()";
    let (instance,) = session.row(INSTANCE, &[]).await?;
    let mut origins = Origins { instance, ..Origins::default() };
    for (slot, is_vouched_for) in session.rows::<(String, bool)>(SQL, &[&note]).await? {
        if is_vouched_for { &mut origins.own } else { &mut origins.doubtful }
            .extend(of_slot(&slot));
    }
    Ok(origins)
}

pub async fn vouch(session: &mut Session, publication: &str) -> Result<()> {
    const SQL: &str = "
        SELECT FROM pg_publication WHERE pubname = $1 AND obj_description(oid, 'pg_publication') = $2";
    let note = note(session).await?;
    if session.rows::<()>(SQL, &[publication, &note]).await?.is_empty() {
        session.run(format!("COMMENT ON PUBLICATION {publication} IS {}", literal(&note))).await?;
    }
    Ok(())
}

async fn note(session: &mut Session) -> Result<String> {
    let (started,): (String,) = session.row("SELECT pg_postmaster_start_time()::text", &[]).await?;
    Ok(format!("Read by rgg on the server that started at {started}"))
}
