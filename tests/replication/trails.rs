//! Trail files that roll over, tear, rot or are swapped for others.

use std::fs;
use std::path::PathBuf;

use crate::scenarios;
use crate::support::*;

scenarios!(like_pairs:
    a_trail_rolls_over_at_the_declared_size,
    a_torn_tail_is_cut_off_and_captured_again,
    damage_stops_the_reader_and_names_the_file,
    a_missing_file_is_not_skipped,
    a_trail_is_applied_without_its_source,
    a_checkpoint_refuses_another_trail,
);

const MEGABYTE: u64 = 1 << 20;
const TRANSACTIONS: usize = 10;

/// Captures transactions of 400 kB each into files of one megabyte.
fn fill_several_files(pair: Pair) -> OneWay {
    let flow = OneWay::new(pair, EVENTS).logging_whole_rows();
    let flow = flow.rolling_over_each_megabyte().capturing();
    for n in 0..TRANSACTIONS {
        flow.source.commit(&format!("INSERT INTO event VALUES ({n}, '{}')", "x".repeat(400_000)));
        capture(&[&flow.source]);
    }
    flow
}

fn only_file(flow: &OneWay) -> PathBuf {
    let mut files = flow.source.trail_files();
    assert_eq!(files.len(), 1);
    files.remove(0)
}

fn a_trail_rolls_over_at_the_declared_size(pair: Pair) {
    let flow = fill_several_files(pair);
    let files = flow.source.trail_files();
    assert!(files.len() >= 3, "{files:?}");
    for file in files {
        assert!(fs::metadata(&file).unwrap().len() < 2 * MEGABYTE, "{file:?} is too large");
    }

    flow.deliver();
    flow.replicate(&events(41, 41));
    flow.assert_events_arrived_once(TRANSACTIONS + 1);
}

/// A power cut in mid-write: part of the bytes are on disk, and nobody has been told of any.
fn a_torn_tail_is_cut_off_and_captured_again(pair: Pair) {
    for percent_written in [1, 50, 99] {
        let flow = pair.event_flow();
        flow.replicate(&events(1, 10));
        flow.source.commit(&events(11, 200));
        flow.source.commit(&events(201, 400));
        let (file, state) = (only_file(&flow), flow.source.path("dirchk"));
        let durable = fs::read(&file).unwrap().len();
        let (rewind, earlier_state) = (flow.source.save_capture_position(), FolderCopy::of(&state));

        capture(&[&flow.source]);
        let whole = fs::read(&file).unwrap();
        let torn_at = durable + (whole.len() - durable) * percent_written / 100;
        fs::write(&file, &whole[..torn_at]).unwrap();
        earlier_state.restore_to(&state);
        rewind();

        deliver(&[&flow.target]);
        assert!([10, 200].contains(&flow.target.count("event")), "part of a transaction arrived");
        flow.deliver();
        flow.assert_events_arrived_once(400);
    }
}

fn damage_stops_the_reader_and_names_the_file(pair: Pair) {
    let flow = pair.event_flow();
    for sql in ["INSERT INTO event VALUES (1, 'fragile')", &events(2, 100)] {
        flow.source.commit(sql);
        capture(&[&flow.source]);
    }
    let file = only_file(&flow);
    let sound = fs::read(&file).unwrap();
    let mut damaged = sound.clone();
    damaged[sound.windows(7).position(|bytes| bytes == b"fragile").unwrap()] ^= 1;
    fs::write(&file, &damaged).unwrap();

    rgg("run").sites(&[&flow.target]).until_idle().fails_naming(&["aa000000000", "offset"]);
    assert_eq!(flow.target.count("event"), 0);

    // Extract must not take the damage for a torn tail, and cut off the sound data behind it.
    rgg("run").sites(&[&flow.source]).until_idle();
    assert!(fs::read(&file).unwrap().starts_with(&damaged));

    fs::write(&file, sound).unwrap();
    flow.deliver();
    flow.assert_events_arrived_once(100);
}

fn a_missing_file_is_not_skipped(pair: Pair) {
    let flow = fill_several_files(pair);
    fs::remove_file(&flow.source.trail_files()[1]).unwrap();

    rgg("run").sites(&[&flow.target]).until_idle().fails_naming(&["aa000000001"]);
    assert!(flow.target.count("event") <= 3, "rows from beyond the first file arrived");
}

fn a_trail_is_applied_without_its_source(pair: Pair) {
    let flow = pair.event_flow();
    flow.source.commit(&events(1, 3));
    capture(&[&flow.source]);
    let OneWay { source, target } = flow;
    let expected = source.table("event");
    FolderCopy::of(&source.path("dirdat")).restore_to(&target.path("carried"));
    drop(source);

    let replicat = rgg("run").arg(target.path("dirprm/rep.prm"));
    replicat.arg("--trail").arg(target.path("carried/aa")).until_idle().succeeds();
    assert_eq!(target.table("event"), expected);
}

fn a_checkpoint_refuses_another_trail(pair: Pair) {
    let (flow, stranger) = (pair.event_flow(), pair.event_flow());
    flow.replicate(&events(1, 1));
    stranger.replicate(&events(100, 200));
    flow.target.write_replicat("rep", &stranger.source, MAP_ALL);

    rgg("run").sites(&[&flow.target]).until_idle().fails_naming(&["trail", "checkpoint"]);
    flow.assert_events_arrived_once(1);
}
