//! Reaching into what a source keeps for its Extract, as a crash or an administrator might.

use std::fs;

use super::{Engine, SQLITE_FILE, Site, wait_until};

impl Site {
    /// Evaluates `expression` over this database's rows of `pg_replication_slots`.
    pub fn slots(&self, expression: &str) -> Vec<String> {
        self.rows(&format!(
            "SELECT {expression} FROM pg_replication_slots WHERE database = current_database()"
        ))
    }

    /// Drops the Extract's slot and returns its name.
    pub fn drop_slot(&self) -> String {
        let slot = self.idle_slot();
        self.value(&format!("SELECT pg_drop_replication_slot('{slot}')"));
        slot
    }

    /// Returns the function that makes the source forget all that Extract confirms from now on.
    /// On SQLite that also undoes the application's later writes.
    pub fn save_capture_position(&self) -> Box<dyn FnOnce() + '_> {
        if self.engine() == Engine::Sqlite {
            return Box::new(self.back_up_sqlite());
        }
        let copy = |from: &str, to: &str| {
            self.value(&format!("SELECT pg_copy_logical_replication_slot('{from}', '{to}')"));
        };
        let slot = self.idle_slot();
        let saved = self.value("SELECT 'saved_' || current_database()");
        copy(&slot, &saved);
        Box::new(move || {
            self.drop_slot();
            copy(&saved, &slot);
        })
    }

    /// Takes a backup, and returns the function that puts the database back to it.
    pub fn back_up_sqlite(&self) -> impl FnOnce() {
        let file = self.path(SQLITE_FILE);
        let empty_the_wal = || self.connect().execute("PRAGMA wal_checkpoint(TRUNCATE)");
        empty_the_wal();
        let content = fs::read(&file).unwrap();
        move || {
            empty_the_wal();
            fs::write(file, content).unwrap();
        }
    }

    /// The server may take a moment to notice that the slot's reader has gone.
    fn idle_slot(&self) -> String {
        wait_until("no slot is in use", || self.slots("active").iter().all(|active| active == "f"));
        self.slots("slot_name").into_iter().find(|slot| slot.starts_with("rgg_")).unwrap()
    }
}
