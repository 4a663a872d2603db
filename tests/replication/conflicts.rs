//! The five conflicts and every resolution, met by one Replicat whose target has drifted.

use crate::scenarios;
use crate::support::*;

scenarios!(every_pair:
    each_conflict_ends_as_its_rule_says,
    guards_pick_a_side_and_differ_on_ties,
    overwrite_ignore_and_discard_settle_whole_rows,
    column_groups_are_resolved_separately,
    only_compared_columns_raise_a_conflict,
    without_comparecols_the_last_arrival_wins,
    a_delta_on_null_stops_with_nothing_applied,
    a_conflict_without_a_rule_stops_until_the_row_is_repaired,
    changes_to_one_row_are_resolved_in_source_order,
    discards_are_kept_unless_purge_is_written,
);

const STOCK: &str =
    "CREATE TABLE stock (sku integer PRIMARY KEY, qty integer, label text, ts integer)";

const COMPARE_ALL: &str = "COMPARECOLS (ON UPDATE ALL, ON DELETE ALL)";

const RULES: &str = "
    RESOLVECONFLICT (INSERTROWEXISTS, (DEFAULT, USEMAX (ts))),
    RESOLVECONFLICT (UPDATEROWEXISTS, (amounts, USEDELTA, COLS (qty)), (DEFAULT, USEMAX (ts))),
    RESOLVECONFLICT (UPDATEROWMISSING, (DEFAULT, OVERWRITE)),
    RESOLVECONFLICT (DELETEROWEXISTS, (DEFAULT, IGNORE)),
    RESOLVECONFLICT (DELETEROWMISSING, (DEFAULT, DISCARD))";

/// One row's story. Rows are written as `qty|label|ts`, and the empty string is no row.
struct Case {
    /// The source's row before and after its one change.
    change: (&'static str, &'static str),
    /// The target's row before and after that change arrives.
    target: (&'static str, &'static str),
}

const fn case(change: (&'static str, &'static str), target: (&'static str, &'static str)) -> Case {
    Case { change, target }
}

/// The statement that takes the row of `sku` from one state to another.
fn statement(sku: usize, from: &str, to: &str) -> String {
    let values = format!("'{}'", to.replace('|', "', '")).replace("'NULL'", "NULL");
    match (from, to) {
        (_, "") => format!("DELETE FROM stock WHERE sku = {sku}"),
        ("", _) => format!("INSERT INTO stock VALUES ({sku}, {values})"),
        _ => format!("UPDATE stock SET (qty, label, ts) = ({values}) WHERE sku = {sku}"),
    }
}

fn script(cases: &[Case], states: impl Fn(&Case) -> (&str, &str)) -> String {
    let for_case = |(case, sku)| statement(sku, states(case).0, states(case).1);
    cases.iter().zip(9001..).map(for_case).collect::<Vec<_>>().join("; ")
}

/// Sets up `cases` under skus from 9001, and commits their changes without delivering them.
fn arrange(pair: Pair, map_options: &str, cases: &[Case]) -> OneWay {
    let flow = OneWay::new(pair, STOCK).logging_whole_rows();
    flow.source.commit(&script(cases, |case| ("", case.change.0)));
    flow.target.commit(&script(cases, |case| ("", case.target.0)));
    let map = format!("MAP public.stock, TARGET public.stock, {map_options};");
    let flow = flow.replicat(&map).capturing();
    flow.source.commit(&script(cases, |case| case.change));
    flow
}

#[track_caller]
fn check(pair: Pair, map_options: &str, cases: &[Case]) -> OneWay {
    let flow = arrange(pair, map_options, cases);
    flow.deliver();
    let surviving = cases.iter().zip(9001..).filter(|(case, _)| !case.target.1.is_empty());
    let expected: Vec<_> =
        surviving.map(|(case, sku)| format!("{sku}|{}", case.target.1)).collect();
    assert_eq!(flow.target.table("stock"), expected, "under {map_options}");
    flow
}

