//! Builds today's benchmarks on the library of an earlier commit.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, ensure};

const BENCHES: &str = env!("CARGO_MANIFEST_DIR");

/// The feature for the rows that need each release, and its commit.
const RELEASES: [(&str, &str); 1] = [("since_0_2", "9c822f7")];

/// Returns the program. It shares this one's build folder, so the peers are built only once.
pub fn build(commit: &str) -> anyhow::Result<PathBuf> {
    ensure!(!cfg!(debug_assertions), "--against needs --release, as the other sides have it");
    let hash =
        run(git().args(["rev-parse", "--verify", "--short", &format!("{commit}^{{commit}}")]))
            .with_context(|| format!("{commit} is not a commit"))?;
    let this_program = std::env::current_exe()?;
    let target = this_program.ancestors().nth(2).context("this is not in a build folder")?;
    let folder = target.join("against").join(&hash);
    let package = folder.join("benches");
    let name = format!("compare-{hash}");

    fs::create_dir_all(&package)?;
    export(&hash, &folder.join("library"))?;
    fs::write(package.join("Cargo.toml"), manifest(&name)?)?;
    // The same versions of other crates, so that only GridForge differs.
    fs::copy(checkout().join("Cargo.lock"), package.join("Cargo.lock"))?;
    run(Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()))
        .current_dir(&package)
        .args(["build", "--release", "--bin", &name, "--no-default-features"])
        .args(["--features", &features(&hash)?.join(",")])
        .arg("--target-dir")
        .arg(target))?;
    Ok(target.join("release").join(name + std::env::consts::EXE_SUFFIX))
}

fn export(hash: &str, folder: &Path) -> anyhow::Result<()> {
    // Files get the commit's time, so doing this again makes Cargo build nothing.
    let archive = folder.with_extension("tar");
    fs::create_dir_all(folder)?;
    run(git().args(["archive", hash, "--output"]).arg(&archive))?;
    run(Command::new("tar").arg("-xf").arg(&archive).current_dir(folder))?;
    Ok(fs::remove_file(archive)?)
}

/// This package as a workspace of its own, with its sources where they are and the exported library.
fn manifest(program_name: &str) -> anyhow::Result<String> {
    let package = fs::read_to_string(Path::new(BENCHES).join("Cargo.toml"))?
        .replace("\"compare\"", &format!("\"{program_name}\""))
        .replace("path = \"", &format!("path = \"{}/", BENCHES.replace('\\', "/")));
    let workspace = fs::read_to_string(checkout().join("Cargo.toml"))?;
    let (_, settings) =
        workspace.split_once("[workspace.package]").context("the workspace has no settings")?;
    let (before, after) =
        settings.split_once("\ngridforge = ").context("the workspace does not list gridforge")?;
    let (_, after) = after.split_once('\n').unwrap_or_default();
    let library = "gridforge = { path = \"../library/gridforge\" }";
    Ok(format!("{package}\n[workspace.package]{before}\n{library}\n{after}"))
}

fn features(hash: &str) -> anyhow::Result<Vec<&'static str>> {
    let mut features = vec!["comparison"];
    for (feature, release) in RELEASES {
        let missing_commits = run(git().args(["rev-list", &format!("{hash}..{release}")]))?;
        features.extend(missing_commits.is_empty().then_some(feature));
    }
    if cfg!(feature = "bevy") && features.contains(&"since_0_2") {
        features.push("bevy");
    }
    Ok(features)
}

fn checkout() -> &'static Path {
    Path::new(BENCHES).parent().expect("the package is in the workspace")
}

fn git() -> Command {
    let mut git = Command::new("git");
    git.current_dir(checkout());
    git
}

/// Returns what the command printed.
fn run(command: &mut Command) -> anyhow::Result<String> {
    let output = command.stderr(Stdio::inherit()).output();
    let output = output.with_context(|| format!("cannot run {command:?}"))?;
    ensure!(output.status.success(), "{command:?} failed");
    Ok(String::from_utf8(output.stdout)?.trim().to_owned())
}
