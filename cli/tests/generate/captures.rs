//! Logs of real and made-up buses, through the generated C. They are not part of this repository:
//! they lie in `captures`, beside the folder that `NROS_SAFETY_VECTORS` names.

use crate::support::Folder;
use std::collections::BTreeMap;

fn capture(name: &str) -> String {
    let vectors =
        std::env::var("NROS_SAFETY_VECTORS").expect("NROS_SAFETY_VECTORS names the folder");
    std::fs::read_to_string(format!("{vectors}/../captures/{name}")).unwrap()
}

/// How often each channel gave each status, for a log of `candump -l`.
fn statuses(file: &str, log: &str) -> BTreeMap<(usize, String), usize> {
    let (mut script, mut start) = (String::new(), None);
    for line in capture(log).lines() {
        let [time, _, id, frame] = line.split([' ', '#']).collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let seconds: f64 = time.trim_matches(['(', ')']).parse().unwrap();
        let now_ms = (seconds - *start.get_or_insert(seconds)) * 1e3;
        script += &format!("r {id} {frame} {now_ms:.0}\n");
    }
    let (folder, mut statuses) = (Folder::new(), BTreeMap::new());
    folder.generate(file).succeeded();
    let printed = folder.drive(&script);
    assert_eq!(printed.lines().count(), script.lines().count());
    for line in printed.lines().filter(|line| !line.contains("unknown_id")) {
        let words: Vec<_> = line.split(' ').collect();
        *statuses.entry((words[0].parse().unwrap(), words[1].into())).or_default() += 1;
    }
    statuses
}

fn assert_passes(file: &str, log: &str, channel_count: usize) {
    let (statuses, mut totals) = (statuses(file, log), BTreeMap::<_, usize>::new());
    for ((_, status), count) in &statuses {
        *totals.entry(status.as_str()).or_default() += count;
    }
    println!("{log}: {totals:?}");
    assert_eq!(statuses.keys().filter(|(_, status)| status == "ok").count(), channel_count);
    // A receiver joins in mid-stream, and a real sender pauses or repeats itself now and then.
    let is_intact =
        |status: &&str| ["ok", "initial", "wrong_sequence", "duplicate"].contains(status);
    assert!(totals.keys().all(is_intact), "{statuses:?}");
    assert!(totals["ok"] * 100 > totals.values().sum::<usize>() * 99, "{statuses:?}");
}

#[test]
#[ignore = "needs NROS_SAFETY_VECTORS"]
fn a_dodge_durango() {
    assert_passes(include_str!("../files/dodge_durango.toml"), "vehicles/dodge_durango.log", 25);
}

#[test]
#[ignore = "needs NROS_SAFETY_VECTORS"]
fn a_honda_civic() {
    assert_passes(include_str!("../files/honda_civic8.toml"), "vehicles/honda_civic8.log", 17);
}

#[test]
#[ignore = "needs NROS_SAFETY_VECTORS"]
fn a_log_with_one_damaged_frame_and_one_lost() {
    let statuses = statuses(&capture("forms/channels.toml"), "forms/clean.log");
    let faults: Vec<_> = statuses
        .iter()
        .map(|((channel, status), count)| (*channel, status.as_str(), *count))
        .filter(|(_, status, _)| !["ok", "initial"].contains(status))
        .collect();
    // Torque's damaged frame leaves a gap too.
    let (torque, steering) = (0, 2);
    assert_eq!(
        faults,
        [(torque, "crc_failure", 1), (torque, "sequence_gap", 1), (steering, "sequence_gap", 1)]
    );
}
