//! Creating, renewing and removing an Extract's tables and triggers.

use rusqlite::{Connection, OptionalExtension};
use serde::{Deserialize, Serialize};

use super::log::{Names, value_columns};
use super::{catalog, column, has_table, triggers};
use crate::db::{Error, Owner, Result, START_AFRESH, Wanted, comma_separated, quote};
use crate::name::{Id, TableName};
use crate::row::{BeforeImage, Column, ColumnType, KeyStrength, TableDef, UniqueKey};

/// An update logs two values for each column, and SQLite allows a table 2,000.
const MAX_COLUMNS: usize = 990;
const FORMAT_VERSION: u32 = 1;

/// A table as the log's entries hold it. Stored as JSON.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Logged {
    table: String,
    columns: Vec<(String, ColumnType)>,
    key: Vec<String>,
}

impl Logged {
    pub fn of(table: &TableDef) -> Self {
        Self {
            table: table.name.table.clone(),
            columns: table
                .columns
                .iter()
                .map(|column| (column.name.clone(), column.kind.clone()))
                .collect(),
            key: table.naming_keys().next().map(|key| key.columns.clone()).unwrap_or_default(),
        }
    }

    pub fn into_definition(self) -> TableDef {
        let key = Some(self.key).filter(|key| !key.is_empty());
        TableDef {
            name: TableName::new("", self.table),
            columns: self
                .columns
                .into_iter()
                .map(|(name, kind)| Column::plain(name, kind))
                .collect(),
            keys: key
                .map(|columns| UniqueKey { columns, strength: KeyStrength::Strict })
                .into_iter()
                .collect(),
            before_image: BeforeImage::Whole,
            whole_image_statement: None,
            observes_order: false,
        }
    }
}

/// An Extract that captures from this file, or from the one that this is a copy of.
pub struct Capture {
    pub group: Id,
    pub origin: Id,
    pub file_number: i64,
}

pub fn captures(connection: &Connection) -> Result<Vec<Capture>> {
    if !has_table(connection, "rgg_capture")? {
        return Ok(Vec::new());
    }
    let mut captures = Vec::new();
    let mut statement = connection
        .prepare("SELECT group_id, origin, file_number, format FROM rgg_capture ORDER BY 1")?;
    for row in statement.query_map([], |row| row.try_into())? {
        let (id, origin, file_number, format): (String, String, i64, u32) = row?;
        if format > FORMAT_VERSION {
            return Err(Error::fatal(format!(
                "a newer rgg set up capture in this database, in format {format}"
            )));
        }
        let unreadable = |_| Error::fatal("a row of rgg_capture cannot be read");
        let (group, origin) =
            (id.parse().map_err(unreadable)?, origin.parse().map_err(unreadable)?);
        captures.push(Capture { group, origin, file_number });
    }
    Ok(captures)
}

pub fn sources(connection: &Connection, names: Names) -> Result<Vec<(u32, Logged)>> {
    let mut statement = connection
        .prepare(&format!("SELECT number, definition FROM {} ORDER BY 1", names.sources()))?;
    let rows = statement.query_map([], |row| row.try_into())?.map(|row| {
        let (number, json): (u32, String) = row?;
        let unreadable =
            |error| Error::fatal(format!("a row of {} cannot be read: {error}", names.sources()));
        Ok((number, serde_json::from_str(&json).map_err(unreadable)?))
    });
    rows.collect()
}

/// The tables that have all their triggers.
pub fn captured_tables(connection: &Connection, names: Names) -> Result<Vec<TableName>> {
    const SQL: &str = "
        SELECT tbl_name FROM sqlite_schema WHERE type = 'trigger' AND name GLOB ?1 || '*' GROUP BY 1 HAVING count(*) = ?2";
    let tables: Vec<String> = column(connection, SQL, (names.prefix(), triggers::PER_TABLE))?;
    Ok(tables.into_iter().map(|table| TableName::new("", table)).collect())
}

