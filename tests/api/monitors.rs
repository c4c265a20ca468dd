//! The rate monitor, its thread, the watchdog and the clocks.

use crate::common::link::{MS, SECOND, T0};
use crate::{verdict, wait_until};
use nros_safety::Status::{CrcFailure, Duplicate, StaleSample};
use nros_safety::runtime::MonitorThread;
use nros_safety::supervision::{Liveness, Metrics, RateConfig, RateMonitor, Watchdog, Watched};
use nros_safety::time::{Clock, SystemClock, TickClock};
use nros_safety::{Error, Status, Verdict};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, mpsc};
use std::time::{Duration, SystemTime};

#[test]
fn rates_are_taken_over_the_time_that_really_passed() {
    let mut snapshot = Metrics::new("brake").unwrap().snapshot();
    snapshot.counts[CrcFailure as usize] = 1_000;
    let config =
        RateConfig::default().with_threshold(CrcFailure, 400).with_threshold(StaleSample, 1);
    let (mut monitor, mut now_ns) = (RateMonitor::new(&config, &snapshot, T0).unwrap(), T0);
    let mut poll = |elapsed_ns, more: &[(Status, i64)]| {
        now_ns += elapsed_ns;
        for &(kind, count) in more {
            snapshot.counts[kind as usize] = snapshot.count(kind).wrapping_add_signed(count);
        }
        let mut alerts = Vec::new();
        let count = monitor.poll(&snapshot, now_ns, |a| {
            assert_eq!(a.topic.as_str(), "brake");
            alerts.push((
                a.kind,
                a.count,
                a.window_ns as i64,
                a.rate_millihertz,
                a.threshold_millihertz,
            ));
        });
        assert_eq!(count, alerts.len());
        alerts
    };
    assert_eq!(
        poll(5 * SECOND - 1, &[(CrcFailure, 3), (Duplicate, 999)]),
        [],
        "the window is still open"
    );
    assert_eq!(poll(1, &[]), [(CrcFailure, 3, 5 * SECOND, 600, 400)]);
    assert_eq!(poll(5 * SECOND, &[(CrcFailure, 2)]), [], "at the threshold, not above");
    assert_eq!(poll(10 * SECOND, &[(CrcFailure, 4)]), [], "a late poll makes a longer window");
    assert_eq!(
        poll(10 * SECOND - 1, &[(CrcFailure, 4)]),
        [(CrcFailure, 4, 10 * SECOND - 1, 401, 400)]
    );
    let both = poll(5 * SECOND, &[(CrcFailure, -1_003), (StaleSample, i64::MAX)]);
    assert_eq!(
        both,
        [
            (CrcFailure, 10, 5 * SECOND, 2_000, 400),
            (StaleSample, i64::MAX as u64, 5 * SECOND, u64::MAX, 1)
        ]
    );
}

#[test]
fn a_bad_rate_config_is_named() {
    let snapshot = Metrics::new("").unwrap().snapshot();
    let error = |config: RateConfig| RateMonitor::new(&config, &snapshot, 0).err();
    assert_eq!(
        error(RateConfig { interval_ns: 1 << 63, ..Default::default() }),
        Some(Error::BadIntervalNs)
    );
    assert_eq!(
        error(RateConfig::default().with_threshold(Status::Ok, 1)),
        Some(Error::BadThresholds)
    );
}

#[test]
fn the_monitor_thread_alerts_and_is_silent_once_stopped() {
    let (metrics, calls) =
        (Arc::new(Metrics::new("brake").unwrap()), Arc::new(AtomicUsize::new(0)));
    let config =
        RateConfig { interval_ns: MS as u64, ..Default::default() }.with_threshold(CrcFailure, 1);
    let (theirs, (entered, inside)) = (calls.clone(), mpsc::channel());
    let monitor = MonitorThread::start(metrics.clone(), &config, move |_| {
        entered.send(()).unwrap();
        std::thread::sleep(Duration::from_millis(20));
        assert!(theirs.fetch_add(1, SeqCst) > 0, "the first call panics, and the watch goes on");
    })
    .unwrap();
    let mut recorder = metrics.recorder().unwrap();
    for _ in 0..2 {
        recorder.record(&verdict(CrcFailure));
        inside.recv_timeout(Duration::from_secs(60)).unwrap();
    }
    monitor.stop();
    assert_eq!(calls.load(SeqCst), 2, "stop waited for the callback that was running");
    monitor.stop();
    assert_eq!(inside.try_recv(), Err(mpsc::TryRecvError::Disconnected), "the callback is gone");
}

