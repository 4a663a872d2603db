//! An Extract's log table: its layout, and reading it back as changes.

use foldhash::HashMap;
use rusqlite::Connection;

use crate::db::{Captured, Error, Feed, Result, comma_separated};
use crate::name::Id;
use crate::row::{Change, Position, Row, TableDef, Value, same};

/// The names of one Extract's tables and triggers.
#[derive(Debug, Clone, Copy)]
pub struct Names(pub Id);

impl Names {
    pub fn prefix(self) -> String {
        format!("rgg_{}_", self.0)
    }

    pub fn log(self) -> String {
        self.prefix() + "log"
    }

    pub fn held(self) -> String {
        self.prefix() + "held"
    }

    /// Says which table and columns each number in the log stands for.
    pub fn sources(self) -> String {
        self.prefix() + "sources"
    }

    pub fn trigger(self, number: u32, role: &str) -> String {
        format!("{}{number}_{role}", self.prefix())
    }
}

/// What a row of the log says.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Entry {
    Insert = 1,
    /// The old values, then the new.
    Update = 2,
    Delete = 3,
    /// The next entry's REPLACE removed this row.
    Displaced = 4,
    /// A Replicat's [`crate::db::Mark`]. It writes an empty one before it commits.
    Mark = 5,
}

pub fn value_columns(indexes: impl IntoIterator<Item = usize>) -> String {
    comma_separated(indexes.into_iter().map(|index| format!("v{index}")))
}

/// Reads the log in order.
pub struct LogReader {
    names: Names,
    tables: HashMap<u32, Table>,
    /// The last entry that was read.
    pub position: Position,
    /// Changes of one statement that a later entry may yet alter.
    waiting: Vec<(u32, Change)>,
    waiting_are_displaced: bool,
}

struct Table {
    definition: TableDef,
    key: Vec<usize>,
    is_announced: bool,
}

impl LogReader {
    /// Few enough that a read never keeps a writer waiting for long.
    const ENTRIES_PER_READ: u64 = 2000;

    pub fn new(names: Names) -> Self {
        Self {
            names,
            tables: HashMap::default(),
            position: Position::default(),
            waiting: Vec::new(),
            waiting_are_displaced: false,
        }
    }

    pub fn define(&mut self, number: u32, definition: TableDef) {
        let names =
            definition.naming_keys().next().map(|key| key.columns.clone()).unwrap_or_default();
        let key = (0..definition.columns.len())
            .filter(|index| names.contains(&definition.columns[*index].name))
            .collect();
        self.tables.entry(number).or_insert(Table { definition, key, is_announced: false });
    }

    /// Reads some of the entries up to `end`, which must be the end of a transaction.
    pub fn read(&mut self, connection: &Connection, feed: &mut Feed, end: Position) -> Result<()> {
        let sql = format!(
            "SELECT * FROM {} WHERE position > ?1 AND position <= ?2 ORDER BY position",
            self.names.log()
        );
        let last = Position(end.0.min(self.position.0 + Self::ENTRIES_PER_READ));
        let mut statement = connection.prepare_cached(&sql)?;
        let mut rows = statement.query([self.position.0.cast_signed(), last.0.cast_signed()])?;
        while self.position < last && !feed.is_full() {
            let next = self.position.0 + 1;
            let row = rows.next()?.filter(|row| row.get(0) == Ok(next.cast_signed()));
            self.take(
                row.ok_or_else(|| {
                    Error::gap(format!("entry {next} is missing from {}", self.names.log()))
                })?,
                feed,
            )?;
            self.position = Position(next);
        }
        if self.position == end {
            self.release(feed);
        }
        Ok(())
    }

    fn take(&mut self, row: &rusqlite::Row, feed: &mut Feed) -> Result<()> {
        const FIRST_VALUE: usize = 3;
        let (number, entry): (u32, u8) = (row.get(1)?, row.get(2)?);
        let unreadable = || Error::fatal("an entry of the change log cannot be read");
        if entry == Entry::Mark as u8 {
            self.release(feed);
            feed.push(Captured::Mark(
                serde_json::from_str(&row.get::<_, String>(FIRST_VALUE)?)
                    .map_err(|_| unreadable())?,
            ));
            return Ok(());
        }
        let table = self.tables.get_mut(&number).ok_or_else(unreadable)?;
        if !std::mem::replace(&mut table.is_announced, true) {
            feed.push(Captured::Table(number, Box::new(table.definition.clone())));
        }
        let width = table.definition.columns.len();
        let image = |which: usize| {
            (0..width)
                .map(|index| row.get(FIRST_VALUE + which * width + index))
                .collect::<rusqlite::Result<Row>>()
        };
        let change = match entry {
            _ if entry == Entry::Insert as u8 => Change::Insert { after: image(0)? },
            _ if entry == Entry::Update as u8 => Change::update(image(0)?, image(1)?),
            _ if entry == Entry::Delete as u8 || entry == Entry::Displaced as u8 => {
                Change::Delete { before: image(0)? }
            }
            _ => return Err(unreadable()),
        };
        self.accept(number, change, entry == Entry::Displaced as u8, feed);
        Ok(())
    }

    fn accept(&mut self, number: u32, mut change: Change, is_displaced: bool, feed: &mut Feed) {
        let key = &self.tables[&number].key;
        let has_key = |row: &Row, other: &Row| {
            !key.is_empty()
                && key.iter().all(|column| {
                    same(&row[*column], &other[*column]) && row[*column] != Value::Null
                })
        };
        if self.waiting_are_displaced {
            // To replace a row under its own key is to update it.
            if let Change::Insert { after } = &change
                && let Some(index) = self
                    .waiting
                    .iter()
                    .position(|(table, old)| *table == number && has_key(old.locator(), after))
            {
                change =
                    Change::update(self.waiting.remove(index).1.locator().clone(), after.clone());
            }
        } else if let [(table, Change::Update { before, after, .. })] = &self.waiting[..]
            && *table == number
            && has_key(before, after)
            && change.after() == Some(before)
            && change.before() != Some(after)
        {
            // An application's trigger that is newer than ours fires first. If it updates the same
            // row, that update is logged ahead of the write that caused it.
            self.waiting.insert(0, (number, change));
            return;
        }
        if !(is_displaced && self.waiting_are_displaced) {
            self.release(feed);
        }
        self.waiting.push((number, change));
        self.waiting_are_displaced = is_displaced;
    }

    /// Sends the waiting changes under the position of the last entry read.
    fn release(&mut self, feed: &mut Feed) {
        for (number, change) in self.waiting.drain(..) {
            feed.push(Captured::At(self.position));
            feed.push(Captured::Change(number, change));
        }
    }
}
