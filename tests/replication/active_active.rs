//! Two sites that both take writes.

use crate::scenarios;
use crate::support::*;

scenarios!(two_way:
    an_insert_arrives_once_and_does_not_come_back,
    the_later_of_two_updates_or_inserts_wins_at_both,
    a_double_delete_is_recorded_at_both,
    an_update_beats_the_delete_it_crosses,
    a_delete_after_a_crossed_update_diverges_as_the_rules_dictate,
    live_conflicting_writes_end_equal,
    a_tie_that_splits_the_sites_is_warned_of,
    usemax_against_usemaxeq_settles_a_tie,
    a_site_never_conflicts_with_its_own_earlier_change,
    a_clash_on_a_second_unique_key_stops_and_shows_the_row,
    sites_catch_up_after_an_outage_while_writes_go_on,
);

const STAFF: &str = "
    CREATE TABLE staff (id integer PRIMARY KEY, name varchar(30), boss integer, changed timestamp);
    INSERT INTO staff VALUES (1, 'Imani', NULL, '2030-01-01 08:00:00')";

/// The customary GoldenGate setup: a login for Replicat that Extract leaves out.
fn latest_wins(pair: Pair) -> TwoWay {
    let extract = format!(
        "TRANLOGOPTIONS EXCLUDEUSER {APPLIER}
         TABLE public.staff, GETBEFORECOLS (
           ON UPDATE KEYINCLUDING (name, boss, changed),
           ON DELETE KEYINCLUDING (name, boss, changed));"
    );
    let replicat = format!("USERID {APPLIER}\n{}", latest_wins_by("USEMAX"));
    TwoWay::with_rules(pair, STAFF, &extract, [&replicat; 2])
}

fn latest_wins_by(guard: &str) -> String {
    format!(
        "MAP public.staff, TARGET public.staff,
           COMPARECOLS (ON UPDATE ALL, ON DELETE ALL),
           RESOLVECONFLICT (INSERTROWEXISTS, (DEFAULT, {guard} (changed))),
           RESOLVECONFLICT (UPDATEROWEXISTS, (DEFAULT, {guard} (changed))),
           RESOLVECONFLICT (UPDATEROWMISSING, (DEFAULT, OVERWRITE)),
           RESOLVECONFLICT (DELETEROWEXISTS, (DEFAULT, IGNORE)),
           RESOLVECONFLICT (DELETEROWMISSING, (DEFAULT, DISCARD));"
    )
}

fn hire(id: usize, name: &str, time: &str) -> String {
    format!("INSERT INTO staff VALUES ({id}, '{name}', 1, '2030-01-01 {time}:00')")
}

fn rename(name: &str, time: &str) -> String {
    format!("UPDATE staff SET name = '{name}', changed = '2030-01-01 {time}:00' WHERE id = 1")
}

const DISMISS: &str = "DELETE FROM staff WHERE id = 1";

fn an_insert_arrives_once_and_does_not_come_back(pair: Pair) {
    let sites = latest_wins(pair);
    sites.cross(&hire(2, "Bo", "09:00"), &hire(3, "Cy", "09:00"));
    assert_eq!(sites.a.count("staff"), 3);
    assert_same_table(&sites.sites(), "staff");

    // An echo of either insert would now bring its row back.
    sites.cross("DELETE FROM staff WHERE id = 2", "DELETE FROM staff WHERE id = 3");
    sites.deliver();
    sites.assert_both_hold("staff", &["1|Imani|NULL|2030-01-01 08:00:00"]);
    assert_eq!(sites.sites().map(Site::discards), ["", ""]);
}

fn the_later_of_two_updates_or_inserts_wins_at_both(pair: Pair) {
    let sites = latest_wins(pair);
    sites.cross(&rename("Early", "09:00"), &rename("Late", "09:01"));
    sites.cross(&hire(2, "Late", "10:01"), &hire(2, "Early", "10:00"));

    sites.assert_both_hold(
        "staff",
        &["1|Late|NULL|2030-01-01 09:01:00", "2|Late|1|2030-01-01 10:01:00"],
    );
}

