//! Parameter files on disk.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use walkdir::WalkDir;

use crate::compile::{Compilation, FileKind, Input, compile};
use crate::diagnostic::{Diagnostic, Location};
use crate::syntax::limits;

/// The text of a file, whatever its encoding.
pub fn read_text(path: &Path) -> io::Result<String> {
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let mut bytes = Vec::new();
    File::open(path)?.take(limits::FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > limits::FILE_BYTES {
        return Err(io::Error::other(format!(
            "it is larger than {} MiB",
            limits::FILE_BYTES >> 20
        )));
    }
    Ok(String::from_utf8(bytes).unwrap_or_else(|other| {
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(other.as_bytes(), true);
        // A byte order mark overrides the guess.
        detector.guess(None, Utf8Detection::Deny).decode(other.as_bytes()).0.into_owned()
    }))
}

/// Each path that is a file, and the `.prm` files under each that is a folder, in name order and
/// once each. Hidden folders are passed over.
pub fn find_parameter_files(paths: &[PathBuf]) -> io::Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for root in paths {
        if !fs::metadata(root).map_err(|error| about(root, &error))?.is_dir() {
            found.push(root.clone());
            continue;
        }
        let walk = WalkDir::new(root).sort_by_file_name().into_iter();
        let is_hidden = |name: &std::ffi::OsStr| name.as_encoded_bytes().starts_with(b".");
        for entry in walk.filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry.file_name()))
        {
            let path = entry?.into_path();
            if path.extension().is_some_and(|end| end.eq_ignore_ascii_case("prm")) && !path.is_dir()
            {
                found.push(path.strip_prefix(".").unwrap_or(&path).to_owned());
            }
        }
    }
    let mut seen = HashSet::new();
    found.retain(|path| seen.insert(std::path::absolute(path).unwrap_or_else(|_| path.clone())));
    Ok(found)
}

fn about(path: &Path, error: &io::Error) -> io::Error {
    let message = match path.to_string_lossy() {
        // It may hold a password.
        path if path.contains("://") => "a URL was given where a path belongs".to_owned(),
        path => format!("cannot read `{path}`: {error}"),
    };
    io::Error::new(error.kind(), message)
}

/// The parent of the `dirprm` that `file` is in, or else the working directory.
pub fn site_of(file: &Path) -> PathBuf {
    let is_dirprm =
        |folder: &Path| folder.file_name().is_some_and(|name| name.eq_ignore_ascii_case("dirprm"));
    let folder = file.parent().unwrap_or(Path::new(""));
    let site = match folder.ancestors().find(|folder| is_dirprm(folder)) {
        Some(dirprm) => dirprm.parent().unwrap_or(Path::new("")).to_owned(),
        // Inside `dirprm`, the typed path does not show it.
        None if std::path::absolute(file)
            .is_ok_and(|full| full.parent().is_some_and(is_dirprm)) =>
        {
            folder.join("..")
        }
        None => PathBuf::new(),
    };
    if site.as_os_str().is_empty() { ".".into() } else { site }
}

/// Reads a file, and hands it with its surroundings to `work`.
pub fn with_input<T>(path: &Path, work: impl FnOnce(Input<'_>) -> T) -> io::Result<T> {
    let text = read_text(path).map_err(|error| about(path, &error))?;
    Ok(work(Input { path, text: &text, site: &site_of(path), files: &read_text }))
}

/// Compiles a file. One that cannot be read gives an `unreadable-file` error.
pub fn compile_path(path: &Path) -> Compilation {
    with_input(path, compile).unwrap_or_else(|error| {
        let file = path.to_string_lossy().into();
        let at = Location { file, line: 1, column: 1, length: 0, called_from: None };
        let diagnostics = vec![Diagnostic::error("unreadable-file", &at, error.to_string())];
        Compilation { kind: FileKind::Fragment, plan: None, diagnostics }
    })
}
