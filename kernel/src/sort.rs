//! One small stable sort. Each use of the standard library's adds kilobytes to the wasm.

/// A row, and the number that it is sorted by.
#[derive(Clone, Copy, Default)]
#[repr(C, packed(4))]
pub struct Ranked {
    pub rank: u64,
    pub row: u32,
}

/// Up to this many rows, counting digits costs more than comparing.
const FEW: usize = 48;

/// Rows of equal rank keep their order.
#[inline(never)]
pub fn sort_ranked(rows: &mut [Ranked]) {
    if rows.len() > FEW {
        return radix_sort(rows);
    }
    for sorted in 1..rows.len() {
        let (next, mut at) = (rows[sorted], sorted);
        while at > 0 && { rows[at - 1].rank } > { next.rank } {
            rows[at] = rows[at - 1];
            at -= 1;
        }
        rows[at] = next;
    }
}

/// Lowest digit first, over only the bits in which the ranks differ.
fn radix_sort(rows: &mut [Ranked]) {
    let first = rows[0].rank;
    let mut unsorted_bits = rows.iter().fold(0, |bits, row| bits | (row.rank ^ first));
    if unsorted_bits == 0 {
        return;
    }
    // Narrow digits for few rows, so that counting never costs more than moving.
    let digit_bits = (rows.len().ilog2() + 1).min(11);
    let mask = (1u64 << digit_bits) - 1;
    let mut starts = vec![0u32; 1 << digit_bits];
    let mut spare = vec![Ranked::default(); rows.len()];
    let (mut from, mut to, mut is_in_spare) = (rows, &mut spare[..], false);
    while unsorted_bits != 0 {
        let shift = unsorted_bits.trailing_zeros();
        unsorted_bits &= !(mask << shift);
        let digit = |row: &Ranked| (row.rank >> shift & mask) as usize;
        starts.fill(0);
        for row in from.iter() {
            starts[digit(row)] += 1;
        }
        let mut total = 0;
        for start in &mut starts {
            total += std::mem::replace(start, total);
        }
        for row in from.iter() {
            let start = &mut starts[digit(row)];
            to[*start as usize] = *row;
            *start += 1;
        }
        (from, to, is_in_spare) = (to, from, !is_in_spare);
    }
    if is_in_spare {
        to.copy_from_slice(from);
    }
}

/// The positions of `ranks` from the least to the greatest. Equal ones keep their order.
pub fn order_by(ranks: &mut dyn Iterator<Item = u64>) -> Vec<u32> {
    let mut rows: Vec<Ranked> = ranks.zip(0..).map(|(rank, row)| Ranked { rank, row }).collect();
    sort_ranked(&mut rows);
    rows.iter().map(|ranked| ranked.row).collect()
}

pub fn sorted(numbers: &mut dyn Iterator<Item = u32>) -> Vec<u32> {
    let mut rows: Vec<Ranked> = numbers.map(|row| Ranked { rank: row.into(), row }).collect();
    sort_ranked(&mut rows);
    rows.iter().map(|ranked| ranked.row).collect()
}