fn a_double_delete_is_recorded_at_both(pair: Pair) {
    let sites = latest_wins(pair);
    sites.cross(DISMISS, DISMISS);

    sites.assert_both_hold("staff", &[]);
    for site in sites.sites() {
        assert_mentions(&site.discards(), &["staff", "delete", "Imani", "08:00:00", "aa000000000"]);
    }
}

fn an_update_beats_the_delete_it_crosses(pair: Pair) {
    let sites = latest_wins(pair);
    sites.cross(&rename("Kept", "09:00"), DISMISS);

    sites.assert_both_hold("staff", &["1|Kept|NULL|2030-01-01 09:00:00"]);
}

fn a_delete_after_a_crossed_update_diverges_as_the_rules_dictate(pair: Pair) {
    let sites = latest_wins(pair);
    sites.b.commit(&rename("Late", "09:01"));
    sites.cross(&rename("Early", "09:00"), DISMISS);

    assert_eq!(sites.a.count("staff"), 0);
    assert_eq!(sites.b.table("staff"), ["1|Early|NULL|2030-01-01 09:00:00"]);
}

fn live_conflicting_writes_end_equal(pair: Pair) {
    let sites = latest_wins(pair);
    // Odd microseconds at one site and even at the other never tie, and a stamp never goes back.
    let loads = [(&sites.a, 1), (&sites.b, 2)].map(|(site, parity)| {
        Load::start(site, move |n| {
            let stamp = format!("2031-01-01 00:00:00.{n:05}{parity}");
            let upsert = |id| {
                format!(
                    "INSERT INTO staff VALUES ({id}, 'site {parity}', {n}, '{stamp}')
                     ON CONFLICT (id) DO UPDATE
                     SET name = excluded.name, boss = excluded.boss, changed = excluded.changed
                     WHERE staff.changed < excluded.changed"
                )
            };
            format!("{}; {}", upsert(n % 5), upsert(n + 5))
        })
    });
    // With a head start they are sure to clash, even if one writer later falls behind the other.
    wait_until("both sites have written the same keys", || {
        sites.sites().iter().all(|site| site.count("staff") > 20)
    });
    let mut running = start(&sites.sites());
    running.wait_until("both sites have written for a while", || {
        sites.sites().iter().all(|site| site.count("staff") > 300)
    });
    let written = loads.map(Load::stop);
    assert_mentions(&running.stop().stdout, &["conflicts"]);
    sites.deliver();

    assert_eq!(sites.a.count("staff"), written[0].max(written[1]) + 5);
    assert_same_table(&sites.sites(), "staff");
}

fn a_tie_that_splits_the_sites_is_warned_of(pair: Pair) {
    let sites = latest_wins(pair);
    let log = sites.cross(&rename("From A", "09:00"), &rename("From B", "09:00")).stderr;

    assert_eq!(
        sites.sites().map(|site| site.value("SELECT name FROM staff")),
        ["From A", "From B"]
    );
    assert_mentions(&log, &["a tie", "staff", "changed", "may now differ"]);
}

fn usemax_against_usemaxeq_settles_a_tie(pair: Pair) {
    let rules = [latest_wins_by("USEMAX"), latest_wins_by("USEMAXEQ")];
    let sites = TwoWay::with_rules(pair, STAFF, ALL_TABLES, [&rules[0], &rules[1]]);
    sites.cross(&rename("From A", "09:00"), &rename("From B", "09:00"));

    sites.assert_both_hold("staff", &["1|From A|NULL|2030-01-01 09:00:00"]);
}

fn a_site_never_conflicts_with_its_own_earlier_change(pair: Pair) {
    let sites = latest_wins(pair);
    sites.a.commit(&format!("{}; {}", rename("First", "09:00"), rename("Same instant", "09:00")));
    sites.deliver();
    sites.assert_both_hold("staff", &["1|Same instant|NULL|2030-01-01 09:00:00"]);

    sites.b.commit(&rename("Slow clock", "07:00"));
    sites.deliver();
    sites.assert_both_hold("staff", &["1|Slow clock|NULL|2030-01-01 07:00:00"]);
}

