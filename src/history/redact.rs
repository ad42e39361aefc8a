//! Removes the directories of a job's input and output files from the texts of a saved run, which
//! is often shared.

use super::{Event, SavedRun};
use std::collections::BTreeSet;
use std::ops::Bound;
use std::rc::Rc;

/// What follows a path that a preview or an error message has truncated.
const TRUNCATION_MARKS: [&str; 3] = ["…", "...", "\"..."];

#[derive(Default)]
pub(crate) struct PathRedactor {
    /// Absolute, each with a final `/`.
    directories: BTreeSet<String>,
}

impl PathRedactor {
    /// Registers the parent directory of `path`, unless that is relative or the root.
    pub fn add_path(&mut self, path: &str) {
        let Some((parent, _)) = path.trim_end_matches('/').rsplit_once('/') else { return };
        if is_absolute(parent) {
            self.directories.insert(format!("{parent}/"));
        }
    }

    pub fn redact_run(&self, run: &mut SavedRun) {
        if !self.directories.is_empty() {
            let entries = run.dags.iter_mut().flat_map(|dag| &mut dag.events);
            entries.for_each(|entry| self.redact_event(&mut entry.1));
        }
    }

    fn redact_event(&self, event: &mut Event) {
        let redact = |text: &mut String| *text = self.redact_text(text);
        match event {
            Event::Planned(graph) => {
                for vertex in &mut Rc::make_mut(graph).vertices {
                    let operators = vertex.stage.iter().flat_map(|stage| &stage.operators);
                    if operators.into_iter().any(|operator| operator.label.is_some()) {
                        let stage = Rc::make_mut(vertex).stage.iter_mut();
                        let operators = stage.flat_map(|stage| &mut stage.operators);
                        operators.flat_map(|operator| &mut operator.label).for_each(redact);
                    }
                }
            }
            Event::Ended(_, _, Some(report))
                if report.error.is_some()
                    || !report.logs.is_empty()
                    || report.samples.is_some() =>
            {
                let report = Rc::make_mut(report);
                report.error.iter_mut().chain(&mut report.logs).for_each(redact);
                if let Some(samples) = &mut report.samples {
                    samples.input().iter_mut().for_each(redact);
                    samples.output().iter_mut().for_each(redact);
                }
            }
            Event::Note(_, text) => redact(text),
            _ => {}
        }
    }

    fn redact_text(&self, text: &str) -> String {
        let mut redacted = String::with_capacity(text.len());
        let mut index = 0;
        while let Some(character) = text[index..].chars().next() {
            let (before, rest) = text.split_at(index);
            let starts_path = is_absolute(rest)
                && (!before.ends_with(is_path_character) || before.ends_with("file://"));
            let matched = starts_path.then(|| self.match_directory(rest)).flatten();
            let (length, replacement) =
                matched.unwrap_or((character.len_utf8(), &rest[..character.len_utf8()]));
            redacted.push_str(replacement);
            index += length;
        }
        redacted
    }

    /// If `text` starts with a registered directory, returns its length there and its replacement.
    fn match_directory(&self, text: &str) -> Option<(usize, &'static str)> {
        // In sorted order, a neighbour of `text` shares the longest prefix with it.
        let previous = self.directories.range::<str, _>((Bound::Unbounded, Bound::Excluded(text)));
        let next = self.directories.range::<str, _>((Bound::Included(text), Bound::Unbounded));
        let neighbours = previous.rev().take(1).chain(next.take(1));
        let common_length =
            neighbours.map(|directory| count_common_bytes(directory, text)).max()?;
        let (common, rest) = text.split_at(text.floor_char_boundary(common_length));
        if common.len() > 1 && TRUNCATION_MARKS.iter().any(|mark| rest.starts_with(mark)) {
            return Some((common.len(), ""));
        }
        let mut prefixes = common.rmatch_indices('/').map(|(index, _)| &common[..=index]);
        if let Some(directory) = prefixes.find(|prefix| self.directories.contains(*prefix)) {
            return Some((directory.len(), ""));
        }
        let is_directory = !rest.starts_with(is_path_character)
            && self.directories.contains(&format!("{common}/"));
        is_directory.then_some((common.len(), "."))
    }
}

fn is_absolute(path: &str) -> bool {
    matches!(path.as_bytes(), [b'/', ..] | [b'A'..=b'Z', b':', b'/', ..])
}

fn is_path_character(character: char) -> bool {
    character.is_alphanumeric() || "/._-".contains(character)
}

fn count_common_bytes(first: &str, second: &str) -> usize {
    first.bytes().zip(second.bytes()).take_while(|(first, second)| first == second).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn removes_only_registered_directories() {
        let mut redactor = PathRedactor::default();
        for path in ["/home/é/data", "/home/é/data/a.txt", "C:/jobs/b.txt", "/c.txt", "logs/d.txt"]
        {
            redactor.add_path(path);
        }
        for (text, expected) in [
            ("/home/é/data", "data"),
            ("/home/é/data/a.txt,/home/é/*.txt", "a.txt,*.txt"),
            ("[\"file:/home/é/data/a.txt\", 1]", "[\"file:a.txt\", 1]"),
            ("file:///home/é/data/a.txt", "file://a.txt"),
            ("cannot read C:/jobs/b.txt", "cannot read b.txt"),
            ("in '/home/é'", "in '.'"),
            ("\"file:/home/é/da…", "\"file:…"),
            ("\"file:/home\"... is not valid JSON", "\"file:\"... is not valid JSON"),
        ] {
            assert_eq!(redactor.redact_text(text), expected);
        }
        for text in ["GET /home/è/x", "/home/éa", "http://host/home/é/x", "/c.txt", "logs/d.txt"]
        {
            assert_eq!(redactor.redact_text(text), text);
        }
    }
}
