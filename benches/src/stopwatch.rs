//! Criterion's measurements as numbers, and the report that they go into.

use criterion::{Criterion, SamplingMode};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub struct Stopwatch {
    criterion: Criterion,
    folder: PathBuf,
    count: usize,
    /// Other work on the machine can outlast all samples, so earlier rounds usually count too.
    pub counts_earlier_rounds: bool,
    pub report: String,
}

impl Stopwatch {
    pub fn new() -> Self {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../target/criterion");
        let criterion = Criterion::default()
            .output_directory(&folder)
            .warm_up_time(Duration::from_millis(10))
            .measurement_time(Duration::from_millis(40))
            .sample_size(21)
            .nresamples(1001);
        Self { criterion, folder, count: 0, counts_earlier_rounds: true, report: String::new() }
    }

    /// Nanoseconds a call in the quickest sample, which other work on the machine disturbed least.
    /// `run(n)` makes `n` calls.
    pub fn time(&mut self, name: &str, mut run: impl FnMut(u64)) -> f64 {
        self.time_custom(name, |calls| {
            let start = Instant::now();
            run(calls);
            start.elapsed()
        })
    }

    /// The same, where `run(n)` says how long its `n` calls took.
    pub fn time_custom(&mut self, name: &str, mut run: impl FnMut(u64) -> Duration) -> f64 {
        self.count += 1;
        let id = format!("{:03} {name}", self.count);
        let mut group = self.criterion.benchmark_group("all");
        group
            .sampling_mode(SamplingMode::Flat)
            .bench_function(&id, |bencher| bencher.iter_custom(&mut run));
        group.finish();
        let samples =
            std::fs::read(self.folder.join("all").join(id).join("new/sample.json")).unwrap();
        let samples: serde_json::Value = serde_json::from_slice(&samples).unwrap();
        let numbers = |key: &str| {
            samples[key].as_array().unwrap().iter().map(|number| number.as_f64().unwrap())
        };
        let times = numbers("times").zip(numbers("iters")).map(|(time, calls)| time / calls);
        let record = self.folder.join(format!("{}.best", self.count));
        let earlier = std::fs::read_to_string(&record).ok().filter(|_| self.counts_earlier_rounds);
        let best = times.fold(earlier.map_or(f64::MAX, |it| it.parse().unwrap()), f64::min);
        std::fs::write(record, best.to_string()).unwrap();
        best
    }

    pub fn table(&mut self, title: &str, columns: &[&str]) {
        self.report += &format!(
            "\n### {title}\n\n| {} |\n|{}\n",
            columns.join(" | "),
            "---|".repeat(columns.len())
        );
    }

    pub fn row(&mut self, label: &str, cells: impl IntoIterator<Item = String>) {
        self.report +=
            &format!("| {label} | {} |\n", cells.into_iter().collect::<Vec<_>>().join(" | "));
    }
}

pub fn figure(value: f64) -> String {
    let decimals = if value < 3.0 { 2 } else { usize::from(value < 100.0) };
    format!("{value:.decimals$}")
}