fn each_conflict_ends_as_its_rule_says(pair: Pair) {
    let cases = [
        // An insert meets an older row, then one of the same age.
        case(("", "6|hinge|200"), ("9|latch|100", "6|hinge|200")),
        case(("", "6|hinge|200"), ("9|latch|200", "9|latch|200")),
        // A matching before image is no conflict, so even an older timestamp is written.
        case(("70|hinge|300", "66|hinge|250"), ("70|hinge|300", "66|hinge|250")),
        // The delta is added whether the rest of the row wins or loses.
        case(("70|hinge|100", "66|knob|300"), ("81|hinge|200", "77|knob|300")),
        case(("70|hinge|100", "66|knob|150"), ("81|hinge|200", "77|hinge|200")),
        // A winner also restores the columns that it did not change.
        case(("70|hinge|100", "66|hinge|300"), ("70|rail|200", "66|hinge|300")),
        // NULL matches NULL. As a conflict, this older update would have lost.
        case(("70|NULL|100", "71|NULL|90"), ("70|NULL|100", "71|NULL|90")),
        // An update of a missing row inserts all of it.
        case(("70|hinge|100", "70|knob|300"), ("", "70|knob|300")),
        // A delete meets the same row, a changed row and no row.
        case(("70|hinge|100", ""), ("70|hinge|100", "")),
        case(("70|spared|100", ""), ("81|spared|200", "81|spared|200")),
        case(("70|vanished|100", ""), ("", "")),
    ];
    let flow = check(pair, &format!("{COMPARE_ALL}, {RULES}"), &cases);

    let discards = flow.target.discards();
    assert_mentions(&discards, &["DELETEROWMISSING", "stock", "9011", "vanished"]);
    for resolved in ["hinge", "knob", "spared"] {
        assert!(!discards.contains(resolved), "only DISCARD writes an entry:\n{discards}");
    }
}

fn guards_pick_a_side_and_differ_on_ties(pair: Pair) {
    const CURRENT: &str = "2|current|50";
    const INCOMING: [&str; 3] = ["1|lower|49", "1|equal|50", "1|higher|100"];
    for (guard, wins) in [
        ("USEMAX", [false, false, true]),
        ("USEMAXEQ", [false, true, true]),
        ("USEMIN", [true, false, false]),
        ("USEMINEQ", [true, true, false]),
    ] {
        let mut cases = Vec::new();
        for before in ["", "0|original|0"] {
            for (incoming, wins) in INCOMING.into_iter().zip(wins) {
                let winner = if wins { incoming } else { CURRENT };
                cases.push(case((before, incoming), (CURRENT, winner)));
            }
            // Nothing is greater or less than NULL.
            cases.push(case((before, "1|unstamped|NULL"), (CURRENT, CURRENT)));
        }
        let options = format!(
            "{COMPARE_ALL},
             RESOLVECONFLICT (INSERTROWEXISTS, (DEFAULT, {guard} (ts))),
             RESOLVECONFLICT (UPDATEROWEXISTS, (DEFAULT, {guard} (ts)))"
        );
        check(pair, &options, &cases);
    }
}

fn overwrite_ignore_and_discard_settle_whole_rows(pair: Pair) {
    const CONFLICTS: [&str; 4] =
        ["INSERTROWEXISTS", "UPDATEROWEXISTS", "UPDATEROWMISSING", "DELETEROWEXISTS"];
    for resolution in ["OVERWRITE", "IGNORE", "DISCARD"] {
        let settle = |change: (_, _), current| {
            case(change, (current, if resolution == "OVERWRITE" { change.1 } else { current }))
        };
        let cases = [
            settle(("", "1|new|1"), "2|local|2"),
            settle(("0|old|0", "1|new|1"), "2|local|2"),
            settle(("0|old|0", "1|new|1"), ""),
            settle(("0|old|0", ""), "2|local|2"),
            case(("0|old|0", ""), ("", "")),
        ];
        let rules =
            CONFLICTS.map(|kind| format!("RESOLVECONFLICT ({kind}, (DEFAULT, {resolution}))"));
        let options = format!(
            "{COMPARE_ALL}, {}, RESOLVECONFLICT (DELETEROWMISSING, (DEFAULT, IGNORE))",
            rules.join(", ")
        );
        let discards = check(pair, &options, &cases).target.discards();

        for kind in CONFLICTS {
            assert_eq!(mentions(&discards, kind), resolution == "DISCARD", "{kind}:\n{discards}");
        }
        assert!(!mentions(&discards, "DELETEROWMISSING"), "{discards}");
    }
}

fn column_groups_are_resolved_separately(pair: Pair) {
    let groups = "(wording, OVERWRITE, COLS (label)), (floor, USEMIN (qty), COLS (qty)),
                  (DEFAULT, IGNORE)";
    check(
        pair,
        &format!(
            "{COMPARE_ALL}, RESOLVECONFLICT (INSERTROWEXISTS, {groups}),
             RESOLVECONFLICT (UPDATEROWEXISTS, {groups})"
        ),
        &[
            case(("", "3|new|9"), ("5|local|2", "3|new|2")),
            case(("0|old|1", "7|new|9"), ("5|local|2", "5|new|2")),
            // Detection is by row: ts is ignored although only the label was contested.
            case(("5|old|1", "5|old|9"), ("5|local|1", "5|old|1")),
        ],
    );

    let rest =
        "RESOLVECONFLICT (UPDATEROWEXISTS, (every, USEMAX (ts), COLS (*)), (DEFAULT, DISCARD))";
    let cases = [case(("0|old|1", "7|new|9"), ("5|local|2", "7|new|9"))];
    let flow = check(pair, &format!("{COMPARE_ALL}, {rest}"), &cases);
    assert_eq!(flow.target.discards(), "", "COLS (*) leaves DEFAULT nothing to discard");
}

