//! How a side takes turns: it writes a message as a line, and sleeps until it reads a line.

use std::fmt;
use std::str::FromStr;

use anyhow::{Context, bail, ensure};

/// How GridForge's entrants did in a race.
#[derive(Clone)]
pub struct Outcome {
    /// A digest of every round's answer.
    pub answers: u64,
    /// Each entrant's median nanoseconds per item.
    pub times: Vec<f64>,
}

pub enum Message {
    /// The race of this name is set up.
    Ready(String),
    /// It has rounds left.
    Paused,
    Finished(Outcome),
}

impl Message {
    /// Returns when it is this side's turn again.
    pub fn send(&self) -> anyhow::Result<()> {
        println!("{self}");
        ensure!(std::io::stdin().read_line(&mut String::new())? > 0, "the comparison has ended");
        Ok(())
    }
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Ready(race) => write!(f, "ready {race}"),
            Self::Paused => write!(f, "paused"),
            Self::Finished(Outcome { answers, times }) => {
                write!(f, "finished {answers}")?;
                times.iter().try_for_each(|time| write!(f, " {time}"))
            }
        }
    }
}

impl FromStr for Message {
    type Err = anyhow::Error;

    fn from_str(line: &str) -> anyhow::Result<Self> {
        Ok(match line.split_once(' ').unwrap_or((line, "")) {
            ("ready", race) => Self::Ready(race.to_owned()),
            ("paused", _) => Self::Paused,
            ("finished", numbers) => {
                let (answers, times) = numbers.split_once(' ').context("the race has no times")?;
                let times = times.split(' ').map(str::parse).collect::<Result<_, _>>()?;
                Self::Finished(Outcome { answers: answers.parse()?, times })
            }
            _ => bail!("not a message: {line:?}"),
        })
    }
}
