//! The default comparison of answers. It ignores the order of rows and floating-point rounding, and
//! takes O(n log n) time: rows are paired by sorting both answers.

use super::debug_text::{Float, Item, List, parse_answer};
use super::numbers::{Agreement, Number, Precision};
use std::cmp::Ordering;
use std::fmt::Debug;

/// Whether two answers are equal but for rounding error and the order of the outermost list and of
/// any map or set.
pub fn same_answer<T: Debug + ?Sized>(expected: &T, actual: &T) -> bool {
    matches!(compare_answers(expected, actual), Agreement::Same | Agreement::Cancellation(_))
}

pub(super) fn compare_answers<T: Debug + ?Sized>(expected: &T, actual: &T) -> Agreement {
    if format!("{expected:?}") == format!("{actual:?}") {
        return Agreement::Same;
    }
    let mut answers = [expected, actual].map(parse_answer);
    let mut best = compare_lists(&answers[0], &answers[1]);
    // The second pass also pairs rows whose numbers differ by cancellation.
    for joins_small_numbers in [false, true] {
        if best == Agreement::Same {
            break;
        }
        let clusters = Clusters::new(&answers, joins_small_numbers);
        answers.iter_mut().for_each(|answer| clusters.sort_rows(answer));
        best = best.min(compare_lists(&answers[0], &answers[1]));
    }
    best
}

/// Compares items at equal indices.
fn compare_lists(a: &List, b: &List) -> Agreement {
    if a.items.len() != b.items.len() {
        return Agreement::Different;
    }
    let mut worst = Agreement::Same;
    for (a, b) in a.items.iter().zip(&b.items) {
        if a.skeleton != b.skeleton || worst == Agreement::Different {
            return Agreement::Different;
        }
        let floats = a.floats.iter().zip(&b.floats).map(|(a, b)| compare_floats(a, b));
        let lists = a.lists.iter().zip(&b.lists).map(|(a, b)| compare_lists(a, b));
        worst = floats.chain(lists).fold(worst, Agreement::worse);
    }
    worst
}

fn compare_floats(a: &Float, b: &Float) -> Agreement {
    let (Some(a_text), Some(b_text)) = (&a.literal, &b.literal) else {
        return a.number.compare(b.number);
    };
    let may_be_f32 = |float: &Float, text: &str| {
        float.number.precision == Precision::Unknown && text.contains('.')
    };
    match a.number.compare(b.number) {
        _ if a_text == b_text => Agreement::Same,
        ambiguous @ Agreement::Ambiguous(_) if may_be_f32(a, a_text) || may_be_f32(b, b_text) => {
            ambiguous
        }
        _ => Agreement::Different,
    }
}

/// The numbers of both answers, in ranges within which neighbours may differ by rounding error alone.
/// Sorting rows by range puts rows that agree at equal indices, which sorting by value would not.
struct Clusters {
    /// The least value of each range, in ascending order.
    starts: Vec<f64>,
}

impl Clusters {
    fn new(answers: &[List], joins_small_numbers: bool) -> Self {
        let mut numbers = Vec::new();
        answers.iter().for_each(|answer| collect_numbers(answer, &mut numbers));
        numbers.sort_by(|a, b| a.value.total_cmp(&b.value));
        let are_close = |a: &Number, b: &Number| {
            let tolerance = a.get_tolerance(*b);
            let difference = b.value - a.value;
            difference <= tolerance.relative * a.value.abs().max(b.value.abs())
                || joins_small_numbers && difference <= tolerance.cancellation
        };
        Self { starts: numbers.chunk_by(are_close).map(|cluster| cluster[0].value).collect() }
    }

    fn sort_rows(&self, list: &mut List) {
        for item in &mut list.items {
            item.lists.iter_mut().for_each(|list| self.sort_rows(list));
        }
        if !list.is_ordered {
            list.items.sort_by_cached_key(|item| {
                let mut key = SortKey::default();
                self.extend_key(item, &mut key);
                key
            });
        }
    }

    fn extend_key(&self, item: &Item, key: &mut SortKey) {
        key.skeleton.push_str(&item.skeleton);
        key.skeleton.push(',');
        for Float { number, literal } in &item.floats {
            key.literals.extend(literal.as_deref());
            key.cluster_indices.push(self.starts.partition_point(|&start| start <= number.value));
            key.values.push(TotalOrder(number.value));
        }
        for list in &item.lists {
            list.items.iter().for_each(|item| self.extend_key(item, key));
            key.skeleton.push(')');
        }
    }
}

fn collect_numbers(list: &List, numbers: &mut Vec<Number>) {
    for item in &list.items {
        numbers.extend(item.floats.iter().map(|float| float.number));
        item.lists.iter().for_each(|list| collect_numbers(list, numbers));
    }
}

#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct SortKey {
    skeleton: String,
    cluster_indices: Vec<usize>,
    values: Vec<TotalOrder>,
    literals: String,
}

/// A finite `f64`.
#[derive(PartialEq)]
struct TotalOrder(f64);

impl Eq for TotalOrder {}

impl PartialOrd for TotalOrder {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for TotalOrder {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.total_cmp(&other.0)
    }
}