fn only_compared_columns_raise_a_conflict(pair: Pair) {
    // The source changes qty. The target's rows have drifted in qty, label and ts in turn.
    const DRIFTED: [&str; 3] = ["9|a|1", "1|drift|1", "1|a|9"];
    const UPDATED: [&str; 3] = ["2|a|1", "2|drift|1", "2|a|9"];
    for (columns, conflicts) in [
        ("ALL", [true, true, true]),
        ("ALLEXCLUDING (label)", [true, false, true]),
        ("KEYINCLUDING (ts)", [false, false, true]),
        ("KEYANDMOD", [true, false, false]),
        ("KEY", [false, false, false]),
    ] {
        let ending = |i: usize| if conflicts[i] { DRIFTED[i] } else { UPDATED[i] };
        let cases = [0, 1, 2].map(|i| case(("1|a|1", "2|a|1"), (DRIFTED[i], ending(i))));
        let options = format!(
            "COMPARECOLS (ON UPDATE {columns}), RESOLVECONFLICT (UPDATEROWEXISTS, (DEFAULT, IGNORE))"
        );
        check(pair, &options, &cases);
    }
}

fn without_comparecols_the_last_arrival_wins(pair: Pair) {
    check(pair, RULES, &[case(("70|hinge|100", "66|knob|150"), ("81|hinge|200", "66|knob|150"))]);
}

fn a_delta_on_null_stops_with_nothing_applied(pair: Pair) {
    let cases = [
        case(("", "1|innocent|1"), ("", "")),
        case(("70|hinge|100", "66|hinge|300"), ("NULL|hinge|200", "NULL|hinge|200")),
    ];
    let flow = arrange(pair, &format!("{COMPARE_ALL}, {RULES}"), &cases);

    flow.try_deliver().fails_naming(&["stock", "9002", "qty", "NULL", "rep.prm"]);
    assert_eq!(flow.target.table("stock"), ["9002|NULL|hinge|200"]);
}

fn a_conflict_without_a_rule_stops_until_the_row_is_repaired(pair: Pair) {
    for (kind, change, current) in [
        ("INSERTROWEXISTS", ("", "1|new|1"), "2|local|2"),
        ("UPDATEROWEXISTS", ("0|old|0", "1|new|1"), "2|local|2"),
        ("UPDATEROWMISSING", ("0|old|0", "1|new|1"), ""),
        ("DELETEROWEXISTS", ("0|old|0", ""), "2|local|2"),
        ("DELETEROWMISSING", ("0|old|0", ""), ""),
    ] {
        let flow = arrange(pair, COMPARE_ALL, &[case(change, (current, current))]);
        let untouched = flow.target.table("stock");

        flow.try_deliver().fails_naming(&[kind, "stock", "9001", "rep.prm"]);
        assert_eq!(flow.target.table("stock"), untouched);

        flow.target.commit(&statement(9001, current, change.0));
        flow.deliver();
        flow.assert_same("stock");
    }
}

fn changes_to_one_row_are_resolved_in_source_order(pair: Pair) {
    let cases = [case(("10|start|1", "11|loses|2"), ("50|local|5", ""))];
    let flow = arrange(pair, &format!("{COMPARE_ALL}, {RULES}"), &cases);
    flow.source.commit("UPDATE stock SET qty = 13, label = 'wins', ts = 8");
    flow.replicate("UPDATE stock SET qty = 17, label = 'backdated', ts = 3");

    // Merged into one update stamped 3, the three would have left the local label.
    assert_eq!(flow.target.table("stock"), ["9001|57|wins|8"]);
}

fn discards_are_kept_unless_purge_is_written(pair: Pair) {
    let with_mode = |mode: &str| {
        format!(
            "DISCARDFILE ./reports/lost.txt, {mode}\nMAP public.stock, TARGET public.stock, {RULES};"
        )
    };
    let flow = OneWay::new(pair, STOCK).logging_whole_rows().replicat(&with_mode("APPEND"));
    flow.source.commit("INSERT INTO stock (sku) VALUES (70707), (80808), (90909)");
    let discarded = |flow: &OneWay, sku| {
        flow.replicate(&format!("DELETE FROM stock WHERE sku = {sku}"));
        let text = std::fs::read_to_string(flow.target.path("reports/lost.txt")).unwrap();
        ["70707", "80808", "90909"].map(|sku| text.contains(sku))
    };

    let flow = flow.capturing();
    assert_eq!(discarded(&flow, 70707), [true, false, false]);
    assert_eq!(discarded(&flow, 80808), [true, true, false]);
    assert_eq!(discarded(&flow.replicat(&with_mode("PURGE")), 90909), [false, false, true]);
}
