//! Rare histories that lie outside the usual seeds. A change to the generator needs new seeds here.

use super::{History, MOST_ACCIDENTS};

#[track_caller]
fn holds(crowded_seeds: &[u64]) {
    for &seed in crowded_seeds {
        assert_eq!(History::new(seed, true).run(MOST_ACCIDENTS, &mut Default::default()), Ok(()));
    }
}

#[test]
fn a_wild_reading_years_ahead_has_overtaken_no_later_boot() {
    holds(&[2_008_849, 2_037_515, 1_039_129, 4_068_578, 4_093_002]);
}

#[test]
fn a_slow_path_whose_stamps_rise_through_zero_is_no_boot() {
    holds(&[2_017_376]);
}

#[test]
fn the_head_of_a_loop_that_was_refused_is_no_boot_after_a_longer_silence() {
    holds(&[2_088_676]);
}

#[test]
fn a_former_run_that_took_over_after_one_refusal_is_known_on_the_next_pass() {
    holds(&[6_055_226]);
}

#[test]
fn a_clock_step_before_a_restart_does_not_explain_a_leap_after_it() {
    holds(&[1_086_815, 4_003_367]);
}

#[test]
fn a_learnt_delay_does_not_explain_the_counters_that_a_leap_of_years_skips() {
    holds(&[6_048_875]);
}

#[test]
fn the_dated_runs_of_a_loop_do_not_push_its_boots_out_of_memory() {
    holds(&[91_405]);
}
