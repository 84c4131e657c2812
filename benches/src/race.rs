//! Contenders take turns round by round, so that a noisy moment costs them all alike.

use std::hint::black_box;
use std::time::Instant;

use anyhow::ensure;

/// What a round found, in a form that does not depend on order.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Answer {
    count: u64,
    sum: u64,
}

impl Answer {
    #[inline(always)]
    pub fn add(&mut self, id: u64) {
        self.count += 1;
        self.sum = self.sum.wrapping_add(id);
        black_box(id);
    }

    pub fn of(ids: impl Iterator<Item = u64>) -> Self {
        let mut answer = Self::default();
        ids.for_each(|id| answer.add(id));
        answer
    }
}

/// Measures the part of a round that counts.
#[derive(Default)]
pub struct Clock(f64);

impl Clock {
    pub fn time<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = black_box(work());
        self.0 += start.elapsed().as_secs_f64();
        result
    }
}

/// Plays a round, given its number.
pub type Entrant<'a> = Box<dyn FnMut(usize, &mut Clock) -> Answer + 'a>;

/// Each entrant's median nanoseconds per item. The first round only warms up.
pub fn race(
    name: &str,
    rounds: usize,
    items: usize,
    mut entrants: Vec<Entrant>,
) -> anyhow::Result<Vec<f64>> {
    let mut times = vec![Vec::new(); entrants.len()];
    for round in 0..=rounds {
        let mut answers = Vec::new();
        for (entrant, times) in entrants.iter_mut().zip(&mut times) {
            let mut clock = Clock::default();
            answers.push(entrant(round, &mut clock));
            times.extend((round > 0).then_some(clock.0 * 1e9 / items as f64));
        }
        ensure!(
            answers.iter().all(|&answer| answer == answers[0]),
            "{name}: answers differ in round {round}: {answers:?}"
        );
        ensure!(answers[0].count > 0, "{name}: nothing was found");
    }
    let median = |mut times: Vec<f64>| *times.select_nth_unstable_by(rounds / 2, f64::total_cmp).1;
    Ok(times.into_iter().map(median).collect())
}

/// Prints Markdown tables, a row at a time.
pub struct Report {
    filters: Vec<String>,
    /// Printed before the next row, so that a table with no rows does not show.
    header: Option<&'static [&'static str]>,
    rows: usize,
}

impl Report {
    pub fn new(filters: Vec<String>) -> Self {
        Self { filters, header: None, rows: 0 }
    }

    pub fn wants(&self, name: &str) -> bool {
        self.filters.is_empty() || self.filters.iter().any(|filter| name.contains(filter))
    }

    pub fn table(&mut self, header: &'static [&'static str]) {
        self.header = Some(header);
    }

    /// A row of times, and then of ratios.
    pub fn row(&mut self, name: &str, times: &[f64], ratios: &[f64]) {
        if let Some(header) = self.header.take() {
            println!("\n| {} |\n| --- |{}", header.join(" | "), " ---: |".repeat(header.len() - 1));
        }
        let cell = |&time: &f64| format!(" {time:.*} |", usize::from(time < 100.0));
        let ratios: String = ratios.iter().map(|ratio| format!(" {ratio:.2} |")).collect();
        println!("| {name} |{}{ratios}", times.iter().map(cell).collect::<String>());
        self.rows += 1;
    }

    pub fn finish(self) -> anyhow::Result<()> {
        ensure!(self.rows > 0, "no row's name contains any of {:?}", self.filters);
        Ok(())
    }
}

/// Races GridForge against one other way to get the same answer.
pub fn duel(
    report: &mut Report,
    name: &str,
    items: usize,
    mut ours: impl FnMut() -> Answer,
    mut theirs: impl FnMut() -> Answer,
) -> anyhow::Result<()> {
    if report.wants(name) {
        let entrants: Vec<Entrant> = vec![
            Box::new(|_, clock| clock.time(&mut ours)),
            Box::new(|_, clock| clock.time(&mut theirs)),
        ];
        let times = race(name, 15, items, entrants)?;
        report.row(name, &times, &[times[1] / times[0]]);
    }
    Ok(())
}

/// Races two entrants whose answers need not agree, each timed per item of its own.
pub fn versus<'a>(
    report: &mut Report,
    name: &str,
    rounds: usize,
    sides: impl FnOnce() -> [(usize, Entrant<'a>); 2],
) -> anyhow::Result<()> {
    if report.wants(name) {
        let (items, entrants): (Vec<_>, Vec<_>) = sides().into_iter().unzip();
        let unchecked = |mut entrant: Entrant<'a>| -> Entrant<'a> {
            Box::new(move |round, clock| {
                entrant(round, clock);
                Answer::of(0..1)
            })
        };
        let times = race(name, rounds, 1, entrants.into_iter().map(unchecked).collect())?;
        let times = [0, 1].map(|side| times[side] / items[side] as f64);
        report.row(name, &times, &[times[0] / times[1]]);
    }
    Ok(())
}

pub fn timed<'a, T>(mut work: impl FnMut() -> T + 'a) -> Entrant<'a> {
    Box::new(move |_, clock: &mut Clock| {
        clock.time(&mut work);
        Answer::default()
    })
}
