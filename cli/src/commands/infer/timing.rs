//! A message's period, from a capture that may lack most of its frames.

/// How far from a whole number of periods a gap may be.
const JITTER: f64 = 0.25;
/// Longer gaps say little, since the period's error adds up.
const MOST_PERIODS: f64 = 40.0;

/// With fewer, random times can pass for a period that is often missed.
pub const MANY_GAPS: usize = 60;

pub struct Timing {
    /// In seconds. An irregular message has none.
    pub period: Option<f64>,
    /// The share of the frames that the capture lacks.
    pub missing: f64,
    /// For each frame after the first, the periods since the one before: 1 if that is not known.
    pub cycles: Vec<u32>,
}

impl Timing {
    /// The period comes from `all` times, and the cycles are those of the `chosen` ones.
    pub fn new(all: &[f64], chosen: &[f64]) -> Self {
        let gaps = |times: &[f64]| times.windows(2).map(|t| t[1] - t[0]).collect::<Vec<_>>();
        let period = period(gaps(all));
        let cycles_in = |gap: f64| period.map_or(1.0, |period| (gap / period).round().max(1.0));
        let short: Vec<_> =
            gaps(all).into_iter().map(cycles_in).filter(|&n| n <= MOST_PERIODS).collect();
        let missing = 1.0 - short.len().max(1) as f64 / short.iter().sum::<f64>().max(1.0);
        let cycles = gaps(chosen).into_iter().map(|gap| cycles_in(gap) as u32).collect();
        Self { period, missing, cycles }
    }

    /// Whether enough frames are known to follow each other without a gap.
    pub fn would_show_a_counter(&self) -> bool {
        self.period.is_some() && self.cycles.iter().filter(|&&cycles| cycles == 1).count() >= 20
    }
}

/// The longest time of which nearly all gaps are multiples.
fn period(mut gaps: Vec<f64>) -> Option<f64> {
    gaps.sort_by(f64::total_cmp);
    if gaps.len() < 3 {
        return None;
    }
    let at = |percent: usize| gaps[gaps.len() * percent / 100];
    let guesses = [50, 25, 10, 3, 1].map(at).into_iter().filter(|&guess| guess > 1e-4);
    let rated: Vec<_> = guesses.map(|guess| refine(&gaps, guess)).collect();
    let best = rated.iter().map(|&(_, share)| share).fold(0.0, f64::max);
    let regular = rated.iter().find(|&&(_, share)| share >= 0.8 && share >= best - 0.03);
    regular.map(|&(period, _)| period).or_else(|| {
        // Coarse time stamps blur the gaps, but leave their mean.
        let usual = &gaps[..gaps.partition_point(|&gap| gap <= 2.0 * at(95))];
        let mean = usual.iter().sum::<f64>() / usual.len() as f64;
        // A few gaps at random can look like that, unless none is short.
        let is_sure = gaps.len() >= MANY_GAPS || at(10) > mean / 2.0;
        (mean > 1e-4 && at(95) < 2.2 * mean && is_sure).then_some(mean)
    })
}

/// A better period, and the share of the gaps that fit it.
fn refine(gaps: &[f64], mut period: f64) -> (f64, f64) {
    let mut share = 0.0;
    for reach in [1.0, 1.0, 4.0, MOST_PERIODS] {
        let (mut time, mut cycles, mut fitting, mut tried) = (0.0, 0.0, 0, 0);
        for &gap in gaps {
            let count = (gap / period).round().max(1.0);
            if count > reach {
                break;
            }
            tried += 1;
            if (gap / period - count).abs() <= JITTER {
                (time, cycles, fitting) = (time + gap, cycles + count, fitting + 1);
            }
        }
        if fitting > 0 {
            period = time / cycles;
        }
        share = f64::from(fitting) / f64::from(tried).max(gaps.len() as f64 / 2.0);
    }
    (period, share)
}
