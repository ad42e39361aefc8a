//! Time on the session clock.

use crate::Decimal;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};
use std::fmt;
use std::ops::{Add, Sub};

/// A moment or a span on the session clock. Users see milliseconds; whole microseconds inside
/// keep sums exact, so that every platform orders events alike.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time(u64);

#[cfg(target_arch = "wasm32")]
#[wasm_bindgen::prelude::wasm_bindgen(typescript_custom_section)]
const TIME: &str = "/** Milliseconds on the session clock. */\nexport type Time = number;";

impl Time {
    pub const ZERO: Time = Time(0);
    /// About 35 years: up to here a JavaScript number of milliseconds keeps every microsecond.
    pub const MAX: Time = Time(1 << 50);

    /// Negative values and NaN count as zero.
    pub fn from_ms(ms: f64) -> Self {
        Time((ms * 1000.0).round() as u64).min(Self::MAX)
    }

    pub fn ms(self) -> f64 {
        self.0 as f64 / 1000.0
    }

    pub(crate) fn times(self, count: u64) -> Self {
        Time(self.0.saturating_mul(count)).min(Self::MAX)
    }
}

impl From<u32> for Time {
    fn from(ms: u32) -> Self {
        Self::from_ms(ms.into())
    }
}

impl Add for Time {
    type Output = Time;
    fn add(self, other: Time) -> Time {
        Time(self.0 + other.0).min(Self::MAX)
    }
}

impl Sub for Time {
    type Output = Time;
    fn sub(self, other: Time) -> Time {
        Time(self.0.saturating_sub(other.0))
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ms", Decimal(self.ms()))
    }
}

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_f64(self.ms())
    }
}

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let ms = f64::deserialize(deserializer)?;
        if ms >= 0.0 {
            Ok(Self::from_ms(ms))
        } else {
            Err(D::Error::custom(format_args!(
                "expected 0 or more milliseconds, found {}",
                Decimal(ms)
            )))
        }
    }
}
