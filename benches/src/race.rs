//! Contenders take turns round by round, so that a noisy moment costs them all alike.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::hint::black_box;
use std::time::{Duration, Instant};

use anyhow::ensure;

use crate::against::turns::{Message, Outcome};
use crate::tables::{Tables, median};

/// What a round found, in a form that does not depend on order.
#[derive(Clone, Copy, Debug, Default, Hash, PartialEq)]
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

/// An entrant, and what its time is divided by.
struct Runner<'a> {
    entrant: Entrant<'a>,
    items: usize,
    is_peer: bool,
}

/// Which rows to run, and where their times go.
pub struct Report<'a> {
    filters: &'a [String],
    /// `None` in a side of a comparison of commits, which sends its times instead.
    tables: Option<&'a mut Tables>,
}

impl<'a> Report<'a> {
    pub fn new(filters: &'a [String], tables: Option<&'a mut Tables>) -> Self {
        Self { filters, tables }
    }

    pub fn wants(&self, name: &str) -> bool {
        self.filters.is_empty() || self.filters.iter().any(|filter| name.contains(filter))
    }

    pub fn table(&mut self, header: &[&str]) {
        if let Some(tables) = &mut self.tables {
            tables.table(header);
        }
    }

    /// A row of times, and then of ratios.
    pub fn row(&mut self, name: &str, times: &[f64], ratios: &[f64]) {
        if let Some(tables) = &mut self.tables {
            tables.row(name, times, ratios);
        }
    }

    fn times(
        &self,
        name: &str,
        rounds: usize,
        mut runners: Vec<Runner>,
    ) -> anyhow::Result<Vec<f64>> {
        if self.tables.is_some() {
            return Ok(play(name, rounds, &mut runners, || Ok(()))?.times);
        }
        let no_times = vec![f64::NAN; runners.len()];
        play_by_turns(name, rounds, runners).map(|()| no_times)
    }
}

/// The first round only warms up.
fn play(
    name: &str,
    rounds: usize,
    runners: &mut [Runner],
    mut after_round: impl FnMut() -> anyhow::Result<()>,
) -> anyhow::Result<Outcome> {
    let mut times = vec![Vec::new(); runners.len()];
    let mut digest = DefaultHasher::new();
    for round in 0..=rounds {
        let mut answers = Vec::new();
        for (runner, times) in runners.iter_mut().zip(&mut times) {
            let mut clock = Clock::default();
            answers.push((runner.entrant)(round, &mut clock));
            times.extend((round > 0).then_some(clock.0 * 1e9 / runner.items as f64));
        }
        ensure!(
            answers.iter().all(|&answer| answer == answers[0]),
            "{name}: answers differ in round {round}: {answers:?}"
        );
        ensure!(answers[0].count > 0, "{name}: nothing was found");
        answers[0].hash(&mut digest);
        after_round()?;
    }
    Ok(Outcome { answers: digest.finish(), times: times.into_iter().map(median).collect() })
}

/// Plays GridForge's entrants alone, and lets the other commits have a turn between rounds.
fn play_by_turns(name: &str, rounds: usize, mut runners: Vec<Runner>) -> anyhow::Result<()> {
    /// Rounds of a few microseconds would mostly measure waking up, so they share a turn.
    const SHORTEST_TURN: Duration = Duration::from_millis(2);

    runners.retain(|runner| !runner.is_peer);
    Message::Ready(name.to_owned()).send()?;
    let mut turn = Instant::now();
    let outcome = play(name, rounds, &mut runners, || {
        if turn.elapsed() >= SHORTEST_TURN {
            Message::Paused.send()?;
            turn = Instant::now();
        }
        Ok(())
    })?;
    Message::Finished(outcome).send()
}

/// Each entrant's median nanoseconds per item: first those that use GridForge, then the peers.
pub fn race<'a>(
    report: &Report,
    name: &str,
    rounds: usize,
    items: usize,
    ours: Vec<Entrant<'a>>,
    peers: Vec<Entrant<'a>>,
) -> anyhow::Result<Vec<f64>> {
    let ours = ours.into_iter().map(|entrant| Runner { entrant, items, is_peer: false });
    let peers = peers.into_iter().map(|entrant| Runner { entrant, items, is_peer: true });
    report.times(name, rounds, ours.chain(peers).collect())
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
        let ours: Entrant = Box::new(|_, clock| clock.time(&mut ours));
        let theirs: Entrant = Box::new(|_, clock| clock.time(&mut theirs));
        let times = race(report, name, 15, items, vec![ours], vec![theirs])?;
        report.row(name, &times, &[times[1] / times[0]]);
    }
    Ok(())
}

/// Races two uses of GridForge whose answers need not agree, each timed per item of its own.
pub fn versus<'a>(
    report: &mut Report,
    name: &str,
    rounds: usize,
    sides: impl FnOnce() -> [(usize, Entrant<'a>); 2],
) -> anyhow::Result<()> {
    unchecked(report, name, rounds, [false, false], sides)
}

/// As [`versus`], where the first is a peer.
pub fn peer_versus<'a>(
    report: &mut Report,
    name: &str,
    rounds: usize,
    sides: impl FnOnce() -> [(usize, Entrant<'a>); 2],
) -> anyhow::Result<()> {
    unchecked(report, name, rounds, [true, false], sides)
}

fn unchecked<'a>(
    report: &mut Report,
    name: &str,
    rounds: usize,
    are_peers: [bool; 2],
    sides: impl FnOnce() -> [(usize, Entrant<'a>); 2],
) -> anyhow::Result<()> {
    if report.wants(name) {
        let runners = sides().into_iter().zip(are_peers).map(|((items, mut side), is_peer)| {
            let entrant: Entrant = Box::new(move |round, clock| {
                side(round, clock);
                Answer::of(0..1)
            });
            Runner { entrant, items, is_peer }
        });
        let times = report.times(name, rounds, runners.collect())?;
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
