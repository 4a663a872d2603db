//! The units that Replicat's stages hand each other.

use std::sync::Arc;

use crate::bind::{BoundMap, Matching};
use crate::db::Handle;
use crate::mapping::MappedColumn;
use crate::name::TableName;
use crate::plan::MapRule;
use crate::row::{Change, ColumnType, Layout, Route};

/// One MAP, bound to one source table and its target.
pub struct Binding {
    pub rule: MapRule,
    pub source: Arc<Layout>,
    pub target: TableName,
    pub map: BoundMap,
    pub handle: Handle,
    /// Numbers the target table, for counting and for keeping its changes in order.
    pub table: usize,
    pub observes_order: bool,
}

impl Binding {
    /// Whether an insert must look for its row first, since a rule says what to do if it is there.
    pub fn probes_inserts(&self) -> bool {
        self.map.matching != Matching::WholeRow && self.map.rules.insert_row_exists.is_some()
    }

    /// Whether rows are compared on text that the target rewrites, as PostgreSQL rewrites SQLite's JSON.
    pub fn compares_foreign_text(&self) -> bool {
        let is_foreign = |column: &MappedColumn| {
            column.converts && matches!(column.target.kind, ColumnType::Other(_))
        };
        let compares = self.rule.compare_columns != Default::default()
            || self.map.matching != Matching::Unique;
        compares && self.map.mapping.columns.iter().any(is_foreign)
    }
}

/// The changes that use one binding and came by one route. Only those can share a statement.
pub struct Lane {
    pub binding: Arc<Binding>,
    pub route: Route,
}

pub type LaneId = usize;

#[derive(Clone)]
pub struct Step {
    pub action: Action,
    pub place: Place,
}

#[derive(Clone)]
pub enum Action {
    /// A change that has been mapped.
    Row(LaneId, Change),
    Truncate(Vec<LaneId>),
    /// Only counted, under a table's number.
    Skip(usize, Skipped),
}

#[derive(Clone, Copy)]
pub enum Skipped {
    Ignored,
    Returned,
}

/// Where a record is in the trail.
#[derive(Debug, Clone, Copy)]
pub struct Place {
    pub sequence: u32,
    pub offset: u64,
}
