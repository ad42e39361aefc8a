use super::{Data, Rdd, call};
use crate::error::Result;
use crate::lineage::Call;
use std::rc::Rc;

/// The count, mean, variance and extremes of some numbers, as Spark's `StatCounter` has them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StatCounter {
    pub count: u64,
    pub mean: f64,
    pub sum: f64,
    pub min: f64,
    pub max: f64,
    /// The sum of squared distances from the mean, which unlike a sum of squares loses no precision.
    squares: f64,
}

impl StatCounter {
    const EMPTY: Self = Self {
        count: 0,
        mean: 0.0,
        sum: 0.0,
        min: f64::INFINITY,
        max: f64::NEG_INFINITY,
        squares: 0.0,
    };

    fn of(value: f64) -> Self {
        Self { count: 1, mean: value, sum: value, min: value, max: value, squares: 0.0 }
    }

    fn merge(self, other: Self) -> Self {
        if self.count == 0 || other.count == 0 {
            return if self.count == 0 { other } else { self };
        }
        let (count, sum) = (self.count + other.count, self.sum + other.sum);
        let weight = self.count as f64 * other.count as f64 / count as f64;
        Self {
            count,
            mean: sum / count as f64,
            sum,
            // As in Spark a NaN spreads, where `f64::min` would drop it.
            min: if self.min < other.min || self.min.is_nan() { self.min } else { other.min },
            max: if self.max > other.max || self.max.is_nan() { self.max } else { other.max },
            squares: self.squares + other.squares + (other.mean - self.mean).powi(2) * weight,
        }
    }

    pub fn variance(&self) -> f64 {
        self.squares / self.count as f64
    }

    pub fn stdev(&self) -> f64 {
        self.variance().sqrt()
    }

    pub fn sample_variance(&self) -> f64 {
        self.squares / self.count.saturating_sub(1) as f64
    }

    pub fn sample_stdev(&self) -> f64 {
        self.sample_variance().sqrt()
    }
}

impl<T: Data + Into<f64>> Rdd<T> {
    fn summarized(&self, call: &Rc<Call>) -> Result<StatCounter> {
        let add = |stats: StatCounter, record: T| stats.merge(StatCounter::of(record.into()));
        self.folded(call, StatCounter::EMPTY, add, StatCounter::merge)
    }

    #[track_caller]
    pub fn stats(&self) -> Result<StatCounter> {
        self.summarized(&call("stats"))
    }

    /// The mean of nothing is 0, as in Spark.
    #[track_caller]
    pub fn mean(&self) -> Result<f64> {
        Ok(self.summarized(&call("mean"))?.mean)
    }

    #[track_caller]
    pub fn variance(&self) -> Result<f64> {
        Ok(self.summarized(&call("variance"))?.variance())
    }

    #[track_caller]
    pub fn stdev(&self) -> Result<f64> {
        Ok(self.summarized(&call("stdev"))?.stdev())
    }
}
