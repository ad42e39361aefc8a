//! Hadoop's glob syntax, translated to a regular expression so that it matches by character.

use crate::error::{Result, bad_input};
use regex_lite::{Regex, escape};

/// Compiles `glob`, which may hold `*`, `?`, `[ab]`, `[a-z]`, `[!a]`, `[^a]`, `{a,b}` and `\`.
pub(super) fn compile_glob(glob: &str) -> Result<Regex> {
    let escape_char = |literal: char| escape(literal.encode_utf8(&mut [0; 4]));
    let (mut pattern, mut brace_depth, mut is_in_class) = (String::from("^"), 0u32, false);
    let mut chars = glob.chars().peekable();
    while let Some(token) = chars.next() {
        match token {
            '\\' => pattern += &escape_char(chars.next().unwrap_or('\\')),
            ']' if is_in_class => {
                is_in_class = false;
                pattern += "]";
            }
            '-' if is_in_class => pattern += "-",
            _ if is_in_class => pattern += &escape_char(token),
            '[' => {
                is_in_class = true;
                let is_negated = chars.next_if(|next| matches!(next, '!' | '^')).is_some();
                pattern += if is_negated { "[^" } else { "[" };
            }
            '*' => pattern += "[^/]*",
            '?' => pattern += "[^/]",
            '{' => {
                brace_depth += 1;
                pattern += "(?:";
            }
            ',' if brace_depth > 0 => pattern += "|",
            '}' if brace_depth > 0 => {
                brace_depth -= 1;
                pattern += ")";
            }
            _ => pattern += &escape_char(token),
        }
    }
    Regex::new(&(pattern + "$")).map_err(|cause| bad_input!("Illegal file pattern {glob}: {cause}"))
}