fn a_clash_on_a_second_unique_key_stops_and_shows_the_row(pair: Pair) {
    let setup = format!("{STAFF}; CREATE UNIQUE INDEX one_name ON staff (name)");
    let sites = TwoWay::new(pair, &setup, &latest_wins_by("USEMAX"));
    sites.a.commit(&hire(7001, "Twin", "09:00"));
    sites.b.commit(&hire(7002, "Twin", "09:01"));
    capture(&sites.sites());

    for (site, own, incoming) in [(&sites.a, "7001", "7002"), (&sites.b, "7002", "7001")] {
        // SQLite names a broken constraint by its columns.
        let constraint = if site.engine() == Engine::Postgres { "one_name" } else { "staff.name" };
        rgg("run").sites(&[site]).until_idle().fails_naming(&[constraint, "Twin", incoming, own]);
        assert_eq!(site.rows("SELECT id FROM staff WHERE name = 'Twin'"), [own]);
    }
}

fn sites_catch_up_after_an_outage_while_writes_go_on(pair: Pair) {
    let setup = format!(
        "CREATE TABLE account (id integer PRIMARY KEY, balance integer, note text, version integer);
         INSERT INTO account SELECT n, 100, 'new', 0 FROM {}",
        numbers(0, 499)
    );
    let sites = TwoWay::new(
        pair,
        &setup,
        "MAP public.account, TARGET public.account, COMPARECOLS (ON UPDATE ALL),
           RESOLVECONFLICT (UPDATEROWEXISTS,
             (money, USEDELTA, COLS (balance)), (DEFAULT, USEMAX (version)));",
    );
    sites.a.commit("UPDATE account SET balance = balance + 10, note = 'a', version = 2 - id % 2");
    sites.b.commit("UPDATE account SET balance = balance + 10, note = 'b', version = 1 + id % 2");

    // Transfers lock two rows in opposite orders at the two sites, which invites deadlocks.
    let loads = [(&sites.a, 0, 1), (&sites.b, 1, 0)].map(|(site, from, to)| {
        Load::start(site, move |_| {
            format!(
                "UPDATE account SET balance = balance - 1 WHERE id = {from};
                 UPDATE account SET balance = balance + 1 WHERE id = {to}"
            )
        })
    });
    let mut running = start(&sites.sites());
    for site in sites.sites() {
        running.wait_until("the outage's changes arrive", || {
            site.count("account WHERE version = 2") == 500
        });
    }
    let [forth, back] = loads.map(|load| load.stop() as i64);
    running.stop();
    sites.deliver();

    assert_same_table(&sites.sites(), "account");
    assert_eq!(
        sites.a.rows("SELECT balance FROM account WHERE id < 2 ORDER BY id"),
        [120 - forth + back, 120 + forth - back].map(|balance| balance.to_string())
    );
    assert_eq!(
        sites.a.rows("SELECT DISTINCT id % 2, balance, note FROM account WHERE id > 1 ORDER BY 1"),
        ["0|120|a", "1|120|b"]
    );
}

#[test]
fn a_replicat_that_loses_a_deadlock_tries_again() {
    let flow = OneWay::new(
        POSTGRES,
        "CREATE TABLE door (id integer PRIMARY KEY, n integer); INSERT INTO door VALUES (1, 0);
         CREATE TABLE gate (id integer PRIMARY KEY, n integer); INSERT INTO gate VALUES (1, 0)",
    );
    let flow = flow.capturing();
    let mut running = flow.start();
    let mut application = flow.target.connect();
    // The session that looks for the deadlock first is its victim, so this one never looks.
    application.execute("SET deadlock_timeout = '1h'; BEGIN; UPDATE gate SET n = 7");

    flow.source.commit("UPDATE door SET n = 1; UPDATE gate SET n = 1");
    running.wait_until("Replicat waits for the application's lock", || {
        flow.target.count(
            "pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'",
        ) > 0
    });
    application.execute("UPDATE door SET n = 7; COMMIT");

    running.wait_until("the transaction arrives", || flow.target.table("gate") == ["1|1"]);
    assert_eq!(flow.target.table("door"), ["1|1"]);
}
