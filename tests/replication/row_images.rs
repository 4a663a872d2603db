//! Which columns of a change reach the trail, and which of them reach the target.

use crate::scenarios;
use crate::support::*;

scenarios!(every_pair:
    an_update_writes_only_the_columns_it_changed,
    getbeforecols_keeps_other_old_values_out_of_the_trail,
    comparing_a_column_that_getbeforecols_left_out_stops,
    a_source_column_that_the_target_lacks_stops,
);

const PROFILE: &str = "
    CREATE TABLE profile (id integer PRIMARY KEY, version integer, motto text);
    INSERT INTO profile VALUES (1, 1, 'the former motto')";

const NARROW_EXTRACT: &str = "TABLE public.profile,
    GETBEFORECOLS (ON UPDATE KEYINCLUDING (version), ON DELETE KEY), FETCHCOLS (*);";

fn comparing(columns: &str) -> String {
    format!(
        "MAP public.profile, TARGET public.profile, COMPARECOLS (ON UPDATE {columns}),
           RESOLVECONFLICT (UPDATEROWEXISTS, (DEFAULT, USEMAX (version)));"
    )
}

fn an_update_writes_only_the_columns_it_changed(pair: Pair) {
    let flow = OneWay::new(pair, PROFILE).logging_whole_rows().capturing();
    flow.target.commit("UPDATE profile SET motto = 'local'");
    flow.replicate("UPDATE profile SET version = 2");
    flow.replicate("UPDATE profile SET version = version");

    assert_eq!(flow.target.table("profile"), ["1|2|local"]);
}

fn getbeforecols_keeps_other_old_values_out_of_the_trail(pair: Pair) {
    let flow = OneWay::new(pair, PROFILE).logging_whole_rows().extract(NARROW_EXTRACT);
    let flow = flow.replicat(&comparing("KEYINCLUDING (version)")).capturing();
    flow.target.commit("UPDATE profile SET version = 5");
    flow.replicate("UPDATE profile SET version = 2, motto = 'loses'");
    assert_eq!(flow.target.table("profile"), ["1|5|the former motto"]);
    flow.replicate("UPDATE profile SET version = 9, motto = 'wins'");
    assert_eq!(flow.target.table("profile"), ["1|9|wins"]);

    let trail = std::fs::read(&flow.source.trail_files()[0]).unwrap();
    let trail = String::from_utf8_lossy(&trail);
    assert!(trail.contains("wins") && !trail.contains("former"));
}

fn comparing_a_column_that_getbeforecols_left_out_stops(pair: Pair) {
    let flow = OneWay::new(pair, PROFILE).logging_whole_rows().extract(NARROW_EXTRACT);
    capture(&[&flow.source]);
    let flow = flow.replicat(&comparing("ALL"));
    flow.source.commit("UPDATE profile SET version = 2, motto = 'new'");

    flow.try_deliver().fails_naming(&["profile", "motto", "GETBEFORECOLS"]);
    assert_eq!(flow.target.table("profile"), ["1|1|the former motto"]);
}

fn a_source_column_that_the_target_lacks_stops(pair: Pair) {
    const WIDEN: &str = "ALTER TABLE profile ADD COLUMN nickname text";
    let flow = OneWay::new(pair, PROFILE).capturing();
    flow.source.commit("INSERT INTO profile VALUES (2, 1, 'narrow')");
    flow.source.commit(WIDEN);
    flow.try_deliver();
    flow.source.commit("INSERT INTO profile VALUES (3, 1, 'wide', 'Trey')");

    flow.try_deliver().fails_naming(&["profile", "nickname"]);
    assert_eq!(flow.target.count("profile WHERE id = 3"), 0);

    flow.target.commit(WIDEN);
    flow.deliver();
    flow.assert_same("profile");
}
