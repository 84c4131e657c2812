//! A process that runs the benchmarks on one version of the library.

use std::io::{BufRead, BufReader, Lines, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context, ensure};

use super::turns::{Message, Outcome};

/// Between calls the process is asleep, or has ended.
pub struct Side {
    program: PathBuf,
    process: Child,
    output: Lines<BufReader<ChildStdout>>,
    /// `None` once it has ended.
    last_message: Option<Message>,
}

impl Side {
    /// Returns when the first race is set up.
    pub fn start(program: impl AsRef<Path>, arguments: &[String]) -> anyhow::Result<Self> {
        let program = program.as_ref().to_owned();
        let mut process = Command::new(&program)
            .arg("--take-turns")
            .args(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .with_context(|| format!("cannot run {}", program.display()))?;
        let output = BufReader::new(process.stdout.take().expect("it is piped")).lines();
        let mut side = Self { program, process, output, last_message: None };
        side.listen()?;
        Ok(side)
    }

    pub fn next_race(&self) -> Option<&str> {
        match &self.last_message {
            Some(Message::Ready(race)) => Some(race),
            _ => None,
        }
    }

    pub fn is_playing(&self, race: &str) -> bool {
        self.next_race() == Some(race) || matches!(self.last_message, Some(Message::Paused))
    }

    pub fn give_turn(&mut self) -> anyhow::Result<()> {
        writeln!(self.process.stdin.as_mut().expect("it is piped"))?;
        self.listen()
    }

    /// If it has finished a race, says how that went and has it set up the next.
    pub fn leave_race(&mut self) -> anyhow::Result<Option<Outcome>> {
        let Some(Message::Finished(outcome)) = &self.last_message else { return Ok(None) };
        let outcome = outcome.clone();
        self.give_turn()?;
        Ok(Some(outcome))
    }

    fn listen(&mut self) -> anyhow::Result<()> {
        self.last_message = self.output.next().map(|line| line?.parse()).transpose()?;
        if self.last_message.is_none() {
            let status = self.process.wait()?;
            ensure!(status.success(), "{} failed: {status}", self.program.display());
        }
        Ok(())
    }
}
