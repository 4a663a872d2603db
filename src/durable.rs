//! Writing small files so that a crash leaves the old content or the new, never a mixture.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

/// Options for a file that may hold users' rows, which other accounts must not read.
pub fn private_file() -> fs::OpenOptions {
    let mut options = File::options();
    options.create(true).mode(0o640);
    options
}

/// Creates or replaces `path`, and the folders above it. Returns the file, open at its end.
pub fn replace(path: &Path, content: &[u8]) -> io::Result<File> {
    let folder = folder_of(path);
    create_folder(folder)?;
    let temporary = path.with_added_extension("new");
    let mut file = private_file().write(true).truncate(true).open(&temporary)?;
    file.write_all(content)?;
    file.sync_all()?;
    fs::rename(&temporary, path)?;
    File::open(folder)?.sync_all()?;
    Ok(file)
}

pub fn create_folder(folder: &Path) -> io::Result<()> {
    if !folder.is_dir() {
        let parent = folder_of(folder);
        create_folder(parent)?;
        fs::create_dir_all(folder)?;
        File::open(parent)?.sync_all()?;
    }
    Ok(())
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
