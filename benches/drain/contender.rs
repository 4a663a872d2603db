//! The ways of getting a backlog from the source to a target.

use std::time::{Duration, Instant};

use crate::support::{ALL_TABLES, Site, deliver, rgg, wait_at_most, wait_until};
use crate::workload::Workload;

/// The table that the last transaction of a backlog writes to.
pub const FINISH_LINE: &str = "finish_line";

const TIME_LIMIT: Duration = Duration::from_secs(3600);

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Contender {
    NativeText,
    NativeBinary,
    Rgg,
}

impl Contender {
    pub const ALL: [Self; 3] = [Self::NativeText, Self::NativeBinary, Self::Rgg];

    /// Starts capture, and leaves delivery switched off.
    pub fn subscribe(self, source: &Site, target: &Site, workload: Workload) {
        if self == Self::Rgg {
            source.write_extract(ALL_TABLES);
            target.write_replicat("rep", source, workload.maps());
            deliver(&[source, target]);
            return;
        }
        // An unquoted name, so PostgreSQL folds it to lower case.
        source.commit(&format!("CREATE PUBLICATION {self:?} FOR TABLES IN SCHEMA public"));
        target.connect().execute(&format!(
            "CREATE SUBSCRIPTION {self:?} CONNECTION '{}' PUBLICATION {self:?}
             WITH (enabled = false, copy_data = false, binary = {})",
            source.url(),
            self == Self::NativeBinary,
        ));
    }

    /// Delivers the whole backlog, and returns how long that took.
    pub fn drain(self, source: &Site, target: &Site, verbose: bool) -> Duration {
        match self {
            Self::NativeText | Self::NativeBinary => self.drain_natively(target),
            Self::Rgg => drain_with_rgg(source, target, verbose),
        }
    }

    fn drain_natively(self, target: &Site) -> Duration {
        let mut session = target.connect();
        session.execute(&format!("ALTER SUBSCRIPTION {self:?} ENABLE"));
        wait_until("the apply worker starts", || {
            !session.rows("SELECT FROM pg_stat_subscription WHERE pid IS NOT NULL").is_empty()
        });
        let started = Instant::now();
        wait_at_most(TIME_LIMIT, "the backlog is applied", || {
            !session.table(FINISH_LINE).is_empty()
        });
        let time = started.elapsed();
        session.execute(&format!("DROP SUBSCRIPTION {self:?}"));
        time
    }
}

fn drain_with_rgg(source: &Site, target: &Site, verbose: bool) -> Duration {
    let mut command = rgg("run").sites(&[source, target]).arg("--until-idle");
    if let Ok(filter) = std::env::var("RGG_LOG") {
        command = command.env("RGG_LOG", &filter);
    }
    let started = Instant::now();
    let outcome = command.spawn().finish_within(TIME_LIMIT).succeeds();
    let time = started.elapsed();
    if verbose {
        eprint!("{}", outcome.printed());
    }
    time
}
