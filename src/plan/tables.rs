//! `TABLE` and `MAP` statements.

use serde::{Deserialize, Serialize};

use super::{ColumnName, ConflictRules, TablePattern};
use crate::diagnostic::Located;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TableRule {
    pub source: Located<TablePattern>,
    pub operations: Operations,
    pub key_columns: Option<Vec<ColumnName>>,
    /// `GETBEFORECOLS`.
    pub before_columns: ColumnsByOperation,
    /// `FETCHCOLS` or `FETCHCOLSEXCEPT`.
    pub fetch_columns: Option<FetchColumns>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MapRule {
    pub source: Located<TablePattern>,
    pub target: Located<TablePattern>,
    pub operations: Operations,
    pub key_columns: Option<Vec<ColumnName>>,
    /// `COMPARECOLS`.
    pub compare_columns: ColumnsByOperation,
    pub conflicts: ConflictRules,
}

/// The positional `GET…` and `IGNORE…` switches in force at a statement.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Operations {
    pub inserts: bool,
    pub updates: bool,
    pub deletes: bool,
    pub truncates: Truncates,
}

impl Default for Operations {
    fn default() -> Self {
        Self { inserts: true, updates: true, deletes: true, truncates: Truncates::Unstated }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Truncates {
    Get,
    Ignore,
    /// Extract captures them; a Replicat that meets one stops.
    Unstated,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ColumnsByOperation {
    pub on_update: Option<Located<UpdateColumns>>,
    pub on_delete: Option<Located<ColumnSet>>,
}

impl ColumnsByOperation {
    pub fn exceeds_key_on_update(&self) -> bool {
        self.on_update.as_ref().is_some_and(|set| set.value != UpdateColumns::Fixed(ColumnSet::Key))
    }

    pub fn exceeds_key_on_delete(&self) -> bool {
        self.on_delete.as_ref().is_some_and(|set| set.value != ColumnSet::Key)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum UpdateColumns {
    /// `KEYANDMOD`, which means nothing for a delete.
    KeyAndModified,
    Fixed(ColumnSet),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ColumnSet {
    All,
    Key,
    KeyIncluding(Vec<ColumnName>),
    AllExcluding(Vec<ColumnName>),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FetchColumns {
    Only(Vec<ColumnName>),
    /// With an empty list, `FETCHCOLS (*)`.
    AllExcept(Vec<ColumnName>),
}