#[test]
fn dropping_the_monitor_thread_does_not_wait_for_its_interval() {
    let metrics = Arc::new(Metrics::new("").unwrap());
    let config = RateConfig { interval_ns: 1 << 62, ..Default::default() };
    drop(MonitorThread::start(metrics.clone(), &config, |_| ()).unwrap());
    assert_eq!(Arc::strong_count(&metrics), 1);
}

#[test]
fn only_usable_messages_from_the_watched_sender_feed_a_watchdog() {
    let from = |id: u8, status| Verdict { source_id: id.into(), gid: [id; 16], ..verdict(status) };
    for watched in [Watched::AnySender, Watched::SourceId(1), Watched::Gid([1; 16])] {
        let mut watchdog = Watchdog::new(100, watched, 1_000).unwrap();
        assert!(!watchdog.feed(&from(1, Duplicate), 1_050));
        assert!(!watchdog.feed(&from(1, Status::Ok), nros_safety::time::TIME_UNKNOWN));
        assert_eq!(
            [1_100, 1_101].map(|now| watchdog.check(now)),
            [Liveness::Waiting, Liveness::NeverSpoke]
        );
        assert!(watchdog.feed(&from(1, Status::SequenceGap), 2_000));
        assert_eq!(
            [2_000, 2_100, 2_101].map(|now| watchdog.check(now)),
            [Liveness::Alive, Liveness::Alive, Liveness::Silent]
        );
        let backwards = watchdog.clone();
        assert_eq!([1_999, 2_050].map(|now| backwards.check(now)), [Liveness::Silent; 2]);
        assert_eq!(watchdog.feed(&from(2, Status::Ok), 3_000), watched == Watched::AnySender);
    }
    for timeout_ns in [0, 1 << 63] {
        assert_eq!(
            Watchdog::new(timeout_ns, Watched::AnySender, 0).err(),
            Some(Error::BadTimeoutNs)
        );
    }
}

#[test]
fn a_tick_clock_is_exact_across_wraps() {
    let mut random = fastrand::Rng::with_seed(3);
    for hertz in [3, 1_000, 32_768, 168_000_000, u32::MAX] {
        let (start, mut ticks) = (random.u32(..), 0i128);
        let mut clock = TickClock::new(hertz, start).unwrap();
        for _ in 0..if hertz == 3 { 10 } else { 1_000 } {
            ticks += i128::from(random.u32(..1 << 31));
            for ticks in [ticks, (ticks - i128::from(random.u32(..1 << 31))).max(0)] {
                let exact = ticks * 1_000_000_000 / i128::from(hertz);
                assert_eq!(i128::from(clock.time_ns(start.wrapping_add(ticks as u32))), exact);
            }
        }
    }
    assert_eq!(TickClock::new(0, 0).err(), Some(Error::BadTicksPerSecond));
}

#[test]
fn the_system_clocks_are_unix_time_and_a_running_one() {
    let unix = || SystemTime::UNIX_EPOCH.elapsed().unwrap().as_nanos() as i64;
    let (before, ours, after) = (unix(), SystemClock.now_ns(), unix());
    assert!((before..=after).contains(&ours));
    let start = SystemClock.monotonic_ns();
    assert!(start < T0);
    wait_until(|| SystemClock.monotonic_ns() > start);
}

#[test]
fn a_callback_may_stop_its_own_monitor_thread() {
    let metrics = Arc::new(Metrics::new("").unwrap());
    let config =
        RateConfig { interval_ns: MS as u64, ..Default::default() }.with_threshold(CrcFailure, 1);
    let ((hand_over, own), (stopped, done)) = (mpsc::channel::<MonitorThread>(), mpsc::channel());
    let on_alert = move |_: &nros_safety::supervision::Alert| {
        own.recv().unwrap().stop();
        stopped.send(()).unwrap();
    };
    hand_over.send(MonitorThread::start(metrics.clone(), &config, on_alert).unwrap()).unwrap();
    metrics.recorder().unwrap().record(&verdict(CrcFailure));
    assert_eq!(done.recv_timeout(Duration::from_secs(60)), Ok(()));
}
