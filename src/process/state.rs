//! What a site remembers of a group, in `dirchk`. Positions are not here: an Extract's is the end
//! of its trail, and a Replicat's is in its target.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::PathBuf;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Group;
use super::fault::{Fault, Result};
use crate::db::Owner;
use crate::durable;
use crate::name::Id;

const FORMAT_VERSION: u32 = 1;

/// Holding one is what makes a process the site's only copy of the group.
pub struct StateFile<T> {
    pub path: PathBuf,
    pub state: State<T>,
    /// The file did not exist, so the id is new.
    pub is_new: bool,
    name: String,
    saved: Vec<u8>,
    _lock: File,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct State<T> {
    format_version: u32,
    pub id: Id,
    /// The trails that the group was using when it was torn down.
    pub retired_trails: Vec<Id>,
    /// Earlier ids of which a teardown found no trace. It may have been given the wrong database.
    unfound_ids: Vec<Id>,
    #[serde(flatten)]
    pub details: T,
}

impl<T: Default + Serialize + DeserializeOwned> StateFile<T> {
    pub fn open(group: &Group, extension: &str) -> Result<Self> {
        let name = group.name.value.to_string();
        let folder = group.site.join("dirchk");
        durable::create_folder(&folder).map_err(Fault::file(&folder))?;
        let lock_path = folder.join(format!("{name}.lock"));
        let lock = durable::private_file()
            .append(true)
            .open(&lock_path)
            .map_err(Fault::file(&lock_path))?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::Error(error) => Fault::file(&lock_path)(error),
            TryLockError::WouldBlock => {
                let message = format!(
                    "another copy of {name} is already running, and holds {}",
                    lock_path.display()
                );
                Fault::group("already-running", message, "stop the other copy first")
            }
        })?;

        let path = folder.join(format!("{name}.{extension}"));
        let (state, saved) = match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => (State::new(), Vec::new()),
            read => read
                .and_then(|json| Ok((from_versioned_json(&json, FORMAT_VERSION)?, json)))
                .map_err(Fault::file(&path))?,
        };
        Ok(Self { path, state, is_new: saved.is_empty(), name, saved, _lock: lock })
    }

    pub fn owner(&self) -> Owner {
        Owner { name: self.name.clone(), id: self.state.id }
    }

    pub fn save(&mut self) -> Result<()> {
        let json = serde_json::to_vec_pretty(&self.state)
            .map_err(io::Error::from)
            .map_err(Fault::file(&self.path))?;
        if json != self.saved {
            durable::replace(&self.path, &json).map_err(Fault::file(&self.path))?;
            (self.saved, self.is_new) = (json, false);
        }
        Ok(())
    }

    /// The group as it is now, then those of its earlier lives that may have left something behind.
    pub fn owners(&self) -> Vec<Owner> {
        let ids = [self.state.id].into_iter().chain(self.state.unfound_ids.iter().copied());
        ids.map(|id| Owner { name: self.name.clone(), id }).collect()
    }

    /// Makes the group a new one, which knows that these trails are from an earlier life. `removed`
    /// has a teardown's notes for each of [`Self::owners`]; they are returned as one list.
    pub fn retire(&mut self, trails: Vec<Id>, removed: Vec<Vec<String>>) -> Result<Vec<String>> {
        let was_unused = |id: &Id| *id == self.state.id && trails.is_empty();
        let unfound = self.owners().into_iter().zip(&removed).filter(|(_, notes)| notes.is_empty());
        let unfound_ids = unfound.map(|(owner, _)| owner.id).filter(|id| !was_unused(id)).collect();
        let retired_trails = [std::mem::take(&mut self.state.retired_trails), trails].concat();
        self.state = State { retired_trails, unfound_ids, ..State::new() };
        self.save()?;
        Ok(removed.concat())
    }
}

impl<T: Default> State<T> {
    fn new() -> Self {
        let (retired_trails, unfound_ids) = (Vec::new(), Vec::new());
        Self {
            format_version: FORMAT_VERSION,
            id: Id::random(),
            retired_trails,
            unfound_ids,
            details: T::default(),
        }
    }
}

/// Reads JSON whose `format_version` is at most `newest`. A later one may be laid out in any way.
pub fn from_versioned_json<T: DeserializeOwned>(json: &[u8], newest: u32) -> io::Result<T> {
    #[derive(Deserialize)]
    struct Versioned {
        format_version: u32,
    }
    match serde_json::from_slice::<Versioned>(json)?.format_version {
        version if version > newest => Err(io::Error::other(format!(
            "it has format version {version}, and this rgg reads up to version {newest}"
        ))),
        _ => Ok(serde_json::from_slice(json)?),
    }
}
