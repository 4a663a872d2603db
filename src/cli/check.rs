//! `rgg check`.

use std::collections::HashSet;
use std::io;
use std::path::PathBuf;

use serde::Serialize;

use super::render::Renderer;
use super::{Failure, Format, note, print};
use crate::diagnostic::{Diagnostic, Location, Severity, counted};
use crate::files::{compile_path, find_parameter_files};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Files, or folders to search for .prm files
    #[arg(default_value = ".", value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// How to print the findings
    #[arg(long, value_enum, default_value = "human")]
    format: Format,
}

pub(super) fn run(args: &Args) -> Result<(), Failure> {
    let files =
        find_parameter_files(&args.paths).map_err(|error| Failure::Usage(error.to_string()))?;
    if files.is_empty() {
        return Err(Failure::Usage("found no .prm files to check".to_owned()));
    }
    // A mistake in a library is found again through each file that includes it.
    let mut seen = HashSet::new();
    let mut findings: Vec<_> =
        files.iter().flat_map(|file| compile_path(file).diagnostics).collect();
    findings.retain(|finding| seen.insert(finding.clone()));

    let count = |severity| findings.iter().filter(|finding| finding.severity == severity).count();
    let (errors, warnings) = (count(Severity::Error), count(Severity::Warning));
    let outcome = match (errors, warnings) {
        (0, 0) => "no problems".to_owned(),
        _ => format!("{}, {}", counted(errors, "error"), counted(warnings, "warning")),
    };
    let summary = format!("Checked {}: {outcome}.\n", counted(files.len(), "file"));
    match args.format {
        Format::Human => {
            print(&(Renderer::for_stream(&io::stdout()).render_all(&findings) + &summary))?
        }
        Format::Json => {
            let findings: Vec<_> = findings.iter().map(Finding::from).collect();
            let json = serde_json::to_string_pretty(&findings).expect("findings are plain data");
            print(&(json + "\n"))?;
            note(&summary);
        }
    }
    if errors == 0 { Ok(()) } else { Err(Failure::Reported) }
}

/// One object of the JSON output. Scripts rely on these names.
#[derive(Serialize)]
struct Finding<'a> {
    code: &'a str,
    severity: Severity,
    message: &'a str,
    #[serde(flatten)]
    at: Place<'a>,
    help: Option<&'a str>,
    related: Vec<Related<'a>>,
}

#[derive(Serialize)]
struct Related<'a> {
    message: &'a str,
    #[serde(flatten)]
    at: Place<'a>,
}

#[derive(Serialize)]
struct Place<'a> {
    file: &'a str,
    line: u32,
    column: u32,
    length: u32,
}

impl<'a> From<&'a Diagnostic> for Finding<'a> {
    fn from(diagnostic: &'a Diagnostic) -> Self {
        let related =
            diagnostic.other_places().map(|(at, message)| Related { message, at: at.into() });
        Self {
            code: diagnostic.code,
            severity: diagnostic.severity,
            message: &diagnostic.message,
            at: (&diagnostic.at).into(),
            help: diagnostic.help.as_deref(),
            related: related.collect(),
        }
    }
}

impl<'a> From<&'a Location> for Place<'a> {
    fn from(at: &'a Location) -> Self {
        Self { file: &at.file, line: at.line, column: at.column, length: at.length }
    }
}
