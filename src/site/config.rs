//! A site's own files: `rgg.toml`, and the `ADD` commands in its `.oby` scripts.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use walkdir::WalkDir;

use crate::diagnostic::{Diagnostic, Located, Location};
use crate::files::read_text;
use crate::syntax::{Declaration, declarations};

pub struct Site {
    pub folder: PathBuf,
    pub config: Config,
    pub declarations: Vec<Located<Declaration>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// A name or a URL.
    pub default_database: Option<String>,
    /// URLs by name.
    pub databases: BTreeMap<String, String>,
    /// By alias.
    pub logins: BTreeMap<String, Login>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Login {
    pub user: String,
    pub password_env: Option<String>,
}

impl Site {
    pub fn load(folder: &Path) -> Result<Self, Box<Diagnostic>> {
        let path = tidy(&folder.join("rgg.toml"));
        let config = match read_text(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Config::default(),
            text => parse(&path, &text.map_err(|error| mistake(&path, 1, error))?)?,
        };
        let mut found = Vec::new();
        for scripts in [folder.to_owned(), folder.join("dirprm"), folder.join("diroby")] {
            for entry in
                WalkDir::new(scripts).max_depth(1).sort_by_file_name().into_iter().flatten()
            {
                let path = tidy(entry.path());
                if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("oby")) {
                    let text = read_text(&path).map_err(|error| mistake(&path, 1, error))?;
                    found.extend(declarations(&path.to_string_lossy(), &text));
                }
            }
        }
        Ok(Self { folder: folder.to_owned(), config, declarations: found })
    }

    /// Relative paths start at the site's folder.
    pub fn path(&self, written: &str) -> PathBuf {
        tidy(&self.folder.join(written))
    }
}

/// The path without `.` parts.
fn tidy(path: &Path) -> PathBuf {
    path.components().filter(|part| *part != std::path::Component::CurDir).collect()
}

fn parse(path: &Path, text: &str) -> Result<Config, Box<Diagnostic>> {
    toml::from_str(text).map_err(|error| {
        let line = error.span().map_or(0, |span| text[..span.start].matches('\n').count()) + 1;
        // The parser repeats a value of the wrong type, and that may be a URL with a password.
        let message = error.message();
        let expected =
            message.rsplit_once(", expected ").filter(|_| message.starts_with("invalid"));
        mistake(
            path,
            line as u32,
            expected.map_or(message.to_owned(), |(_, expected)| format!("expected {expected}")),
        )
    })
}

/// Column 0 is no place in a line, so the line, which may hold a password, is not quoted.
fn mistake(path: &Path, line: u32, cause: impl std::fmt::Display) -> Box<Diagnostic> {
    let at = Location {
        file: path.to_string_lossy().into(),
        line,
        column: 0,
        length: 0,
        called_from: None,
    };
    Box::new(Diagnostic::error(
        "site-file",
        &at,
        format!("cannot read {}: {cause}", path.display()),
    ))
}
