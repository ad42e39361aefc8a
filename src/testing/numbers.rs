//! Decides whether two floating-point numbers differ by more than rounding error.
//! `js/testing/numbers.ts` has the same rules for `f64`.

/// How two answers compare, from best to worst. The text is an example of two numbers that differ.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Agreement {
    Same,
    /// Small numbers with few significant bits, as are left when the terms of a sum cancel.
    Cancellation(String),
    /// A difference that may be rounding error, but has no sign of it.
    Ambiguous(String),
    Different,
}

impl Agreement {
    pub fn worse(self, other: Self) -> Self {
        self.max(other)
    }
}

/// The limits on rounding error for one floating-point type.
pub(super) struct Tolerance {
    /// Numbers within this share of their magnitude are the same.
    pub relative: f64,
    /// The largest difference that cancellation is taken to explain.
    pub cancellation: f64,
    /// The trailing zero bits of an `f64` mantissa that are a sign of cancellation.
    zero_bits: u32,
    /// A difference up to this is never a finding, as the mean of values that cancel has a full mantissa.
    ambiguous: f64,
}

const F64: Tolerance =
    Tolerance { relative: 1e-9, cancellation: 1e-9, zero_bits: 12, ambiguous: 1e-13 };
const F32: Tolerance =
    Tolerance { relative: 1e-4, cancellation: 1e-2, zero_bits: 29 + 7, ambiguous: 1e-6 };

/// What the text of a number shows about its type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Precision {
    F32,
    /// It is exact in both types, as 0.5 is.
    Unknown,
    F64,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Number {
    pub value: f64,
    pub precision: Precision,
}

impl Number {
    pub fn get_tolerance(self, other: Self) -> &'static Tolerance {
        if [self.precision, other.precision].contains(&Precision::F32) { &F32 } else { &F64 }
    }

    pub fn compare(self, other: Self) -> Agreement {
        let (tolerance, a, b) = (self.get_tolerance(other), self.value, other.value);
        let (difference, magnitude) = ((a - b).abs(), a.abs().max(b.abs()));
        let has_few_bits = |value: f64| value.to_bits().trailing_zeros() >= tolerance.zero_bits;
        let may_be_f32 = [self.precision, other.precision] == [Precision::Unknown; 2];
        let example = || format!("{a:?} and {b:?}");
        if difference <= tolerance.relative * magnitude {
            Agreement::Same
        } else if difference <= tolerance.cancellation && has_few_bits(a) && has_few_bits(b) {
            Agreement::Cancellation(example())
        } else if difference <= tolerance.ambiguous
            || may_be_f32 && difference <= F32.relative * magnitude
        {
            Agreement::Ambiguous(example())
        } else {
            Agreement::Different
        }
    }
}