/// Brings the triggers in line with `tables`. The caller holds the write lock.
pub fn install(
    connection: &Connection,
    owner: &Owner,
    file_number: i64,
    tables: &[Wanted],
) -> Result<Vec<String>> {
    let names = Names(owner.id);
    let mut notes = register(connection, owner, file_number)?;
    let sources = sources(connection, names)?;
    let (mut kept, mut renewed) = (foldhash::HashSet::default(), Vec::new());
    for wanted in tables {
        let table = catalog::describe(connection, &wanted.table.name)?;
        let logged = Logged::of(&table.definition);
        if logged.columns.len() > MAX_COLUMNS {
            return Err(Error::fatal(format!(
                "{} has more than {MAX_COLUMNS} columns, which is the limit for capture",
                logged.table
            )));
        }
        let installed = triggers_on(connection, &logged.table)?;
        let is_captured = installed.iter().any(|(name, _)| name.starts_with(&names.prefix()));
        let latest = sources.iter().rfind(|(_, source)| source.table == logged.table);
        match latest.filter(|_| is_captured) {
            Some((_, earlier)) => require_nothing_missed(connection, earlier, &logged)?,
            None if wanted.must_be_empty && has_row(connection, &logged.table, "1")? => {
                return Err(wanted.rows_were_missed());
            }
            None => {}
        }
        let number = match latest.filter(|(_, source)| *source == logged) {
            Some((number, _)) => *number,
            None => add_source(connection, names, &logged)?,
        };
        let triggers = triggers::for_table(&names, number, &table);
        // The newest trigger fires first, and ours must log a write before others react to it.
        let newest = installed.iter().rev().take_while(|(name, _)| catalog::is_our_own(name));
        if !triggers.iter().all(|trigger| newest.clone().any(|(_, sql)| *sql == trigger.sql)) {
            for trigger in &triggers {
                connection.execute_batch(&format!(
                    "DROP TRIGGER IF EXISTS {}; {}",
                    trigger.name, trigger.sql
                ))?;
            }
            renewed.push(logged.table);
        }
        kept.extend(triggers.into_iter().map(|trigger| trigger.name));
    }
    for stale in
        objects(connection, names, "trigger")?.into_iter().filter(|name| !kept.contains(name))
    {
        connection.execute_batch(&format!("DROP TRIGGER {}", quote(&stale)))?;
    }
    if !renewed.is_empty() {
        notes.push(format!(
            "created the triggers {}… on {}",
            names.prefix(),
            comma_separated(renewed)
        ));
    }
    Ok(notes)
}

/// A copied file has the rows of the original's Extracts, and must not inherit their origin.
fn register(connection: &Connection, owner: &Owner, file_number: i64) -> Result<Vec<String>> {
    let (names, id) = (Names(owner.id), owner.id.to_string());
    let captures = captures(connection)?;
    if let Some(own) = captures.iter().find(|capture| capture.group == owner.id) {
        if own.file_number != file_number {
            connection.execute(
                "UPDATE rgg_capture SET file_number = ?2 WHERE group_id = ?1",
                (id, file_number),
            )?;
        }
        return Ok(Vec::new());
    }
    let mut notes = Vec::new();
    for copied in captures.iter().filter(|capture| capture.file_number != file_number) {
        let prefix = Names(copied.group).prefix();
        tracing::warn!(
            "this file is a copy of a captured database. Unless the original's Extract now reads it, drop \
             the tables and triggers {prefix}…, whose log nothing will empty"
        );
    }
    let origin = captures
        .iter()
        .find(|capture| capture.file_number == file_number)
        .map_or_else(Id::random, |capture| capture.origin);
    // AUTOINCREMENT, so that an emptied log does not use a position again.
    connection.execute_batch(&format!(
        "CREATE TABLE IF NOT EXISTS rgg_capture (group_id TEXT PRIMARY KEY, group_name TEXT, origin TEXT, file_number INTEGER, format INTEGER);
         CREATE TABLE {} (position INTEGER PRIMARY KEY AUTOINCREMENT, source INTEGER, entry INTEGER, v0);
         CREATE TABLE {} (source INTEGER, v0);
         CREATE TABLE {} (number INTEGER PRIMARY KEY, definition TEXT)",
        names.log(),
        names.held(),
        names.sources()
    ))?;
    let row = (id, &owner.name, origin.to_string(), file_number, FORMAT_VERSION);
    connection.execute("INSERT INTO rgg_capture VALUES (?1, ?2, ?3, ?4, ?5)", row)?;
    notes.push(format!(
        "created the table {}, which holds changes until they are read or `rgg teardown`",
        names.log()
    ));
    Ok(notes)
}

