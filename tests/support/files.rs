//! Folders of test data.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use walkdir::WalkDir;

pub fn scratch_folder() -> TempDir {
    tempfile::Builder::new().prefix("rgg-test-").tempdir().unwrap()
}

/// Every file under `folder` in name order, and none if there is no such folder.
pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    entries.filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path()).collect()
}

pub fn write_file(path: &Path, content: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

/// The files of a folder at one moment.
pub struct FolderCopy(Vec<(PathBuf, Vec<u8>)>);

impl FolderCopy {
    pub fn of(folder: &Path) -> Self {
        let read = |file: PathBuf| {
            (file.strip_prefix(folder).unwrap().to_owned(), fs::read(&file).unwrap())
        };
        Self(files_under(folder).into_iter().map(read).collect())
    }

    /// Makes `folder` hold these files and no others.
    pub fn restore_to(&self, folder: &Path) {
        for file in files_under(folder) {
            fs::remove_file(file).unwrap();
        }
        for (name, content) in &self.0 {
            write_file(&folder.join(name), content);
        }
    }
}
