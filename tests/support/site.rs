//! A site: a folder of parameter files and the empty database that they name.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use tempfile::TempDir;

use super::{Server, Session, files_under, scratch_folder, write_file};

pub const SQLITE_FILE: &str = "app.db";

/// The trail of a site's Extract, from the site's folder.
pub const TRAIL: &str = "dirdat/aa";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Engine {
    Postgres,
    Sqlite,
}

pub struct Site {
    folder: TempDir,
    database: Database,
}

enum Database {
    Postgres { server: Arc<Server>, name: String },
    Sqlite,
}

/// The folder.
impl Site {
    pub fn new(engine: Engine) -> Self {
        match engine {
            Engine::Postgres => Self::on(&Server::shared()),
            Engine::Sqlite => Self::with(Database::Sqlite),
        }
    }

    pub fn on(server: &Arc<Server>) -> Self {
        static CREATED: AtomicUsize = AtomicUsize::new(0);
        let name = format!("site_{}", CREATED.fetch_add(1, Ordering::Relaxed));
        // The other strategy logs the whole template, which every slot would have to read past.
        server.connect().execute(&format!("CREATE DATABASE {name} STRATEGY FILE_COPY"));
        Self::with(Database::Postgres { server: Arc::clone(server), name })
    }

    fn with(database: Database) -> Self {
        let site = Self { folder: scratch_folder(), database };
        if site.engine() == Engine::Sqlite {
            site.write(SQLITE_FILE, "");
        }
        site.connect_rgg_to(&site.url());
        site
    }

    /// Sets what the name `app`, which this site's groups use, stands for.
    pub fn connect_rgg_to(&self, url: &str) {
        self.write("rgg.toml", &format!("[databases]\napp = {url:?}\n"));
    }

    /// Writes the Extract `ext`, which feeds [`TRAIL`].
    pub fn write_extract(&self, parameters: &str) {
        let text = format!("EXTRACT ext\nSOURCEDB app\nEXTTRAIL ./{TRAIL}\n{parameters}\n");
        self.write("dirprm/ext.prm", &text);
    }

    /// Writes a Replicat that reads the trail of `source`. Its `parameters` start on line 3.
    pub fn write_replicat(&self, group: &str, source: &Site, parameters: &str) {
        let text = format!("REPLICAT {group}\nTARGETDB app\n{parameters}\n");
        self.write(&format!("dirprm/{group}.prm"), &text);
        let source = source.folder().file_name().unwrap().display();
        let declaration = format!("ADD REPLICAT {group}, EXTTRAIL ../{source}/{TRAIL}\n");
        self.write(&format!("dirprm/{group}.oby"), &declaration);
    }

    pub fn write(&self, name: &str, text: &str) {
        write_file(&self.path(name), text);
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder().join(name)
    }

    pub fn group_count(&self) -> usize {
        let files = files_under(&self.path("dirprm"));
        files.iter().filter(|file| file.extension() == Some("prm".as_ref())).count()
    }

    pub fn trail_files(&self) -> Vec<PathBuf> {
        let numbered = (0..).map(|number| self.path(&format!("{TRAIL}{number:09}")));
        numbered.take_while(|file| file.exists()).collect()
    }

    /// What the Replicat `rep` has discarded.
    pub fn discards(&self) -> String {
        fs::read_to_string(self.path("dirrpt/rep.dsc")).unwrap_or_default()
    }
}

/// The database. Each call opens its own connection, so a server may restart between two.
impl Site {
    pub fn engine(&self) -> Engine {
        match self.database {
            Database::Postgres { .. } => Engine::Postgres,
            Database::Sqlite => Engine::Sqlite,
        }
    }

    pub fn url(&self) -> String {
        match &self.database {
            Database::Postgres { server, name } => server.url(name),
            Database::Sqlite => format!("sqlite:{}", self.path(SQLITE_FILE).display()),
        }
    }

