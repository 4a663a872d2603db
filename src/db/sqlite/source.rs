//! SQLite as a source.
//!
//! A trigger cannot tell where a transaction ends, but one writer commits at a time. So all the
//! entries that are visible at one moment are whole transactions, and they are sent as one.

use std::time::Duration;

use async_trait::async_trait;
use rusqlite::{Connection, TransactionBehavior};
use tokio::time::Instant;

use super::install::{self, Logged};
use super::log::{LogReader, Names};
use super::{Address, blocking, catalog, column, has_table, schema_version};
use crate::db::{
    Captured, Catalog, Error, Feed, Owner, Result, Source, Started, Wanted, comma_separated,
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
    purged: Position,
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
            purged: Position::default(),
            installed_version: 0,
            seen_version: 0,
        })
    }

    fn names(&self) -> Names {
        Names(self.owner.id)
    }

    /// The last position that has been given out.
    fn log_end(&self) -> Result<Position> {
        let end: Vec<i64> = column(
            &self.connection,
            "SELECT seq FROM sqlite_sequence WHERE name = ?1",
            [self.names().log()],
        )?;
        Ok(Position(end.first().map_or(0, |end| end.cast_unsigned())))
    }

    /// The position just before the oldest entry.
    fn log_start(&self) -> Result<Position> {
        let end = self.log_end()?;
        let sql = format!("SELECT min(position) FROM {}", self.names().log());
        let first: Option<i64> = self.connection.query_one(&sql, [], |row| row.get(0))?;
        Ok(first.map_or(end, |first| Position(first.cast_unsigned().saturating_sub(1))))
    }

    async fn send_until(&mut self, feed: &mut Feed, end: Position) -> Result<()> {
        let commit_time = jiff::Timestamp::now().as_microsecond();
        feed.push(Captured::Begin(Begin { position: end, commit_time, transaction: 0 }));
        while self.reader.position < end {
            blocking(|| self.reader.read(&self.connection, feed, end))?;
            if feed.is_full() {
                feed.flush().await?;
            }
        }
        feed.push(Captured::Commit(end));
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
        blocking(|| {
            let transaction =
                self.connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            if schema_version(&transaction)? != self.seen_version {
                return Err(Error::new(
                    crate::db::ErrorKind::Contended,
                    "the schema changed while capture was being set up",
                ));
            }
            let notes =
                install::install(&transaction, &self.owner, self.address.file_number()?, tables)?;
            for (number, logged) in install::sources(&transaction, Names(self.owner.id))? {
                self.reader.define(number, logged.into_definition());
            }
            self.installed_version = schema_version(&transaction)?;
            self.seen_version = self.installed_version;
            transaction.commit()?;
            Ok(notes)
        })
    }

    fn wants_review(&self) -> bool {
        self.seen_version != self.installed_version
    }

    async fn check_position(&mut self, position: Position) -> Result<()> {
        blocking(|| {
            let log = self.names().log();
            if !has_table(&self.connection, &log)? {
                return Err(Error::gap(format!("this database has no change log {log}")));
            }
            let (start, end, reached) = (self.log_start()?.0, self.log_end()?.0, position.0);
            match reached {
                _ if reached < start => Err(Error::gap(format!(
                    "the trail ends at entry {reached} and {log} starts after entry {start}"
                ))),
                _ if reached > end => Err(Error::gap(format!(
                    "the trail ends at entry {reached} and {log} has gone back to entry {end}"
                ))),
                _ => Ok(()),
            }
        })
    }

    async fn start(&mut self, resume: Option<Position>) -> Result<Started> {
        blocking(|| {
            self.purged = self.log_start()?;
            self.reader.position = resume.unwrap_or(self.purged);
            let own = install::captures(&self.connection)?
                .into_iter()
                .find(|capture| capture.group == self.owner.id);
            let origin =
                own.ok_or_else(|| Error::gap("this Extract's row of rgg_capture is gone"))?.origin;
            Ok(Started { origin, position: self.reader.position, notes: Vec::new() })
        })
    }

    async fn now(&mut self) -> Result<Position> {
        blocking(|| self.log_end())
    }

    async fn read(&mut self, feed: &mut Feed, goal: Option<Position>) -> Result<Position> {
        let deadline = Instant::now() + TURN;
        let [busy, quiet] = POLL_INTERVALS;
        let mut interval = quiet;
        while Instant::now() < deadline && goal.is_none_or(|goal| self.reader.position < goal) {
            let end;
            // The version second: if it is unchanged, every entry up to `end` was logged whole.
            (end, self.seen_version) =
                blocking(|| Ok((self.log_end()?, schema_version(&self.connection)?)))?;
            if self.wants_review() {
                break;
            }
            if end < self.reader.position {
                self.check_position(self.reader.position).await?;
            } else if end > self.reader.position {
                self.send_until(feed, end).await?;
                interval = busy;
            } else {
                interval = quiet.min(interval * 2);
            }
            tokio::time::sleep(interval).await;
        }
        Ok(self.reader.position)
    }

    async fn release(&mut self, position: Position) -> Result<()> {
        let sql = format!("DELETE FROM {} WHERE position <= ?1", self.names().log());
        while self.purged < position {
            let until = position.0.min(self.purged.0 + ENTRIES_PER_PURGE);
            match blocking(|| Ok(self.connection.execute(&sql, [until.cast_signed()])?)) {
                // The entries can wait for the next release.
                Err(error) if error.kind == crate::db::ErrorKind::Contended => break,
                result => result?,
            };
            self.purged = Position(until);
            // A waiting writer only polls for the lock, so it needs a gap in which to take it.
            tokio::time::sleep(POLL_INTERVALS[0]).await;
        }
        Ok(())
    }

    async fn teardown(&mut self) -> Result<Vec<String>> {
        blocking(|| {
            let transaction =
                self.connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let notes = install::remove(&transaction, &self.owner)?;
            transaction.commit()?;
            Ok(notes)
        })
    }
}
