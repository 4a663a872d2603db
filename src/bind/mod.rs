//! Binds a plan's statements to real tables, and reports what does not fit.

mod capture;
mod map;
mod rules;

pub use self::capture::{Capture, check_capture, select};
pub use self::map::{BoundMap, Matching, bind_map, check_map, find_target};
use crate::diagnostic::{Diagnostic, closest};
use crate::name::TableName;
use crate::plan::{ColumnName, Identifier, TablePattern};

/// The name that `wanted` means. Where several differ only in case, the exact spelling wins, and
/// then lower case, to which SQL folds an unquoted name.
fn find_name(wanted: &Identifier, names: &[&str]) -> Option<usize> {
    let matching = names.iter().enumerate().filter(|(_, name)| wanted.matches(name));
    let rank = |name: &str| (name != wanted.text, name != wanted.text.to_lowercase());
    matching.min_by_key(|(_, name)| rank(name)).map(|(index, _)| index)
}

/// Looks up columns in one table and collects the mistakes.
struct Columns<'a> {
    table: &'a TableName,
    names: Vec<&'a str>,
    mistakes: Vec<Diagnostic>,
}

impl<'a> Columns<'a> {
    fn new(table: &'a TableName, names: Vec<&'a str>) -> Self {
        Self { table, names, mistakes: Vec::new() }
    }

    fn find(&mut self, wanted: &ColumnName) -> Option<usize> {
        let found = find_name(&wanted.value, &self.names);
        if found.is_none() {
            let help = match closest(&wanted.value.text, self.names.iter().copied()) {
                Some(name) => format!("did you mean `{name}`?"),
                None => format!("its columns are {}", self.names.join(", ")),
            };
            let message = format!("{} has no column {}", self.table, wanted.value);
            let mistake = Diagnostic::error("unknown-column", &wanted.at, message);
            self.mistakes.push(mistake.with_label("no such column").with_help(help));
        }
        found
    }

    fn find_all(&mut self, wanted: &[ColumnName]) -> Vec<usize> {
        wanted.iter().filter_map(|column| self.find(column)).collect()
    }

    fn all_except(&mut self, unwanted: &[ColumnName]) -> Vec<usize> {
        let unwanted = self.find_all(unwanted);
        (0..self.names.len()).filter(|column| !unwanted.contains(column)).collect()
    }

    /// The columns of a `GETBEFORECOLS` or `COMPARECOLS` clause. The key is in every such set.
    fn set(&mut self, set: &crate::plan::ColumnSet) -> Vec<usize> {
        use crate::plan::ColumnSet::{All, AllExcluding, Key, KeyIncluding};
        match set {
            All => self.all_except(&[]),
            Key => Vec::new(),
            KeyIncluding(columns) => self.find_all(columns),
            AllExcluding(columns) => self.all_except(columns),
        }
    }

    /// The indexes of these exact names, if all are here.
    fn exactly(&self, names: &[String]) -> Option<Vec<usize>> {
        names.iter().map(|wanted| self.names.iter().position(|name| name == wanted)).collect()
    }
}

/// Whether a pattern covers a table. Where a database has no schemas, that part is only a label.
pub fn covers(pattern: &TablePattern, table: &TableName) -> bool {
    if table.schema.is_empty() {
        pattern.table.matches_pattern(&table.table)
    } else {
        pattern.matches(table)
    }
}

/// Says that a statement names a table which the database lacks.
pub fn unknown_table(
    pattern: &TablePattern,
    at: &crate::diagnostic::Location,
    database: &str,
    tables: &[TableName],
) -> Diagnostic {
    let names: Vec<String> = tables.iter().map(ToString::to_string).collect();
    let elsewhere = tables.iter().position(|name| pattern.table.matches(&name.table));
    let candidates = || names.iter().map(String::as_str);
    let guess = elsewhere
        .map(|index| names[index].as_str())
        .or_else(|| closest(&pattern.to_string(), candidates()))
        .or_else(|| closest(&pattern.table.text, candidates()));
    Diagnostic::error("unknown-table", at, format!("{database} has no table {pattern}"))
        .with_label("no such table")
        .with_help(guess.map_or("create the table, or correct the name".to_owned(), |name| {
            format!("did you mean `{name}`?")
        }))
}
