//! Builds and runs the examples, and makes their input files.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering};
use std::{env, fs, process};

pub const EXAMPLES: [&str; 7] =
    ["contacts", "flock", "interest", "march", "mobs", "pathfinding", "skirmish"];

/// `cargo test --test examples` does not build the examples, so they could be stale or missing.
static PROGRAMS: LazyLock<HashMap<String, PathBuf>> = LazyLock::new(|| {
    // The profile and features of this test, so that what is already built is reused.
    let profile = if cfg!(debug_assertions) { "test" } else { "release" };
    let features = [
        cfg!(feature = "bevy_0_20").then_some("--features=bevy_0_20"),
        cfg!(feature = "bevy_reflect_0_20").then_some("--features=bevy_reflect_0_20"),
        cfg!(feature = "rayon").then_some("--features=rayon"),
        cfg!(feature = "serde").then_some("--features=serde"),
    ];
    let output = Command::new(env!("CARGO"))
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .args(["build", "--message-format=json-render-diagnostics", "--profile", profile])
        .args(features.into_iter().flatten())
        .args(EXAMPLES.map(|example| format!("--example={example}")))
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter();
    let program = |message: serde_json::Value| {
        Some((message["target"]["name"].as_str()?.into(), message["executable"].as_str()?.into()))
    };
    messages.map(Result::unwrap).filter_map(program).collect()
});

pub struct Run(Output);

#[must_use]
pub fn run(example: &str, args: &[&str]) -> Run {
    let mut command = Command::new(&PROGRAMS[example]);
    Run(command.args(args).env("RUST_BACKTRACE", "1").output().unwrap())
}

impl Run {
    /// What a run printed, which must have succeeded with nothing on stderr.
    #[track_caller]
    pub fn summary(&self) -> &str {
        assert!(self.0.status.success() && self.0.stderr.is_empty(), "{:?}", self.0);
        str::from_utf8(&self.0.stdout).unwrap()
    }

    /// The rest of the summary's line that starts with `key`.
    #[track_caller]
    pub fn value(&self, key: &str) -> &str {
        let mut lines = self.summary().lines();
        lines.find_map(|line| line.strip_prefix(key)?.strip_prefix(": ")).expect(key)
    }

    /// The whole numbers in a [`value`](Self::value).
    #[track_caller]
    pub fn numbers(&self, key: &str) -> Vec<u64> {
        self.value(key).split(' ').filter_map(|word| word.parse().ok()).collect()
    }

    /// Asserts an orderly failure that says `message`: no panic, backtrace or partial summary.
    #[track_caller]
    pub fn assert_error(&self, message: &str) {
        let stderr = String::from_utf8_lossy(&self.0.stderr);
        assert!(matches!(self.0.status.code(), Some(1 | 2)), "{:?}", self.0);
        assert!(stderr.starts_with("error: ") && stderr.contains(message), "{stderr}");
        assert!(!stderr.contains("backtrace") && self.0.stdout.is_empty(), "{:?}", self.0);
    }
}

/// A file that is deleted when dropped.
pub struct Scratch {
    pub path: String,
}

impl Scratch {
    pub fn new(contents: impl AsRef<[u8]>) -> Self {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        let (folder, count) = (env!("CARGO_TARGET_TMPDIR"), COUNT.fetch_add(1, Ordering::Relaxed));
        let path = format!("{folder}/example-{}-{count}", process::id());
        fs::write(&path, contents).unwrap();
        Self { path }
    }

    /// A `.map` file with these rows.
    pub fn map(rows: &[&str]) -> Self {
        let (height, width, rows) = (rows.len(), rows[0].len(), rows.join("\n"));
        Self::new(format!("type octile\nheight {height}\nwidth {width}\nmap\n{rows}\n"))
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        fs::remove_file(&self.path).ok();
    }
}

/// The path of a file in the public data sets.
pub fn data(file: &str) -> String {
    let folder = env::var_os("GRIDFORGE_DATA").expect("GRIDFORGE_DATA must name the data folder");
    Path::new(&folder).join(file).display().to_string()
}