fn add_source(connection: &Connection, names: Names, logged: &Logged) -> Result<u32> {
    for table in [names.log(), names.held()] {
        let count = "SELECT count(*) FROM pragma_table_info(?1) WHERE name GLOB 'v*'";
        let width: u32 = connection.query_one(count, [&table], |row| row.get(0))?;
        for index in width as usize..2 * logged.columns.len() {
            connection.execute_batch(&format!(
                "ALTER TABLE {table} ADD COLUMN {}",
                value_columns([index])
            ))?;
        }
    }
    let json = serde_json::to_string(logged).expect("a definition has only string keys");
    let insert =
        format!("INSERT INTO {} (definition) VALUES (?1) RETURNING number", names.sources());
    Ok(connection.query_one(&insert, [json], |row| row.get(0))?)
}

/// The triggers do not log a column that was added after them. That is harmless only while every
/// row still has the column's default.
fn require_nothing_missed(connection: &Connection, earlier: &Logged, now: &Logged) -> Result<()> {
    for (name, _) in now.columns.iter().skip(earlier.columns.len()) {
        let default = "SELECT coalesce(dflt_value, 'NULL') FROM pragma_table_info(?1, 'main') WHERE name = ?2";
        let default: Option<String> =
            connection.query_one(default, [&now.table, name], |row| row.get(0)).optional()?;
        if let Some(default) = default
            && has_row(
                connection,
                &now.table,
                &format!("{} IS NOT ({default}) COLLATE BINARY", quote(name)),
            )?
        {
            let message = format!(
                "values were written to the new column {name} of {} before it could be captured",
                now.table
            );
            return Err(Error::fatal(message).with_help(START_AFRESH));
        }
    }
    Ok(())
}

fn has_row(connection: &Connection, table: &str, condition: &str) -> Result<bool> {
    Ok(connection
        .prepare(&format!("SELECT 1 FROM {} WHERE {condition}", quote(table)))?
        .exists([])?)
}

/// Names and statements, oldest first.
fn triggers_on(connection: &Connection, table: &str) -> Result<Vec<(String, String)>> {
    let sql = "SELECT name, sql FROM sqlite_schema WHERE type = 'trigger' AND tbl_name = ?1 COLLATE NOCASE ORDER BY rowid";
    Ok(connection
        .prepare_cached(sql)?
        .query_map([table], |row| row.try_into())?
        .collect::<rusqlite::Result<_>>()?)
}

fn objects(connection: &Connection, names: Names, kind: &str) -> Result<Vec<String>> {
    column(
        connection,
        "SELECT name FROM sqlite_schema WHERE type = ?1 AND name GLOB ?2 || '*'",
        (kind, names.prefix()),
    )
}

/// The caller holds the write lock.
pub fn remove(connection: &Connection, owner: &Owner) -> Result<Vec<String>> {
    let names = Names(owner.id);
    let mut notes = Vec::new();
    for kind in ["trigger", "table"] {
        let objects = objects(connection, names, kind)?;
        for name in &objects {
            connection.execute_batch(&format!("DROP {kind} {}", quote(name)))?;
        }
        notes.extend(
            objects
                .first()
                .map(|_| format!("dropped {} {kind}s {}…", objects.len(), names.prefix())),
        );
    }
    if has_table(connection, "rgg_capture")? {
        connection
            .execute("DELETE FROM rgg_capture WHERE group_id = ?1", [owner.id.to_string()])?;
        if !has_row(connection, "rgg_capture", "1")? {
            connection.execute_batch("DROP TABLE rgg_capture")?;
        }
    }
    Ok(notes)
}
