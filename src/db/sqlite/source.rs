//! SQLite as a source.
//!
//! A trigger cannot tell where a transaction ends, but one writer commits at a time. So all the
//! entries that are visible at one moment are whole transactions, and they are sent as one.

use std::time::Duration;

use async_trait::async_trait;
use rusqlite::Connection;
use tokio::time::Instant;

use super::install::{self, Logged};
use super::log::{self, Names};
use super::reader::LogReader;
use super::{Address, blocking, captures, catalog, column, exclusively, schema_version};
use crate::db::{
    Captured, Catalog, Error, ErrorKind, Feed, Owner, Result, Source, Started, Wanted,
    comma_separated,
};
use crate::name::TableName;
use crate::plan::Identifier;
use crate::row::{Position, TableDef};
use crate::trail::Begin;

const TURN: Duration = Duration::from_secs(1);
/// Nothing tells another process of a commit, so the log is polled: more slowly while it is quiet.
const POLL_INTERVALS: [Duration; 2] = [Duration::from_millis(2), Duration::from_millis(25)];
/// Few enough that removing them keeps the write lock for only milliseconds.
const ENTRIES_PER_PURGE: u64 = 20_000;

pub struct SqliteSource {
    connection: Connection,
    address: Address,
    owner: Owner,
    reader: LogReader,
    /// The number of the last entry that has been removed.
    purged: u64,
    /// The schema version that the triggers were made for, and the latest seen.
    installed_version: i64,
    seen_version: i64,
}

impl SqliteSource {
    pub fn connect(address: &Address, owner: &Owner) -> Result<Self> {
        Ok(Self {
            connection: blocking(|| address.open())?,
            address: address.clone(),
            owner: owner.clone(),
            reader: LogReader::new(Names(owner.id)),
            purged: 0,
            installed_version: 0,
            seen_version: 0,
        })
    }

    fn names(&self) -> Names {
        Names(self.owner.id)
    }

    async fn send_until(&mut self, feed: &mut Feed, end: u64) -> Result<()> {
        let commit_time = jiff::Timestamp::now().as_microsecond();
        feed.push(Captured::Begin(Begin {
            position: log::position(end, 0),
            commit_time,
            transaction: 0,
        }));
        while self.reader.entry < end {
            blocking(|| self.reader.read(&self.connection, feed, end))?;
            if feed.is_full() {
                feed.flush().await?;
            }
        }
        feed.push(Captured::Commit(self.reader.position));
        feed.flush().await
    }
}

#[async_trait]
impl Catalog for SqliteSource {
    async fn table_names(&mut self) -> Result<Vec<TableName>> {
        blocking(|| catalog::table_names(&self.connection))
    }

    async fn describe(&mut self, table: &TableName) -> Result<TableDef> {
        blocking(|| {
            Ok(Logged::of(&catalog::describe(&self.connection, table)?.definition)
                .into_definition())
        })
    }
}

#[async_trait]
impl Source for SqliteSource {
    async fn check_settings(&mut self) -> Result<()> {
        blocking(|| {
            let address = &self.address;
            if self.connection.is_readonly("main")? {
                return Err(Error::fatal(format!(
                    "{address} is read-only, and capture has to add triggers to it"
                )));
            }
            if column::<String>(&self.connection, "PRAGMA journal_mode", [])? != ["wal"] {
                tracing::warn!(
                    "reading {address} briefly locks out its writers; to avoid that, run: PRAGMA journal_mode = WAL;"
                );
            }
            let left_out = catalog::names_of_type(&self.connection, "virtual")?;
            if !left_out.is_empty() {
                tracing::warn!(
                    "virtual tables cannot be captured, and are left out: {}",
                    comma_separated(left_out)
                );
            }
            Ok(())
        })
    }

    async fn captured_tables(&mut self) -> Result<Vec<TableName>> {
        blocking(|| {
            // Read first, so that a change made during a review calls for another.
            self.seen_version = schema_version(&self.connection)?;
            install::captured_tables(&self.connection, self.names())
        })
    }

    async fn install(
        &mut self,
        tables: &[Wanted],
        _marked_users: &[Identifier],
    ) -> Result<Vec<String>> {
        let names = self.names();
        exclusively(&mut self.connection, |connection| {
            if schema_version(connection)? != self.seen_version {
                return Err(Error::new(
                    ErrorKind::Contended,
                    "the schema changed while capture was being set up",
                ));
            }
            let mut notes = captures::register(connection, &self.address, &self.owner)?;
            notes.extend(install::install(connection, names, tables)?);
            for (number, logged) in install::sources(connection, names)? {
                self.reader.define(number, logged.into_definition());
            }
            self.installed_version = schema_version(connection)?;
            self.seen_version = self.installed_version;
            Ok(notes)
        })
    }

    fn wants_review(&self) -> bool {
        self.seen_version != self.installed_version
    }

    async fn check_position(&mut self, position: Position) -> Result<()> {
        blocking(|| log::check_position(&self.connection, self.names(), position))
    }

    async fn start(&mut self, resume: Option<Position>) -> Result<Started> {
        blocking(|| {
            self.purged = log::start(&self.connection, self.names())?;
            let position = resume.unwrap_or(log::position(self.purged, 0));
            (self.reader.entry, self.reader.position) = (log::entry_at(position), position);
            let mut captures = captures::list(&self.connection)?.into_iter();
            let own = captures.find(|capture| capture.group == self.owner.id);
            let own = own.ok_or_else(|| Error::gap("this Extract's row of rgg_capture is gone"))?;
            Ok(Started { origin: own.origin, position, notes: Vec::new() })
        })
    }

    async fn now(&mut self) -> Result<Position> {
        blocking(|| Ok(log::position(log::end(&self.connection, self.names())?, 0)))
    }

    async fn read(&mut self, feed: &mut Feed, goal: Option<Position>) -> Result<Position> {
        let deadline = Instant::now() + TURN;
        let [busy, quiet] = POLL_INTERVALS;
        let mut interval = quiet;
        while Instant::now() < deadline && goal.is_none_or(|goal| self.reader.position < goal) {
            let end;
            // The version second: if it is unchanged, every entry up to `end` was logged whole.
            (end, self.seen_version) = blocking(|| {
                Ok((log::end(&self.connection, self.names())?, schema_version(&self.connection)?))
            })?;
            if self.wants_review() {
                break;
            }
            if end == self.reader.entry {
                interval = quiet.min(interval * 2);
            } else {
                self.check_position(self.reader.position).await?;
                self.send_until(feed, end).await?;
                interval = busy;
            }
            tokio::time::sleep(interval).await;
        }
        Ok(self.reader.position)
    }

    async fn release(&mut self, position: Position) -> Result<()> {
        let (names, last) = (self.names(), log::entry_at(position));
        while self.purged < last {
            let until = last.min(self.purged + ENTRIES_PER_PURGE);
            let purge = |connection: &Connection| {
                log::check_position(connection, names, position)?;
                log::purge(connection, names, until)
            };
            match exclusively(&mut self.connection, purge) {
                // The entries can wait for the next release.
                Err(error) if error.kind == ErrorKind::Contended => break,
                result => result?,
            }
            self.purged = until;
            // A waiting writer only polls for the lock, so it needs a gap in which to take it.
            tokio::time::sleep(POLL_INTERVALS[0]).await;
        }
        Ok(())
    }

    async fn teardown(&mut self) -> Result<Vec<String>> {
        exclusively(&mut self.connection, |connection| captures::remove(connection, self.owner.id))
    }
}
