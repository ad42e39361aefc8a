//! PySpark's `portable_hash`, as 64-bit CPython computes it with `PYTHONHASHSEED=0`. Python on
//! wasm32 has a 32-bit hash of its own, which would put keys in other partitions.

/// Numbers are hashed modulo this prime, so multiplying by two is a rotation of 61 bits.
const MODULUS: u64 = (1 << 61) - 1;
const MAX_DEPTH: u32 = 200;

/// Hashes each key of a list that Python's `marshal` wrote in its version 2. `None` if a key is
/// anything but None, a bool, an int, a float, a str, bytes or a tuple of those.
pub fn portable_hashes(marshalled: &[u8]) -> Option<Vec<i64>> {
    let mut reader = Reader { rest: marshalled.strip_prefix(b"[")?, widened: Vec::new() };
    let mut hashes = Vec::new();
    for _ in 0..reader.int()? {
        hashes.push(reader.hash(0)?);
    }
    Some(hashes)
}

struct Reader<'a> {
    rest: &'a [u8],
    widened: Vec<u8>,
}

impl<'a> Reader<'a> {
    fn fixed<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (bytes, rest) = self.rest.split_first_chunk()?;
        self.rest = rest;
        Some(*bytes)
    }

    fn int(&mut self) -> Option<i32> {
        self.fixed().map(i32::from_le_bytes)
    }

    fn take(&mut self, len: usize) -> Option<&'a [u8]> {
        self.rest.split_off(..len)
    }

    fn sized(&mut self) -> Option<&'a [u8]> {
        let len = self.int()?;
        self.take(len as usize)
    }

    fn hash(&mut self, depth: u32) -> Option<i64> {
        let hash = match self.fixed::<1>()?[0] {
            b'N' | b'F' => 0,
            b'T' => 1,
            b'i' => self.int()?.into(),
            b'l' => {
                // Digits of 15 bits, the least first. Their count carries the sign.
                let count = self.int()?;
                let digits = self.take((count.unsigned_abs() as usize).checked_mul(2)?)?;
                let magnitude = digits.rchunks_exact(2).fold(0, |sum, digit| {
                    let digit = u16::from_le_bytes([digit[0], digit[1]]);
                    (rotate(sum, 15) + u64::from(digit)) % MODULUS
                });
                magnitude as i64 * i64::from(count.signum())
            }
            b'g' => hash_float(f64::from_le_bytes(self.fixed()?)),
            b's' => siphash13(self.sized()?),
            b'u' => {
                let utf8 = self.sized()?;
                siphash13(if utf8.is_ascii() { utf8 } else { widen(utf8, &mut self.widened) })
            }
            b'(' if depth < MAX_DEPTH => {
                let len = self.int()?;
                let mut hash = 0x34_5678_i64;
                for _ in 0..len {
                    hash = (hash ^ self.hash(depth + 1)?).wrapping_mul(1_000_003) & i64::MAX;
                }
                hash ^ i64::from(len)
            }
            _ => return None,
        };
        Some(if hash == -1 { -2 } else { hash })
    }
}

fn rotate(value: u64, bits: u32) -> u64 {
    (value << bits) & MODULUS | value >> (61 - bits)
}

fn hash_float(number: f64) -> i64 {
    let (exponent, fraction) = ((number.to_bits() >> 52) & 0x7FF, number.to_bits() & (!0 >> 12));
    let magnitude = match exponent {
        0x7FF if fraction == 0 => 314_159,
        // CPython hashes a NaN by its address, so any place will do.
        0x7FF => 0,
        0 => rotate(fraction, (-1074_i32).rem_euclid(61) as u32),
        _ => rotate(fraction | 1 << 52, (exponent as i32 - 1075).rem_euclid(61) as u32),
    } as i64;
    if number < 0.0 { -magnitude } else { magnitude }
}

/// Text as CPython holds it: every code point in the narrowest width that fits them all. The
/// bytes are decoded by hand because they may hold lone surrogates.
fn widen<'a>(utf8: &[u8], widened: &'a mut Vec<u8>) -> &'a [u8] {
    let width = match utf8.iter().max() {
        Some(0xF0..) => 4,
        Some(0xC4..) => 2,
        _ => 1,
    };
    widened.clear();
    for bytes in utf8.chunk_by(|_, next| next & 0xC0 == 0x80) {
        let lead = u32::from(bytes[0]) & 0xFF >> bytes[0].leading_ones().min(7);
        let point = bytes[1..].iter().fold(lead, |point, byte| point << 6 | u32::from(byte & 0x3F));
        widened.extend_from_slice(&point.to_le_bytes()[..width]);
    }
    widened
}

/// SipHash-1-3 with an all-zero key, except that CPython gives 0 for no bytes.
fn siphash13(bytes: &[u8]) -> i64 {
    if bytes.is_empty() {
        return 0;
    }
    let mut state =
        [b"somepseu", b"dorandom", b"lygenera", b"tedbytes"].map(|text| u64::from_be_bytes(*text));
    let (words, tail) = bytes.as_chunks::<8>();
    let last = tail.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
    let words = words.iter().map(|word| u64::from_le_bytes(*word));
    for word in words.chain([last | (bytes.len() as u64) << 56]) {
        state[3] ^= word;
        sip_round(&mut state);
        state[0] ^= word;
    }
    state[2] ^= 0xFF;
    (0..3).for_each(|_| sip_round(&mut state));
    (state[0] ^ state[1] ^ state[2] ^ state[3]) as i64
}

fn sip_round([a, b, c, d]: &mut [u64; 4]) {
    let mix = |sum: &mut u64, other: &mut u64, bits| {
        *sum = sum.wrapping_add(*other);
        *other = other.rotate_left(bits) ^ *sum;
    };
    mix(a, b, 13);
    *a = a.rotate_left(32);
    mix(c, d, 16);
    mix(a, d, 21);
    mix(c, b, 17);
    *c = c.rotate_left(32);
}

#[cfg(test)]
mod tests {
    use super::portable_hashes;

    fn hash(key: &[&[u8]]) -> Option<i64> {
        portable_hashes(&[b"[\x01\0\0\0", &key.concat()[..]].concat()).map(|hashes| hashes[0])
    }

    fn text(text: &str) -> Option<i64> {
        hash(&[b"u", &(text.len() as u32).to_le_bytes(), text.as_bytes()])
    }

    #[test]
    fn hashes_are_those_of_64_bit_cpython() {
        assert_eq!(text("a"), Some(4644417185603328019));
        assert_eq!(text("eight888"), Some(-2436426746351348433));
        assert_eq!(text("é"), Some(6047309291227476195));
        assert_eq!(text("€"), Some(-5529981157763016009));
        assert_eq!(text("😀"), Some(-3536540696076613844));
        assert_eq!(hash(&[b"g", &0.1_f64.to_le_bytes()]), Some(230584300921369408));
        assert_eq!(hash(&[b"g", &(-2.75_f64).to_le_bytes()]), Some(-1729382256910270466));
        assert_eq!(hash(&[b"i\xFF\xFF\xFF\xFF"]), Some(-2));
        assert_eq!(hash(&[b"(\x02\0\0\0", b"i\x01\0\0\0i\x02\0\0\0"]), Some(3430029580082870073));
    }

    #[test]
    fn other_types_and_cut_off_input_are_refused() {
        assert_eq!(hash(&[b"[\0\0\0\0"]), None);
        assert_eq!(hash(&[b"u\x09\0\0\0short"]), None);
    }
}
