//! Turns the README, and every file that its links lead to, into pages that need no other site.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result};
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd, TextMergeStream, html};

pub fn write(folder: &Path) -> Result<()> {
    let mut waiting = vec![PathBuf::from("README.md")];
    let mut done = BTreeSet::new();
    while let Some(source) = waiting.pop() {
        if !done.insert(source.clone()) {
            continue;
        }
        let bytes = fs::read(&source).with_context(|| format!("reading {}", source.display()))?;
        let target = folder.join(published(&source.to_string_lossy()));
        fs::create_dir_all(target.parent().unwrap_or(folder))?;
        if is_image(&source) {
            fs::write(target, bytes)?;
        } else {
            fs::write(target, page(&source, &String::from_utf8_lossy(&bytes), &mut waiting))?;
        }
    }
    Ok(())
}

fn is_image(path: &Path) -> bool {
    path.extension().is_some_and(|it| ["gif", "jpg", "png", "svg"].iter().any(|kind| it == *kind))
}

/// Source files become pages too, since a browser would download them.
fn published(path: &str) -> String {
    if is_image(Path::new(path)) {
        path.into()
    } else {
        format!("{}.html", path.strip_suffix(".md").unwrap_or(path))
    }
}

/// The file of the repository that a link in `source` leads to.
fn resolve(source: &Path, link: &str) -> Option<PathBuf> {
    let mut path = source.parent()?.to_owned();
    for part in Path::new(link).components() {
        match part {
            Component::Normal(name) => path.push(name),
            Component::ParentDir if path.pop() => {}
            Component::CurDir => {}
            _ => return None,
        }
    }
    path.is_file().then_some(path)
}

/// As the hosts of repositories make them, which the links between pages assume.
fn anchor(heading: &[Event]) -> String {
    let words = heading.iter().take_while(|it| !matches!(it, Event::End(TagEnd::Heading(_))));
    let text = words.filter_map(|event| match event {
        Event::Text(text) | Event::Code(text) => Some(text.to_lowercase().replace(' ', "-")),
        _ => None,
    });
    text.collect::<String>().replace(|it: char| !it.is_alphanumeric() && !"-_".contains(it), "")
}

/// Adds the files that the page links to to `linked`.
fn page(source: &Path, text: &str, linked: &mut Vec<PathBuf>) -> String {
    let events: Vec<_> = if source.extension().is_some_and(|it| it == "md") {
        TextMergeStream::new(Parser::new_ext(text, Options::ENABLE_TABLES)).collect()
    } else {
        let start = Event::Start(Tag::CodeBlock(CodeBlockKind::Indented));
        vec![start, Event::Text(text.into()), Event::End(TagEnd::CodeBlock)]
    };
    let mut is_rust = false;
    let events = events.iter().cloned().enumerate().map(|(nth, mut event)| {
        match &mut event {
            Event::Start(Tag::Heading { id, .. }) => *id = Some(anchor(&events[nth..]).into()),
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                let (link, fragment) =
                    dest_url.split_at(dest_url.find('#').unwrap_or(dest_url.len()));
                if let Some(file) = resolve(source, link) {
                    linked.push(file);
                    *dest_url = (published(link) + fragment).into();
                } else if !link.is_empty() && !link.contains(':') {
                    eprintln!("warning: {} links to {link}, which is no file", source.display());
                }
            }
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) => {
                is_rust = language.starts_with("rust");
            }
            Event::End(TagEnd::CodeBlock) => is_rust = false,
            // Such lines are there only so that the example runs as a test.
            Event::Text(code) if is_rust => {
                let lines = code.split_inclusive('\n');
                let shown = lines.filter(|it| it.split_whitespace().next() != Some("#"));
                *code = shown.collect::<String>().into();
            }
            _ => {}
        }
        event
    });

    let root = "../".repeat(source.components().count());
    let mut page = format!(
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>GridForge manual</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="{root}manual.css">
<nav><a href="{root}index.html">Playground</a> <a href="{root}manual/README.html">Manual</a></nav>
"#
    );
    html::push_html(&mut page, events);
    page
}
