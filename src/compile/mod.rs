//! From a parameter file to its plan. Every front door calls [`compile`], so they all agree.

mod conflicts;
mod connection;
mod kind;
mod lower;
mod tables;
mod trails;

use std::collections::HashSet;

pub use self::kind::FileKind;
use crate::diagnostic::Diagnostic;
use crate::plan::Plan;
pub use crate::syntax::{Files, Input};
use crate::syntax::{expand, parse};

#[derive(Debug)]
pub struct Compilation {
    pub kind: FileKind,
    /// `None` if there is an error, or if the file describes no process that has a group.
    pub plan: Option<Plan>,
    /// In the order of the text.
    pub diagnostics: Vec<Diagnostic>,
}

impl Compilation {
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }
}

pub fn compile(input: Input<'_>) -> Compilation {
    let expansion = expand(input);
    let (statements, mut diagnostics) = parse(&expansion);
    diagnostics.extend_from_slice(expansion.diagnostics());
    let kind = FileKind::of(input.path, &statements);
    if kind != FileKind::Fragment {
        diagnostics.extend(expansion.unknown_macros());
    }
    let plan = lower::lower(kind, &statements, &expansion, &mut diagnostics);
    let diagnostics = in_reading_order(diagnostics);
    let plan = plan.filter(|_| !diagnostics.iter().any(Diagnostic::is_error));
    Compilation { kind, plan, diagnostics }
}

fn in_reading_order(mut diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
    // A macro can paste one argument, and its mistake, several times.
    let mut seen = HashSet::new();
    diagnostics.retain(|diagnostic| seen.insert(diagnostic.clone()));
    diagnostics.sort_by_cached_key(|Diagnostic { at, .. }| {
        let outermost = at.calls().last().unwrap_or(at);
        (outermost.file.clone(), outermost.line, outermost.column, at.line, at.column)
    });
    diagnostics
}
