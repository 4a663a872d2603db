//! Turns a change to a source table into a change to a target table.

use crate::row::{Change, Column, Misfit, Row, Value, fit};

/// The target columns that a MAP writes. Mapped rows hold these columns, in this order.
#[derive(Debug, Clone)]
pub struct Mapping {
    pub columns: Vec<MappedColumn>,
}

#[derive(Debug, Clone)]
pub struct MappedColumn {
    pub target: Column,
    /// The source column. These rise from one mapped column to the next.
    pub source: usize,
    /// The two types differ.
    pub converts: bool,
}

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum MappingError {
    #[error("in column {column}, {misfit}")]
    Misfit { column: String, misfit: Misfit },
    #[error("column {column} cannot hold NULL")]
    Null { column: String },
    #[error("the trail does not hold the old value of {column}")]
    NotLogged { column: String },
}

impl Mapping {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().map(|column| column.target.name.as_str())
    }

    pub fn targets(&self) -> Vec<Column> {
        self.columns.iter().map(|column| column.target.clone()).collect()
    }

    /// Rewrites the change in place. After an error it has the mapped shape, partly converted.
    pub fn apply(&self, change: &mut Change) -> Result<(), MappingError> {
        let (before, after) = match change {
            Change::Insert { after } => (None, Some(after)),
            Change::Delete { before } => (Some(before), None),
            Change::Update { before, after, modified } => {
                self.project(modified);
                (Some(before), Some(after))
            }
        };
        let mut images = [before, after];
        images.iter_mut().flatten().for_each(|row| self.project(row));
        let [before, after] = images;
        for (column, value) in self.columns.iter().zip(before.into_iter().flatten()) {
            if column.converts && !value.is_null() {
                column.fit(value)?;
            }
        }
        for (column, value) in self.columns.iter().zip(after.into_iter().flatten()) {
            if column.converts || value.is_null() {
                column.fit(value)?;
            }
        }
        Ok(())
    }

    /// Fits values that a conflict rule has computed.
    pub fn fit(
        &self,
        row: &mut Row,
        mut columns: impl Iterator<Item = usize>,
    ) -> Result<(), MappingError> {
        columns.try_for_each(|column| self.columns[column].fit(&mut row[column]))
    }

    fn project<T>(&self, row: &mut Vec<T>) {
        if row.len() != self.columns.len() {
            for (index, column) in self.columns.iter().enumerate() {
                row.swap(index, column.source);
            }
            row.truncate(self.columns.len());
        }
    }
}

impl MappedColumn {
    fn fit(&self, value: &mut Value) -> Result<(), MappingError> {
        let column = || self.target.name.clone();
        if value.is_null() && !self.target.nullable {
            return Err(MappingError::Null { column: column() });
        }
        *value = fit(value.clone(), &self.target.kind)
            .map_err(|misfit| MappingError::Misfit { column: column(), misfit })?;
        Ok(())
    }
}
