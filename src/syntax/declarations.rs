//! The `ADD` commands of a GGSCI script, read as facts about a site and never executed.

use std::path::Path;

use pest::Parser as _;

use super::source::SourceFile;
use super::unquote;
use crate::diagnostic::Located;

#[derive(pest_derive::Parser)]
#[grammar = "grammar/declarations.pest"]
struct Grammar;

/// Names and paths are as they were written.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Declaration {
    /// `ADD REPLICAT group, EXTTRAIL trail`.
    Replicat { group: String, trail: String },
    /// `ADD EXTRACT group, EXTTRAILSOURCE trail`.
    Pump { group: String, trail: String },
    /// `ADD EXTTRAIL path, MEGABYTES megabytes`.
    Trail { path: String, megabytes: Option<u32> },
}

/// The declarations in an `.oby` file. Every other line is passed over.
pub fn declarations(file_name: &str, text: &str) -> Vec<Located<Declaration>> {
    let file = SourceFile::new(Path::new(file_name), text);
    let read = |(start, line): (usize, &str)| {
        let command = Grammar::parse(Rule::command, line).ok()?.next()?;
        let (rule, span) = (command.as_rule(), command.as_span());
        let mut values = command
            .into_inner()
            .map(|value| unquote(value.as_str()).unwrap_or_else(|| value.as_str().to_owned()));
        let (first, second) = (values.next()?, values.next());
        let value = match rule {
            Rule::replicat => Declaration::Replicat { group: first, trail: second? },
            Rule::pump => Declaration::Pump { group: first, trail: second? },
            _ => Declaration::Trail { path: first, megabytes: second.and_then(|n| n.parse().ok()) },
        };
        Some(Located { value, at: file.locate(start + span.start()..start + span.end()) })
    };
    file.lines().filter_map(read).collect()
}
