//! The application's connection to a database of either kind.

use std::path::Path;

use postgres::{NoTls, SimpleQueryMessage};
use rusqlite::types::ValueRef;

use super::PATIENCE;

pub enum Session {
    Postgres(Box<postgres::Client>),
    Sqlite(rusqlite::Connection),
}

impl Session {
    #[track_caller]
    pub fn postgres(url: &str) -> Self {
        Self::Postgres(Box::new(postgres::Client::connect(url, NoTls).unwrap()))
    }

    #[track_caller]
    pub fn sqlite(path: &Path) -> Self {
        let connection = rusqlite::Connection::open(path).unwrap();
        connection.busy_timeout(PATIENCE).unwrap();
        connection.execute_batch("PRAGMA synchronous = OFF").unwrap();
        Self::Sqlite(connection)
    }

    /// Runs statements that must succeed.
    #[track_caller]
    pub fn execute(&mut self, sql: &str) {
        if let Err(error) = self.try_execute(sql) {
            panic!("{error}\nin: {sql}");
        }
    }

    pub fn try_execute(&mut self, sql: &str) -> Result<(), String> {
        match self {
            Self::Postgres(client) => client.batch_execute(sql).map_err(|e| format!("{e:?}")),
            Self::Sqlite(connection) => connection.execute_batch(sql).map_err(|e| e.to_string()),
        }
    }

    /// Runs statements as one transaction, again if it was chosen as a deadlock's victim.
    #[track_caller]
    pub fn transact(&mut self, sql: &str) {
        let begin = match self {
            Self::Postgres(_) => "BEGIN",
            Self::Sqlite(_) => "BEGIN IMMEDIATE",
        };
        while let Err(error) = self.try_execute(&format!("{begin}; {sql}; COMMIT")) {
            assert!(error.contains("deadlock detected"), "{error}\nin: {sql}");
            self.execute("ROLLBACK");
        }
    }

    /// Each row as its values with `|` between them, such as `1|bolt|NULL`.
    #[track_caller]
    pub fn rows(&mut self, query: &str) -> Vec<String> {
        let rows = match self {
            Self::Postgres(client) => postgres_rows(client, query).map_err(|e| format!("{e:?}")),
            Self::Sqlite(connection) => sqlite_rows(connection, query).map_err(|e| e.to_string()),
        };
        match rows {
            Ok(rows) => rows.iter().map(|values| values.join("|")).collect(),
            Err(error) => panic!("{error}\nin: {query}"),
        }
    }

    /// The result of a query that gives exactly one row.
    #[track_caller]
    pub fn value(&mut self, query: &str) -> String {
        let mut rows = self.rows(query);
        assert_eq!(rows.len(), 1, "expected one row from: {query}");
        rows.remove(0)
    }

    /// All rows of a table, sorted as text so that the order is the same on every database.
    #[track_caller]
    pub fn table(&mut self, name: &str) -> Vec<String> {
        let mut rows = self.rows(&format!("SELECT * FROM {name}"));
        rows.sort();
        rows
    }
}

fn postgres_rows(
    client: &mut postgres::Client,
    query: &str,
) -> Result<Vec<Vec<String>>, postgres::Error> {
    let values = |message: &SimpleQueryMessage| {
        let SimpleQueryMessage::Row(row) = message else { return None };
        Some((0..row.len()).map(|index| row.get(index).unwrap_or("NULL").to_owned()).collect())
    };
    Ok(client.simple_query(query)?.iter().filter_map(values).collect())
}

fn sqlite_rows(
    connection: &rusqlite::Connection,
    query: &str,
) -> rusqlite::Result<Vec<Vec<String>>> {
    let mut statement = connection.prepare(query)?;
    let width = statement.column_count();
    let values = |row: &rusqlite::Row| (0..width).map(|i| row.get_ref(i).map(show)).collect();
    statement.query_map([], values)?.collect()
}

/// A SQLite value as PostgreSQL would print it.
fn show(value: ValueRef) -> String {
    match value {
        ValueRef::Null => "NULL".to_owned(),
        ValueRef::Integer(number) => number.to_string(),
        ValueRef::Real(number) => number.to_string(),
        ValueRef::Text(bytes) => String::from_utf8_lossy(bytes).into_owned(),
        ValueRef::Blob(bytes) => format!("\\x{}", hex::encode(bytes)),
    }
}