    /// The URL with another `user` or `user:password`.
    pub fn url_as(&self, login: &str) -> String {
        self.url().replace("//postgres@", &format!("//{login}@"))
    }

    #[track_caller]
    pub fn connect(&self) -> Session {
        match self.database {
            Database::Postgres { .. } => Session::postgres(&self.url()),
            Database::Sqlite => Session::sqlite(&self.path(SQLITE_FILE)),
        }
    }

    /// Runs statements as one transaction.
    #[track_caller]
    pub fn commit(&self, sql: &str) {
        self.connect().transact(sql);
    }

    #[track_caller]
    pub fn rows(&self, query: &str) -> Vec<String> {
        self.connect().rows(query)
    }

    #[track_caller]
    pub fn value(&self, query: &str) -> String {
        self.connect().value(query)
    }

    #[track_caller]
    pub fn table(&self, name: &str) -> Vec<String> {
        self.connect().table(name)
    }

    #[track_caller]
    pub fn count(&self, table: &str) -> usize {
        self.value(&format!("SELECT count(*) FROM {table}")).parse().unwrap()
    }

    /// Makes the database log whole before images of its tables, as SQLite capture always does.
    pub fn log_whole_rows(&self) {
        if self.engine() == Engine::Postgres {
            for table in self.rows("SELECT tablename FROM pg_tables WHERE schemaname = 'public'") {
                self.commit(&format!("ALTER TABLE {table} REPLICA IDENTITY FULL"));
            }
        }
    }

    /// Changes a PostgreSQL setting for all later sessions of this database.
    pub fn set_default(&self, setting: &str, value: &str) {
        let database = self.value("SELECT current_database()");
        self.commit(&format!("ALTER DATABASE {database} SET {setting} = '{value}'"));
    }

    /// Creates a login that may do anything. A SQLite login is only a name, and needs no creating.
    pub fn create_superuser(&self, name: &str) {
        if self.engine() == Engine::Postgres {
            // Roles belong to the server, so another test may have made it, or be making it now.
            self.commit(&format!(
                "DO $$ BEGIN CREATE ROLE {name} LOGIN SUPERUSER;
                 EXCEPTION WHEN duplicate_object OR unique_violation THEN NULL; END $$"
            ));
        }
    }
}

impl Drop for Site {
    /// Frees the slots of the database, which would hold the shared server's WAL.
    fn drop(&mut self) {
        if let Database::Postgres { server, name } = &self.database
            && let Ok(mut client) =
                postgres::Client::connect(&server.url("postgres"), postgres::NoTls)
        {
            let _ = client.batch_execute(&format!("DROP DATABASE {name} WITH (FORCE)"));
        }
    }
}

/// Fails with the rows that differ unless `table` is the same at all `sites`.
#[track_caller]
pub fn assert_same_table(sites: &[&Site], table: &str) {
    let expected = sites[0].table(table);
    for (index, site) in sites.iter().enumerate().skip(1) {
        let mut surplus = BTreeMap::<String, i64>::new();
        for row in site.table(table) {
            *surplus.entry(row).or_default() += 1;
        }
        for row in &expected {
            *surplus.entry(row.clone()).or_default() -= 1;
        }
        surplus.retain(|_, copies| *copies != 0);
        let sample =
            surplus.iter().take(10).map(|(row, copies)| format!("\n{copies:+} {row:.200}"));
        assert!(
            surplus.is_empty(),
            "{table} at site {index} differs from site 0 in {} rows:{}",
            surplus.len(),
            sample.collect::<String>()
        );
    }
}

/// A table expression, the same on both databases, whose column `n` counts from `first` to `last`.
pub fn numbers(first: usize, last: usize) -> String {
    format!(
        "(WITH RECURSIVE up (n) AS (SELECT {first} UNION ALL SELECT n + 1 FROM up WHERE n < {last})
          SELECT n FROM up) AS numbers"
    )
}
