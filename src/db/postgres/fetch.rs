//! FETCHCOLS: reading from the table the large values that an update left out of the log.

use foldhash::HashMap;

use super::session::Session;
use super::statements::{Prepared, read_rows};
use super::{Address, catalog};
use crate::db::{Result, Shape};
use crate::name::TableName;
use crate::row::{Change, TableDef};

pub struct Fetcher {
    address: Address,
    /// By table, the columns to fetch.
    pub columns: HashMap<TableName, Vec<String>>,
    /// Its own, since the Extract's other connection is busy reading the log.
    session: Option<Session>,
    prepared: HashMap<TableName, Prepared>,
}

impl Fetcher {
    pub fn new(address: Address) -> Self {
        Self { address, columns: HashMap::default(), session: None, prepared: HashMap::default() }
    }

    /// The value may be from a later version of the row, and stays absent if the row is gone.
    pub async fn complete(&mut self, table: &TableDef, change: &mut Change) -> Result<()> {
        let (Change::Update { after, .. }, Some(wanted)) = (change, self.columns.get(&table.name))
        else {
            return Ok(());
        };
        let columns = 0..table.columns.len();
        let is_lacking = |column: &usize| {
            after[*column].is_absent() && wanted.contains(&table.columns[*column].name)
        };
        let lacking: Vec<usize> = columns.clone().filter(is_lacking).collect();
        if lacking.is_empty() {
            return Ok(());
        }
        let session = match &mut self.session {
            Some(session) => session,
            none => none.insert(Session::connect(&self.address).await?),
        };
        if self
            .prepared
            .get(&table.name)
            .is_none_or(|prepared| prepared.shape.columns != table.columns)
        {
            let current = catalog::describe(session, &table.name).await?;
            let key =
                columns.filter(|column| table.logs_before(&table.columns[*column].name)).collect();
            let shape = Shape {
                table: table.name.clone(),
                columns: table.columns.clone(),
                key,
                key_is_unique: true,
            };
            self.prepared.insert(table.name.clone(), Prepared::new(shape, &current)?);
        }
        let prepared = &self.prepared[&table.name];
        let statement = prepared.select(&[after], false)?;
        let found = session.fetch(statement.sql, statement.arguments).await?;
        if let Some((_, row)) = read_rows(&prepared.shape, &found)?.pop() {
            lacking.into_iter().for_each(|column| after[column] = row[column].clone());
        }
        Ok(())
    }
}
