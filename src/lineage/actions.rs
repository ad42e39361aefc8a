//! The arithmetic by which Spark plans its actions and slices its data.

use crate::record::hash::murmur3;
use std::ops::Range;

/// The positions, out of `len`, that slice `index` of `slices` holds.
pub(crate) fn slice(len: u64, slices: u32, index: u32) -> Range<u64> {
    let (slices, index) = (u64::from(slices), u64::from(index));
    // `len * index / slices`, where the product might not fit.
    let cut = |index: u64| len / slices * index + len % slices * index / slices;
    cut(index)..cut(index + 1)
}

/// How many more partitions `take` scans in its next job.
pub(crate) fn partitions_to_take(wanted: f64, found: f64, scanned: u32) -> u32 {
    let most = scanned.saturating_mul(4);
    match (scanned, found) {
        (0, _) => 1,
        (_, 0.0) => most,
        _ => most.min((1.5 * (wanted - found) * f64::from(scanned) / found).ceil() as u32),
    }
}

/// The partition count after each shuffle of a tree aggregation.
pub(crate) fn tree_levels(mut partitions: u32, depth: u32) -> Vec<u32> {
    // The least fan-in that reaches the depth, found in integers so that platforms agree.
    let fan_in = (2u32..)
        .find(|fan_in| fan_in.saturating_pow(depth) >= partitions)
        .expect("the depth is at least 1");
    let mut levels = Vec::new();
    while partitions > fan_in + partitions.div_ceil(fan_in) {
        partitions /= fan_in;
        levels.push(partitions);
    }
    levels
}

/// Where map task `task` of a repartition starts dealing: the first draw of Spark's
/// `XORShiftRandom`, seeded with the task's index.
pub(crate) fn first_deal(task: u32, partitions: u32) -> u32 {
    let hash = |seed| murmur3(seed, [0, task.swap_bytes()], 8);
    let low = hash(0x3C07_4A61);
    let mut state = u64::from(hash(low)) << 32 | u64::from(low);
    state ^= state << 21;
    state ^= state >> 35;
    state ^= state << 4;
    let draw = state & 0x7FFF_FFFF;
    (if partitions.is_power_of_two() {
        (u64::from(partitions) * draw) >> 31
    } else {
        draw % u64::from(partitions)
    }) as u32
}
