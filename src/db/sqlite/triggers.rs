//! The triggers that write one table's changes to an Extract's log.
//!
//! Values go into plain columns with no affinity, so each keeps its storage class and content.
//!
//! REPLACE removes the rows in its way without firing their delete trigger. So before a write, the
//! rows that it collides with are copied to a holding table, and after it those that are gone are
//! logged as displaced.

use super::catalog::{Table, Term, UniqueIndex};
use super::log::{Entry, Names, value_columns};
use crate::db::{comma_separated, joined, quote};

pub const PER_TABLE: u32 = 5;

pub struct Trigger {
    pub name: String,
    pub sql: String,
}

/// `number` stands for the table, with these columns, in the log.
pub fn for_table(names: &Names, number: u32, table: &Table) -> Vec<Trigger> {
    let sql = Sql { names, number, table, name: quote(&table.definition.name.table) };
    let (held, name) = (names.held(), &sql.name);
    let (old, new) = (sql.values("OLD."), sql.values("NEW."));
    let is_old = sql.same_row("", "OLD.");
    let moves = sql.changes_a_unique_value();
    let forget_old =
        format!("DELETE FROM {held} WHERE source = {number} AND {};", sql.is_held("OLD."));
    [
        ("hold_insert", format!("BEFORE INSERT ON {name} {}", sql.hold("1", "1"))),
        (
            "hold_update",
            format!("BEFORE UPDATE ON {name} {}", sql.hold(&moves, &format!("NOT ({is_old})"))),
        ),
        (
            "insert",
            format!(
                "AFTER INSERT ON {name} BEGIN {} {} END",
                sql.log_displaced("1"),
                sql.log(Entry::Insert, &[&new])
            ),
        ),
        (
            "update",
            format!(
                "AFTER UPDATE ON {name} BEGIN {} {} END",
                sql.log_displaced(&moves),
                sql.log(Entry::Update, &[&old, &new])
            ),
        ),
        // With recursive triggers on, this one does fire for a displaced row.
        (
            "delete",
            format!(
                "AFTER DELETE ON {name} BEGIN {forget_old} {} END",
                sql.log(Entry::Delete, &[&old])
            ),
        ),
    ]
    .into_iter()
    .map(|(role, definition)| {
        let name = names.trigger(number, role);
        Trigger { sql: format!("CREATE TRIGGER {name} {definition}"), name }
    })
    .collect()
}

struct Sql<'a> {
    names: &'a Names,
    number: u32,
    table: &'a Table,
    name: String,
}

impl Sql<'_> {
    fn width(&self) -> usize {
        self.table.definition.columns.len()
    }

    fn values(&self, prefix: &str) -> String {
        comma_separated(
            self.table
                .definition
                .columns
                .iter()
                .map(|column| format!("{prefix}{}", quote(&column.name))),
        )
    }

    fn log(&self, entry: Entry, images: &[&str]) -> String {
        let (log, columns) = (self.names.log(), value_columns(0..images.len() * self.width()));
        let values = comma_separated(images);
        format!(
            "INSERT INTO {log} (source, entry, {columns}) VALUES ({}, {}, {values});",
            self.number, entry as u8
        )
    }

    /// A held row has its values, then its locator.
    fn hold(&self, when: &str, among: &str) -> String {
        let (held, name, number) = (self.names.held(), &self.name, self.number);
        let locator = comma_separated(&self.table.locator);
        let mut collisions: Vec<String> =
            self.table.unique_indexes.iter().map(|index| self.collides(index)).collect();
        collisions.push(self.same_row("", "NEW."));
        let queries: Vec<String> = collisions
            .iter()
            .map(|test| format!("SELECT {locator} FROM {name} WHERE {test} AND {among}"))
            .collect();
        let any = joined(queries.iter().map(|query| format!("EXISTS ({query})")), " OR ");
        let columns = value_columns(0..self.width() + self.table.locator.len());
        format!(
            "WHEN ({when}) AND ({any} OR EXISTS (SELECT 1 FROM {held} WHERE source = {number})) BEGIN \
               DELETE FROM {held} WHERE source = {number}; \
               INSERT INTO {held} (source, {columns}) SELECT {number}, {}, {locator} FROM {name} WHERE ({locator}) IN ({}); END",
            self.values(""),
            joined(queries, " UNION ALL ")
        )
    }

    fn collides(&self, index: &UniqueIndex) -> String {
        let columns = self
            .table
            .definition
            .columns
            .iter()
            .map(|column| format!("NEW.{0} AS {0}", quote(&column.name)));
        let new_row = comma_separated(columns);
        let test = |Term { sql, column, collation }: &Term| match column {
            Some(_) => format!("{sql} = NEW.{sql} COLLATE {}", quote(collation)),
            None => format!(
                "({sql}) = (SELECT {sql} FROM (SELECT {new_row})) COLLATE {}",
                quote(collation)
            ),
        };
        let condition = index.condition.iter().map(|condition| format!("({condition})"));
        joined(index.terms.iter().map(test).chain(condition), " AND ")
    }

    /// A held row was displaced unless it is still there. The new row may have taken its very place.
    fn log_displaced(&self, when: &str) -> String {
        let (log, held, columns) =
            (self.names.log(), self.names.held(), value_columns(0..self.width()));
        format!(
            "INSERT INTO {log} (source, entry, {columns}) SELECT source, {}, {columns} FROM {held} \
             WHERE source = {} AND ({when}) AND NOT EXISTS (SELECT 1 FROM {} WHERE {} AND NOT ({}));",
            Entry::Displaced as u8,
            self.number,
            self.name,
            self.is_held(""),
            self.same_row("", "NEW.")
        )
    }

    fn is_held(&self, prefix: &str) -> String {
        let (held, width) = (self.names.held(), self.width());
        let parts = self.table.locator.iter().enumerate();
        joined(
            parts.map(|(index, part)| {
                format!("{prefix}{part} = {held}.{}", value_columns([width + index]))
            }),
            " AND ",
        )
    }

    fn same_row(&self, left: &str, right: &str) -> String {
        joined(
            self.table.locator.iter().map(|part| format!("{left}{part} = {right}{part}")),
            " AND ",
        )
    }

    /// Only such an update can displace a row.
    fn changes_a_unique_value(&self) -> String {
        let indexed: Option<Vec<Vec<String>>> =
            self.table.unique_indexes.iter().map(UniqueIndex::plain_columns).collect();
        let Some(indexed) = indexed else { return "1".to_owned() };
        let columns = indexed
            .iter()
            .flatten()
            .map(|name| quote(name))
            .chain(self.table.locator.iter().cloned());
        joined(
            columns.map(|column| format!("OLD.{column} IS NOT NEW.{column} COLLATE BINARY")),
            " OR ",
        )
    }
}
