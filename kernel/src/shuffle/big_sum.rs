//! Sums of bigints of any length. They stay decimal, as records hold them.

use std::fmt::{self, Write};

const DIGITS: usize = 9;
const BASE: i64 = 10i64.pow(DIGITS as u32);

/// Groups of digits, the lowest first. Carrying waits until the end: a group has room for more
/// terms than a task can have.
#[derive(Default)]
pub(super) struct BigSum(Vec<i64>);

impl BigSum {
    /// `term` is decimal digits, after a `-` if negative.
    pub fn add(&mut self, term: &[u8]) {
        let (sign, digits) = term.strip_prefix(b"-").map_or((1, term), |digits| (-1, digits));
        for (index, digits) in digits.rchunks(DIGITS).enumerate() {
            if index == self.0.len() {
                self.0.push(0);
            }
            let group = digits.iter().fold(0, |group, digit| group * 10 + i64::from(digit & 15));
            self.0[index] += sign * group;
        }
    }

    /// The groups of the sum times `sign`, carried. `None` if that is negative.
    fn carried(&self, sign: i64) -> Option<Vec<i64>> {
        let (mut groups, mut carry) = (Vec::new(), 0);
        while groups.len() < self.0.len() || carry > 0 {
            carry += sign * self.0.get(groups.len()).unwrap_or(&0);
            groups.push(carry.rem_euclid(BASE));
            carry = carry.div_euclid(BASE);
        }
        (carry == 0).then_some(groups)
    }
}

impl fmt::Display for BigSum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let positive = self.carried(1);
        if positive.is_none() {
            f.write_char('-')?;
        }
        let groups = positive.or_else(|| self.carried(-1)).unwrap_or_default();
        let mut groups = groups.iter().rev().skip_while(|&&group| group == 0);
        write!(f, "{}", groups.next().unwrap_or(&0))?;
        groups.try_for_each(|group| write!(f, "{group:0DIGITS$}"))
    }
}
