//! Counts, snapshots and their two text forms.

use crate::verdict;
use nros_safety::supervision::{Metrics, Snapshot};
use nros_safety::{Error, Status, Verdict};
use serde_json::{Value, json};

/// Each status as often as its number says, and three gaps of 10.
fn snapshot(topic: &str) -> Snapshot {
    let metrics = Metrics::new(topic).unwrap();
    let mut recorder = metrics.recorder().unwrap();
    for &status in Status::ALL {
        (0..status as u8).for_each(|_| recorder.record(&verdict(status)));
    }
    (0..3).for_each(|_| recorder.record(&Verdict { gap: 10, ..verdict(Status::SequenceGap) }));
    recorder.record(&Verdict { crc_valid: -1, ..verdict(Status::Ok) });
    recorder.record(&Verdict { crc_valid: -1, ..verdict(Status::Unprotected) });
    metrics.snapshot()
}

#[test]
fn json_has_go_dds_keys_and_every_status() {
    let snapshot = Snapshot { withheld: 8, events_dropped: 9, ..snapshot("brake") };
    let mut parsed: Value =
        serde_json::from_str(snapshot.to_json(&mut [0; 4096]).unwrap()).unwrap();
    let statuses = parsed.as_object_mut().unwrap().remove("statuses").unwrap();
    let expected = json!({
        "topic": "brake", "crc_failures": 7, "sequence_gaps": 5, "stale_samples": 11, "header_too_short": 4,
        "schema_violations": 10, "valid_samples": 2, "usable_samples": 10, "lost_samples": 30,
        "unprotected_samples": 1, "withheld_samples": 8, "dropped_events": 9,
        "state": "disabled", "liveness": "unwatched",
    });
    assert_eq!(parsed, expected);
    assert!(Status::ALL.iter().all(|&status| statuses[status.name()] == snapshot.count(status)));
}

#[test]
fn any_topic_stays_text() {
    let topic: String =
        (1..=127u8).map(char::from).chain("ä\u{2028}🚗\",\"valid_samples\":9".chars()).collect();
    let parsed: Value =
        serde_json::from_str(snapshot(&topic).to_json(&mut [0; 4096]).unwrap()).unwrap();
    assert_eq!((&parsed["topic"], &parsed["valid_samples"]), (&json!(topic), &json!(2)));

    let mut buffer = vec![0; 40 << 10];
    let text =
        Snapshot::to_prometheus(&[snapshot("a\"b\\c\nd\te"), snapshot("other")], &mut buffer)
            .unwrap();
    assert!(text.contains(
        "\nnros_safety_status_total{topic=\"a\\\"b\\\\c\\nd\te\",status=\"crc_failure\"} 7\n"
    ));
    assert!(text.contains("\nnros_safety_lost_samples_total{topic=\"other\"} 30\n"));
    assert_eq!(text.matches("# TYPE nros_safety_status_total counter\n").count(), 1);
    assert_eq!(text.lines().filter(|line| line.starts_with('#')).count(), 2 * 8);
    assert_eq!(
        text.lines().filter(|line| line.starts_with("nros_safety_")).count(),
        2 * (Status::ALL.len() + 15)
    );
    assert!(text.ends_with('\n') && text.lines().count() == 16 + 2 * (Status::ALL.len() + 15));
}

#[test]
fn the_stated_buffers_hold_any_snapshot_and_a_short_one_stays_untouched() {
    let (all, topic) = (u64::MAX, |byte: &str| *Metrics::new(&byte.repeat(255)).unwrap().topic());
    let largest = |topic| Snapshot {
        health: Default::default(),
        counts: [all; 32],
        usable: all,
        lost: all,
        unprotected_accepted: all,
        withheld: all,
        events_dropped: all,
        topic,
    };
    assert!(Snapshot::to_prometheus(&[largest(topic("\n"))], &mut [0; 32 << 10]).is_ok());
    let len = largest(topic("\u{1}")).to_json(&mut [0; 4096]).unwrap().len();
    let mut short = vec![7; len - 1];
    assert_eq!(largest(topic("\u{1}")).to_json(&mut short), Err(Error::BufferTooSmall));
    assert!(short.iter().all(|&byte| byte == 7));
}

#[test]
fn a_topic_that_does_not_fit_is_refused() {
    assert_eq!(Metrics::new(&"x".repeat(256)).err(), Some(Error::BadTopic));
    assert_eq!(Metrics::new("a\0b").err(), Some(Error::BadTopic));
}

#[test]
fn there_is_one_recorder_at_a_time_and_counts_saturate() {
    let metrics = Metrics::new("").unwrap();
    for _ in 0..3 {
        let mut recorder = metrics.recorder().unwrap();
        assert_eq!(metrics.recorder().err(), Some(Error::InUse));
        recorder.record(&Verdict { gap: u64::MAX / 2, ..verdict(Status::SequenceGap) });
    }
    assert_eq!(metrics.snapshot().lost, u64::MAX);
}

#[test]
fn a_snapshot_from_another_thread_is_never_torn() {
    const ROUNDS: u64 = 100_000;
    // Both halves of the sum change at every step.
    const GAP: u64 = (1 << 32) + 1;
    let metrics = Metrics::new("").unwrap();
    std::thread::scope(|scope| {
        scope.spawn(|| {
            let mut recorder = metrics.recorder().unwrap();
            for _ in 0..ROUNDS {
                recorder.record(&Verdict { gap: GAP, ..verdict(Status::SequenceGap) });
                recorder.record(&verdict(Status::Ok));
            }
        });
        crate::wait_until(|| {
            let snapshot = metrics.snapshot();
            let (gaps, oks) = (snapshot.count(Status::SequenceGap), snapshot.count(Status::Ok));
            assert_eq!((snapshot.lost, snapshot.usable), (gaps * GAP, gaps + oks));
            assert!(gaps == oks || gaps == oks + 1);
            oks == ROUNDS
        });
    });
}

#[test]
fn health_is_two_gauges_and_a_topic_is_rendered_only_once() {
    use nros_safety::{ChannelState, Health, Liveness};
    let health = Health { liveness: Liveness::Silent, state: ChannelState::Invalid };
    let mut buffer = vec![0; 4 << 20];
    let text =
        Snapshot::to_prometheus(&[Snapshot { health, ..snapshot("a") }], &mut buffer).unwrap();
    let set: Vec<_> =
        text.lines().filter(|line| !line.contains("_total") && line.ends_with(" 1")).collect();
    assert_eq!(
        set,
        [
            "nros_safety_state{topic=\"a\",state=\"invalid\"} 1",
            "nros_safety_liveness{topic=\"a\",liveness=\"silent\"} 1"
        ]
    );
    assert!(text.contains("# TYPE nros_safety_state gauge\n"));

    let mut many: Vec<_> = (0..700).map(|index| snapshot(&index.to_string())).collect();
    assert!(Snapshot::to_prometheus(&many, &mut buffer).is_ok());
    for (first, second) in [(0, 1), (3, 699), (254, 255), (600, 698)] {
        let twin = many[first];
        let kept = std::mem::replace(&mut many[second], twin);
        assert_eq!(Snapshot::to_prometheus(&many, &mut buffer), Err(Error::DuplicateTopic));
        many[second] = kept;
    }
}
