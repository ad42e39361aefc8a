use super::big_sum::BigSum;
use crate::error::{TaskError, TaskResult};
use crate::record::{Column, Datum, Decode, Encode, KeyOrder, SOME};
use std::cmp::Ordering;
use std::rc::Rc;

/// Folds the values of each key into one, a batch at a time.
pub trait Combiner {
    /// `ids` numbers each value's key; a key that is new has the next unused number.
    fn add(&mut self, ids: &[u32], values: &Column) -> TaskResult;
    /// One value for each key, by id.
    fn finish(self: Box<Self>) -> TaskResult<Column>;
}

/// Adds up numbers, or bigints.
#[derive(Default)]
pub struct Sum {
    numbers: Vec<f64>,
    bigints: Vec<BigSum>,
}

impl Sum {
    fn add_any(&mut self, id: usize, value: Datum) -> TaskResult {
        match value {
            Datum::Number(number) if self.bigints.is_empty() => match self.numbers.get_mut(id) {
                Some(sum) => *sum += number,
                None => self.numbers.push(number),
            },
            Datum::BigInt(digits) if self.numbers.is_empty() => {
                if id == self.bigints.len() {
                    self.bigints.push(BigSum::default());
                }
                self.bigints[id].add(digits);
            }
            _ => {
                return Err(TaskError::new(format!(
                    "sum cannot add {}: the values must be all numbers or all bigints",
                    value.preview()
                )));
            }
        }
        Ok(())
    }
}

impl Combiner for Sum {
    fn add(&mut self, ids: &[u32], values: &Column) -> TaskResult {
        for (row, (&id, number)) in ids.iter().zip(values.numbers()).enumerate() {
            match self.numbers.get_mut(id as usize) {
                Some(sum) if !number.is_nan() => *sum += number,
                _ => self.add_any(id as usize, values.get(row))?,
            }
        }
        Ok(())
    }

    fn finish(self: Box<Self>) -> TaskResult<Column> {
        let mut sums = Column::default();
        self.numbers.iter().for_each(|&sum| sums.push_number(sum));
        for sum in &self.bigints {
            sums.push(Datum::BigInt(sum.to_string().as_bytes()))?;
        }
        Ok(sums)
    }
}

/// Keeps the least or the greatest value, in key order.
pub struct Extreme {
    keep: Ordering,
    order: KeyOrder,
    /// Every value that led at some time, and the row there of each key's leader.
    leaders: Column,
    rows: Vec<u32>,
}

impl Extreme {
    pub fn new(keep: Ordering, order: KeyOrder) -> Self {
        Self { keep, order, leaders: Column::default(), rows: Vec::new() }
    }

    fn current_leaders(&self) -> Column {
        let mut current = Column::default();
        self.rows.iter().for_each(|&row| current.push_from(&self.leaders, row as usize));
        current
    }
}

impl Combiner for Extreme {
    fn add(&mut self, ids: &[u32], values: &Column) -> TaskResult {
        for (row, (&id, value)) in ids.iter().zip(values.iter()).enumerate() {
            if matches!(value, Datum::Undefined | Datum::Bytes(_) | Datum::Opaque(..SOME, _)) {
                return Err(TaskError::new(format!(
                    "min and max cannot order {value}; combine with a function"
                )));
            }
            let next = self.leaders.len() as u32;
            match self.rows.get_mut(id as usize) {
                None => self.rows.push(next),
                Some(leader)
                    if self.order.compare(value, self.leaders.get(*leader as usize))
                        == self.keep =>
                {
                    *leader = next
                }
                Some(_) => continue,
            }
            self.leaders.push_from(values, row);
        }
        if self.leaders.len() > 2 * self.rows.len() {
            self.leaders = self.current_leaders();
            self.rows = (0..self.leaders.len() as u32).collect();
        }
        Ok(())
    }

    fn finish(self: Box<Self>) -> TaskResult<Column> {
        Ok(self.current_leaders())
    }
}

/// Folds with a Rust closure.
pub struct FoldWith<V> {
    pub fold: Rc<dyn Fn(V, V) -> V>,
    /// `None` only while the closure has the value.
    pub folded: Vec<Option<V>>,
}

impl<V: Encode + for<'a> Decode<'a>> Combiner for FoldWith<V> {
    fn add(&mut self, ids: &[u32], values: &Column) -> TaskResult {
        for (row, &id) in ids.iter().enumerate() {
            let value = V::decode(values.get(row))?;
            match self.folded.get_mut(id as usize) {
                Some(folded) => *folded = folded.take().map(|so_far| (self.fold)(so_far, value)),
                None => self.folded.push(Some(value)),
            }
        }
        Ok(())
    }

    fn finish(self: Box<Self>) -> TaskResult<Column> {
        let mut values = Column::default();
        self.folded.iter().try_for_each(|value| values.push(value))?;
        Ok(values)
    }
}
