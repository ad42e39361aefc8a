//! The sum of Rust's numbers. One integer type is stored as numbers and as bigints, and a total of
//! either can need the other.

use super::Combiner;
use super::big_sum::BigSum;
use crate::HashMap;
use crate::error::{TaskError, TaskResult};
use crate::record::{Column, Datum, Decode, MAX_SAFE_INTEGER};

/// Adds up integers of any size without rounding, and other numbers as floats.
#[derive(Default)]
pub struct ExactSum {
    numbers: Vec<f64>,
    /// By id, the part of a total that its number has no room for.
    overflow: HashMap<u32, BigSum>,
}

#[inline]
fn is_small(number: f64) -> bool {
    number.abs() <= MAX_SAFE_INTEGER as f64
}

fn is_integer(number: f64) -> bool {
    is_small(number) && number.fract() == 0.0
}

fn add_integer(sum: &mut BigSum, integer: f64) {
    sum.add((integer as i64).to_string().as_bytes());
}

impl ExactSum {
    fn add_any(&mut self, id: u32, value: Datum) -> TaskResult {
        if id as usize == self.numbers.len() {
            // Adding to -0 changes no number, not even the sign of a zero.
            self.numbers.push(-0.0);
        }
        let sum = &mut self.numbers[id as usize];
        match value {
            Datum::Number(term)
                if !is_small(*sum + term) && is_integer(*sum) && is_integer(term) =>
            {
                add_integer(self.overflow.entry(id).or_default(), std::mem::replace(sum, term))
            }
            Datum::Number(term) => *sum += term,
            Datum::BigInt(digits) => self.overflow.entry(id).or_default().add(digits),
            _ => {
                let value = value.preview();
                return Err(TaskError::new(format!("sum cannot add {value}: it is not a number")));
            }
        }
        Ok(())
    }
}

impl Combiner for ExactSum {
    fn add(&mut self, ids: &[u32], values: &Column) -> TaskResult {
        for (row, (&id, number)) in ids.iter().zip(values.numbers()).enumerate() {
            match self.numbers.get_mut(id as usize) {
                Some(sum) if is_small(*sum + number) => *sum += number,
                _ => self.add_any(id, values.get(row))?,
            }
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> TaskResult<Column> {
        let mut sums = Column::default();
        for (id, &number) in (0..).zip(&self.numbers) {
            match self.overflow.remove(&id) {
                None => sums.push_number(number),
                Some(mut total) if is_integer(number) => {
                    add_integer(&mut total, number);
                    let digits = total.to_string();
                    // As a key, a small total must equal the same integer from anywhere else.
                    match digits.parse::<i64>() {
                        Ok(integer) => sums.push(integer)?,
                        Err(_) => sums.push(Datum::BigInt(digits.as_bytes()))?,
                    }
                }
                Some(part) => sums
                    .push_number(f64::decode(Datum::BigInt(part.to_string().as_bytes()))? + number),
            }
        }
        Ok(sums)
    }
}
