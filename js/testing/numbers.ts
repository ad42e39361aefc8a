// Decides whether two numbers differ by more than rounding error. src/testing/numbers.rs has the
// same rules.

/** How two answers compare, from best to worst. */
export const Level = {
  same: 0,
  /** Small numbers with few significant bits, as are left when the terms of a sum cancel. */
  cancellation: 1,
  /** A difference that may be rounding error, but has no sign of it. */
  ambiguous: 2,
  different: 3,
} as const;

export interface Agreement {
  level: (typeof Level)[keyof typeof Level];
  /** Two numbers that differ, for the levels between `same` and `different`. */
  example?: string;
}

export const SAME: Agreement = { level: Level.same };
export const DIFFERENT: Agreement = { level: Level.different };

export const selectWorse = (a: Agreement, b: Agreement): Agreement => (b.level > a.level ? b : a);

const RELATIVE_TOLERANCE = 1e-9;
const FLOAT32_RELATIVE_TOLERANCE = 1e-4;
/** The largest difference that cancellation is taken to explain. */
export const MAX_CANCELLATION_ERROR = 1e-9;
/** A difference up to this is never a finding, as the mean of values that cancel has a full mantissa. */
const MAX_AMBIGUOUS_ERROR = 1e-13;
/** The low bits of a mantissa, which cancellation leaves at zero. */
const LOW_BITS_MASK = 0xfff;

const float64 = new DataView(new ArrayBuffer(8));

function hasFewSignificantBits(value: number): boolean {
  float64.setFloat64(0, value);
  return (float64.getUint32(4) & LOW_BITS_MASK) === 0;
}

export function compareNumbers(a: number, b: number): Agreement {
  if (a === b || Object.is(a, b)) return SAME;
  const difference = Math.abs(a - b);
  if (!Number.isFinite(difference) || (Number.isSafeInteger(a) && Number.isSafeInteger(b)))
    return DIFFERENT;
  const magnitude = Math.max(Math.abs(a), Math.abs(b));
  if (difference <= RELATIVE_TOLERANCE * magnitude) return SAME;
  if (difference <= MAX_CANCELLATION_ERROR && hasFewSignificantBits(a) && hasFewSignificantBits(b))
    return { level: Level.cancellation, example: `${a} and ${b}` };
  const mayBeFloat32Error =
    Math.fround(a) === a &&
    Math.fround(b) === b &&
    difference <= FLOAT32_RELATIVE_TOLERANCE * magnitude;
  return difference <= MAX_AMBIGUOUS_ERROR || mayBeFloat32Error
    ? { level: Level.ambiguous, example: `${a} and ${b}` }
    : DIFFERENT;
}
