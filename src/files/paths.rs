//! From what a user wrote (a file, a directory, a glob, or several with commas) to files.

use super::glob::compile_glob;
use super::{Entry, Files, cannot};
use crate::error::{Result, bad_input};
use regex_lite::Regex;

pub(super) struct File {
    pub path: String,
    pub size: u64,
}

/// What happens to a directory inside an input directory.
#[derive(Clone, Copy)]
pub(super) enum Subdirectories {
    Reject,
    Skip,
    Read,
}

/// Bounds the recursion through a cycle of symbolic links.
const MAX_DIRECTORY_DEPTH: u32 = 100;

pub(super) fn absolute(files: &dyn Files, path: &str) -> Result<String> {
    let local = path.strip_prefix("file://").or(path.strip_prefix("file:")).unwrap_or(path);
    if local.is_empty() || local.as_bytes().windows(3).any(|three| three == b"://") {
        return Err(bad_input!("\"{path}\" is not the path of a local file or directory"));
    }
    files.absolute(local).map_err(|cause| cannot("find", path, cause))
}

pub(super) fn stat(files: &dyn Files, path: &str) -> Result<Option<Entry>> {
    files.stat(path).map_err(|cause| cannot("look at", path, cause))
}

pub(super) fn join(directory: &str, name: &str) -> String {
    format!("{}/{name}", directory.strip_suffix('/').unwrap_or(directory))
}

fn list(files: &dyn Files, directory: &str) -> Result<Vec<String>> {
    files.list(directory).map_err(|cause| cannot("list", directory, cause))
}

fn is_hidden(path: &str) -> bool {
    let name = path.as_bytes().rsplit(|&byte| byte == b'/').next();
    matches!(name, Some([b'_' | b'.', ..]))
}

fn split_outside_braces(text: &str, separator: u8) -> Vec<&str> {
    let (mut parts, mut start, mut depth) = (Vec::new(), 0, 0u32);
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b'{' => depth += 1,
            b'}' => depth = depth.saturating_sub(1),
            _ if byte == separator && depth == 0 => {
                parts.extend(text.get(start..at));
                start = at + 1;
            }
            _ => {}
        }
    }
    parts.extend(text.get(start..));
    parts
}

/// The files that `paths` names, in order.
pub(super) fn find(
    files: &dyn Files,
    paths: &str,
    subdirectories: Subdirectories,
) -> Result<Vec<File>> {
    // Unlike Hadoop, it lets a name that exists hold a comma.
    let patterns = match absolute(files, paths) {
        Ok(path) if matches!(files.stat(&path), Ok(Some(_))) => vec![paths],
        _ => split_outside_braces(paths, b','),
    };
    let mut found = Vec::new();
    for pattern in patterns {
        let pattern = absolute(files, pattern)?;
        let mut matches = expand(files, &pattern)?;
        let hint = match matches.len() {
            0 => "",
            _ => " (as in Spark, names that start with _ or . are skipped)",
        };
        matches.retain(|path| !is_hidden(path));
        if matches.is_empty() {
            return Err(bad_input!("Input path does not exist: {pattern}{hint}"));
        }
        for path in matches {
            add(files, path, 0, subdirectories, &mut found)?;
        }
    }
    Ok(found)
}

fn add(
    files: &dyn Files,
    path: String,
    depth: u32,
    subdirectories: Subdirectories,
    found: &mut Vec<File>,
) -> Result<()> {
    match stat(files, &path)? {
        Some(Entry::File { size }) => found.push(File { path, size }),
        Some(Entry::Directory) => match (depth, subdirectories) {
            (MAX_DIRECTORY_DEPTH.., _) => {
                return Err(bad_input!(
                    "{path} is nested more than {MAX_DIRECTORY_DEPTH} directories deep"
                ));
            }
            (0, _) | (_, Subdirectories::Read) => {
                for name in list(files, &path)?.iter().filter(|name| !is_hidden(name)) {
                    add(files, join(&path, name), depth + 1, subdirectories, found)?;
                }
            }
            (_, Subdirectories::Skip) => {}
            (_, Subdirectories::Reject) => {
                return Err(bad_input!(
                    "Not a file: {path}; a directory inside an input is read only if a glob \
                     names it or the read is recursive"
                ));
            }
        },
        None => return Err(bad_input!("Input path does not exist: {path}")),
    }
    Ok(())
}

/// The paths that exist and match, found one level at a time.
fn expand(files: &dyn Files, pattern: &str) -> Result<Vec<String>> {
    let levels = split_outside_braces(pattern, b'/');
    let mut paths = vec![join(levels[0], "")];
    for level in &levels[1..] {
        let is_glob = level.bytes().any(|byte| b"*?[{\\".contains(&byte));
        let glob = is_glob.then(|| compile_glob(level));
        let depth = level.bytes().filter(|&byte| byte == b'/').count();
        for parent in std::mem::take(&mut paths) {
            // Unlike Hadoop, it lets a name that exists hold a glob's characters.
            let literal = join(&parent, level);
            match (stat(files, &literal), &glob) {
                (Ok(Some(_)), _) => paths.push(literal),
                (_, Some(Ok(glob))) => search(files, &parent, "", glob, depth, &mut paths)?,
                (_, Some(Err(error))) => return Err(error.clone()),
                (entry, None) => _ = entry?,
            }
        }
    }
    Ok(paths)
}

/// Braces may hold slashes, and then a glob reaches `depth` further directories down.
fn search(
    files: &dyn Files,
    path: &str,
    prefix: &str,
    glob: &Regex,
    depth: usize,
    found: &mut Vec<String>,
) -> Result<()> {
    if stat(files, path)? != Some(Entry::Directory) {
        return Ok(());
    }
    for name in list(files, path)? {
        let (child, relative) = (join(path, &name), format!("{prefix}{name}"));
        if glob.is_match(&relative) {
            found.push(child);
        } else if depth > 0 {
            search(files, &child, &join(&relative, ""), glob, depth - 1, found)?;
        }
    }
    Ok(())
}
