//! A plan saved as JSON is all that `run` needs.

use std::fs;

use crate::scenarios;
use crate::support::*;

scenarios!(every_pair: saved_plans_give_the_same_rows_with_their_files_deleted);

const SCORES: &str = "
    CREATE TABLE score (id integer PRIMARY KEY, points integer, player text, round integer);
    INSERT INTO score VALUES (1, 10, 'start', 1)";

const LIBRARY: &str = "
MACRO #adding PARAMS (#column) BEGIN
  COMPARECOLS (ON UPDATE ALL),
  RESOLVECONFLICT (UPDATEROWEXISTS, (sums, USEDELTA, COLS (#column)), (DEFAULT, USEMAX (round)))
END;
";

fn scores(pair: Pair) -> OneWay {
    let flow = OneWay::new(pair, SCORES).logging_whole_rows();
    flow.target.write("dirprm/rules.mac", LIBRARY);
    flow.replicat(
        "INCLUDE ./dirprm/rules.mac\nMAP public.score, TARGET public.score, #adding(points);",
    )
}

/// Replaces a site's parameter files by the plan of `group`, and returns the plan's path.
pub fn save_plan(site: &Site, group: &str) -> std::path::PathBuf {
    let file = site.path(&format!("dirprm/{group}.prm"));
    let json = rgg("plan").arg(&file).args(["--format", "json"]).finish().succeeds().stdout;
    fs::remove_file(&file).unwrap();
    let _ = fs::remove_file(site.path("dirprm/rules.mac"));
    let plan = file.with_extension("json");
    fs::write(&plan, json).unwrap();
    plan
}

fn saved_plans_give_the_same_rows_with_their_files_deleted(pair: Pair) {
    let play = |flow: &OneWay, deliver: &dyn Fn() -> Outcome| {
        deliver();
        flow.target.commit("UPDATE score SET points = points + 5, player = 'early', round = 2");
        flow.source.commit("UPDATE score SET points = points + 7, player = 'late', round = 3");
        deliver();
        flow.target.table("score")
    };
    let from_text = scores(pair);
    let from_json = scores(pair);
    let plans = [save_plan(&from_json.source, "ext"), save_plan(&from_json.target, "rep")];

    let expected = ["1|22|late|3"];
    assert_eq!(play(&from_text, &|| from_text.deliver()), expected);
    assert_eq!(play(&from_json, &|| rgg("run").args(&plans).until_idle().succeeds()), expected);
}

#[test]
fn a_saved_plan_carries_on_from_its_files_checkpoint() {
    let flow = SQLITE.event_flow();
    flow.replicate(&events(1, 5));
    flow.source.commit(&events(6, 10));

    let plans = [save_plan(&flow.source, "ext"), save_plan(&flow.target, "rep")];
    rgg("run").args(plans).until_idle().succeeds();
    flow.assert_events_arrived_once(10);
}

#[test]
fn a_plan_that_no_file_could_have_produced_is_refused() {
    let flow = scores(SQLITE).capturing();
    flow.source.commit("UPDATE score SET points = 0");
    capture(&[&flow.source]);
    let plan = save_plan(&flow.target, "rep");
    let sound: serde_json::Value = serde_json::from_slice(&fs::read(&plan).unwrap()).unwrap();
    let sound = sound.to_string();

    for (from, to, word) in [
        (r#""format_version":1"#, r#""format_version":999"#, "999"),
        (r#""maps":"#, r#""maps_":"#, "maps_"),
        (r#""rep""#, r#""../rep""#, "group name"),
        // A delta for the two conflicts at once, of which only an update can have one.
        (
            r#""insert_row_exists":null,"update_row_exists":"#,
            r#""insert_row_exists":"#,
            "not a saved plan",
        ),
        (&sound[sound.len() / 2..], "", "rep.json"),
    ] {
        let tampered = sound.replace(from, to);
        assert_ne!(tampered, sound, "the plan holds no {from}");
        fs::write(&plan, tampered).unwrap();
        rgg("run").arg(&plan).until_idle().fails_naming(&["rep.json", word]);
    }
    assert_eq!(flow.target.table("score"), ["1|10|start|1"]);
}
