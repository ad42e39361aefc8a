//! Parses a value's `Debug` text into a tree. Unlike `Serialize`, `Debug` is implemented by nearly
//! every type in a test, and it tells a set from a list.

use super::numbers::{Number, Precision};
use std::fmt::Debug;
use std::iter::Peekable;
use std::str::Chars;

/// In a string, rounding error shows only in a number with this many decimals, or twice as many digits.
const MIN_ROUNDED_DECIMALS: usize = 6;
/// Enough decimals to tell the smallest `f32` from the `f64` that prints the same.
const EXACT_DECIMALS: usize = 60;

/// One comma-separated item.
#[derive(Default)]
pub(super) struct Item {
    /// The text without its floating-point numbers and the contents of its brackets.
    pub skeleton: String,
    pub floats: Vec<Float>,
    pub lists: Vec<List>,
}

/// The contents of a pair of brackets.
pub(super) struct List {
    pub items: Vec<Item>,
    pub is_ordered: bool,
}

pub(super) struct Float {
    pub number: Number,
    /// Set for a short numeral in a string, such as "1.10", which may not be a computed number.
    pub literal: Option<String>,
}

/// The outermost list, and every map and set, is unordered.
pub(super) fn parse_answer<T: Debug + ?Sized>(answer: &T) -> List {
    let mut root = parse_text(&format!("{answer:?}"));
    mark_f32_values(&mut root, &parse_text(&format!("{answer:.EXACT_DECIMALS$?}")));
    if let [Item { skeleton, lists, .. }] = &mut root.items[..]
        && skeleton == "["
    {
        lists[0].is_ordered = false;
    }
    root
}

/// An `f32` prints the shortest digits that identify it among `f32` values. Read as an `f64`, those
/// differ from its exact digits, which `exact` has.
fn mark_f32_values(list: &mut List, exact: &List) {
    for (item, exact) in list.items.iter_mut().zip(&exact.items) {
        for (Float { number, .. }, exact) in item.floats.iter_mut().zip(&exact.floats) {
            let exact_value = exact.number.value;
            if f64::from(number.value as f32) == exact_value && exact_value != 0.0 {
                let is_exact = number.value == exact_value;
                let precision = if is_exact { Precision::Unknown } else { Precision::F32 };
                *number = Number { value: exact_value, precision };
            }
        }
        for (list, exact) in item.lists.iter_mut().zip(&exact.lists) {
            mark_f32_values(list, exact);
        }
    }
}

fn parse_text(text: &str) -> List {
    parse_list(&mut text.chars().peekable(), true)
}

fn parse_list(chars: &mut Peekable<Chars>, is_ordered: bool) -> List {
    let (mut items, mut item) = (Vec::new(), Item::default());
    let mut open_quote = None;
    while let Some(next) = chars.next() {
        let is_negative = next == '-' && chars.peek().is_some_and(char::is_ascii_digit);
        if is_negative || next.is_ascii_digit() {
            item.push_numeral(read_numeral(next, chars), open_quote.is_some());
            continue;
        }
        match (open_quote, next) {
            (None, ')' | ']' | '}') => break,
            (None, ' ') => continue,
            (None, ',') => {
                items.push(std::mem::take(&mut item));
                continue;
            }
            (None, '(' | '[' | '{') => item.lists.push(parse_list(chars, next != '{')),
            (None, '"' | '\'') => open_quote = Some(next),
            (Some(_), '\\') => item.skeleton.extend(chars.next()),
            (Some(quote), _) if quote == next => open_quote = None,
            _ => {}
        }
        item.skeleton.push(next);
    }
    items.push(item);
    List { items, is_ordered }
}

/// Reads digits, then an optional fraction and an optional exponent.
fn read_numeral(first: char, chars: &mut Peekable<Chars>) -> String {
    let mut numeral = String::from(first);
    for separators in [&[""][..], &["."], &["e", "e-"]] {
        let precedes_digit = |separator: &&&str| {
            let mut rest = chars.clone();
            separator.chars().all(|expected| rest.next() == Some(expected))
                && rest.peek().is_some_and(char::is_ascii_digit)
        };
        if let Some(separator) = separators.iter().find(precedes_digit) {
            numeral.extend(chars.by_ref().take(separator.len()));
            numeral.extend(std::iter::from_fn(|| chars.next_if(char::is_ascii_digit)));
        }
    }
    numeral
}

impl Item {
    fn push_numeral(&mut self, numeral: String, is_in_string: bool) {
        let value = numeral.parse::<f64>().ok().filter(|value| value.is_finite());
        // `Display` prints a whole float without a fraction, so in a string any numeral may be one.
        let Some(value) = value.filter(|_| is_in_string || numeral.contains(['.', 'e'])) else {
            return self.skeleton.push_str(&numeral);
        };
        let is_long = numeral.contains("e-")
            || numeral.split_once('.').is_some_and(|(_, fraction)| {
                fraction.len() >= MIN_ROUNDED_DECIMALS || numeral.len() > 2 * MIN_ROUNDED_DECIMALS
            });
        // A string does not show its number's type, but an `f32` has at most nine digits.
        let may_be_f32 = is_in_string && (value as f32).to_string() == numeral;
        let precision = if may_be_f32 { Precision::Unknown } else { Precision::F64 };
        let literal = (is_in_string && !is_long).then_some(numeral);
        // `Debug` escapes NUL, so it cannot be confused with text.
        self.skeleton.push('\0');
        self.floats.push(Float { number: Number { value, precision }, literal });
    }
}
