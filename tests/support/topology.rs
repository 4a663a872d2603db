//! The usual arrangements of sites, and running one scenario over several kinds of database.

use super::{
    Engine, Outcome, Running, Site, TRAIL, assert_same_table, deliver, numbers, rgg, start,
};

pub const ALL_TABLES: &str = "TABLE public.*;";
pub const MAP_ALL: &str = "MAP public.*, TARGET public.*;";

/// The kinds of database at the source and at the target.
#[derive(Debug, Clone, Copy)]
pub struct Pair(pub Engine, pub Engine);

impl Pair {
    /// Short for [`OneWay::of_events`] between two new sites.
    #[track_caller]
    pub fn event_flow(self) -> OneWay {
        OneWay::of_events(Site::new(self.0), Site::new(self.1))
    }
}

pub const POSTGRES: Pair = Pair(Engine::Postgres, Engine::Postgres);
pub const SQLITE: Pair = Pair(Engine::Sqlite, Engine::Sqlite);

/// Makes a test of each listed `fn(Pair)` for each pair in a set, as in
/// `scenarios!(from_sqlite: first, second)`. A scenario left off the list is dead code, and warns.
#[macro_export]
macro_rules! scenarios {
    ($set:ident: $($scenario:ident),+ $(,)?) => {
        $(mod $scenario { $crate::scenarios!(@$set $scenario); })+
    };
    (@every_pair $scenario:ident) => {
        $crate::scenarios!(@from_postgres $scenario);
        $crate::scenarios!(@from_sqlite $scenario);
    };
    (@from_postgres $scenario:ident) => {
        $crate::scenarios!(@test $scenario postgres_to_postgres Postgres Postgres);
        $crate::scenarios!(@test $scenario postgres_to_sqlite Postgres Sqlite);
    };
    (@from_sqlite $scenario:ident) => {
        $crate::scenarios!(@test $scenario sqlite_to_postgres Sqlite Postgres);
        $crate::scenarios!(@test $scenario sqlite_to_sqlite Sqlite Sqlite);
    };
    (@like_pairs $scenario:ident) => {
        $crate::scenarios!(@test $scenario postgres_to_postgres Postgres Postgres);
        $crate::scenarios!(@test $scenario sqlite_to_sqlite Sqlite Sqlite);
    };
    // Where both sites write, the two mixed pairs are one and the same.
    (@two_way $scenario:ident) => {
        $crate::scenarios!(@like_pairs $scenario);
        $crate::scenarios!(@test $scenario postgres_to_sqlite Postgres Sqlite);
    };
    (@test $scenario:ident $name:ident $source:ident $target:ident) => {
        #[test]
        fn $name() {
            use $crate::support::{Engine, Pair};
            super::$scenario(Pair(Engine::$source, Engine::$target));
        }
    };
}

/// The Extract `ext` at one site feeding the Replicat `rep` at another.
pub struct OneWay {
    pub source: Site,
    pub target: Site,
}

impl OneWay {
    /// Two sites that have both run `setup`, with parameters that replicate every table.
    #[track_caller]
    pub fn new(pair: Pair, setup: &str) -> Self {
        Self::between(Site::new(pair.0), Site::new(pair.1), setup)
    }

    #[track_caller]
    pub fn between(source: Site, target: Site, setup: &str) -> Self {
        for site in [&source, &target] {
            site.connect().execute(setup);
        }
        Self { source, target }.extract(ALL_TABLES).replicat(MAP_ALL)
    }

    /// Two sites that replicate [`EVENTS`], already capturing.
    #[track_caller]
    pub fn of_events(source: Site, target: Site) -> Self {
        Self::between(source, target, EVENTS).logging_whole_rows().capturing()
    }

    pub fn extract(self, parameters: &str) -> Self {
        self.source.write_extract(parameters);
        self
    }

    pub fn replicat(self, parameters: &str) -> Self {
        self.target.write_replicat("rep", &self.source, parameters);
        self
    }

    pub fn logging_whole_rows(self) -> Self {
        self.source.log_whole_rows();
        self
    }

    pub fn rolling_over_each_megabyte(self) -> Self {
        let declaration = format!("ADD EXTTRAIL ./{TRAIL}, EXTRACT ext, MEGABYTES 1\n");
        self.source.write("dirprm/ext.oby", &declaration);
        self
    }

    /// Makes the first run, from which changes are captured.
    #[track_caller]
    pub fn capturing(self) -> Self {
        self.deliver();
        self
    }

    pub fn sites(&self) -> [&Site; 2] {
        [&self.source, &self.target]
    }

    #[track_caller]
    pub fn deliver(&self) -> Outcome {
        deliver(&self.sites())
    }

    #[track_caller]
    pub fn try_deliver(&self) -> Outcome {
        rgg("run").sites(&self.sites()).until_idle()
    }

    /// Commits `sql` at the source and delivers it.
    #[track_caller]
    pub fn replicate(&self, sql: &str) -> Outcome {
        self.source.commit(sql);
        self.deliver()
    }

    #[track_caller]
    pub fn start(&self) -> Running {
        start(&self.sites())
    }

    #[track_caller]
    pub fn assert_events_arrived_once(&self, count: usize) {
        assert_eq!(self.target.count("event"), count);
        self.assert_same("event");
    }

    #[track_caller]
    pub fn assert_same(&self, table: &str) {
        assert_same_table(&self.sites(), table);
    }
}

/// Two sites that both take writes, each with the Extract `ext` and the Replicat `rep`.
pub struct TwoWay {
    pub a: Site,
    pub b: Site,
}

impl TwoWay {
    /// Two sites that have both run `setup`, already capturing, with the same Replicat parameters.
    #[track_caller]
    pub fn new(pair: Pair, setup: &str, replicat: &str) -> Self {
        Self::with_rules(pair, setup, ALL_TABLES, [replicat; 2])
    }

    #[track_caller]
    pub fn with_rules(pair: Pair, setup: &str, extract: &str, replicats: [&str; 2]) -> Self {
        let (a, b) = (Site::new(pair.0), Site::new(pair.1));
        for (site, other, replicat) in [(&a, &b, replicats[0]), (&b, &a, replicats[1])] {
            site.connect().execute(setup);
            site.log_whole_rows();
            site.create_superuser(APPLIER);
            site.write_extract(extract);
            site.write_replicat("rep", other, replicat);
        }
        let sites = Self { a, b };
        sites.deliver();
        sites
    }

    pub fn sites(&self) -> [&Site; 2] {
        [&self.a, &self.b]
    }

    #[track_caller]
    pub fn deliver(&self) -> Outcome {
        deliver(&self.sites())
    }

    /// Commits at both sites before either hears from the other, then delivers.
    #[track_caller]
    pub fn cross(&self, at_a: &str, at_b: &str) -> Outcome {
        self.a.commit(at_a);
        self.b.commit(at_b);
        self.deliver()
    }

    #[track_caller]
    pub fn assert_both_hold(&self, table: &str, rows: &[&str]) {
        assert_eq!(self.a.table(table), rows, "at site A");
        assert_eq!(self.b.table(table), rows, "at site B");
    }
}

/// A table for tests that count rows. Having no key, it shows a replay as a duplicate.
pub const EVENTS: &str = "CREATE TABLE event (n integer, note text)";

/// Inserts the events numbered `first` to `last`.
pub fn events(first: usize, last: usize) -> String {
    format!("INSERT INTO event SELECT n, 'event number ' || n FROM {}", numbers(first, last))
}

/// A login for `USERID` and `EXCLUDEUSER` to name.
pub const APPLIER: &str = "applier";
