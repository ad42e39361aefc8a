//! Seeded samples, and the range bounds that a sort draws from them.

use super::KEY_ORDER;
use crate::HashMap;
use crate::collect::CollectVec;
use crate::record::Column;
use crate::sim::Random;

/// How a sample treats each record.
#[derive(Clone, Copy)]
pub(crate) enum Draw {
    /// Keeps it if its draw falls from the first bound up to the second. Samples with one seed
    /// and adjoining bounds split an RDD between them.
    Between(f64, f64),
    /// Keeps this many copies on average.
    Poisson(f64),
}

/// How many copies of the record at this position of a partition a sample keeps. A record's
/// draw depends on its position alone, so every attempt keeps the same.
pub(crate) fn copies_at(draw: Draw, seed: u32, partition: u32, position: u64) -> u32 {
    let mut random = Random::new(&[seed.into(), partition.into(), position]);
    match draw {
        Draw::Between(low, high) => u32::from((low..high).contains(&random.fraction())),
        Draw::Poisson(mean) => {
            // Counts the arrivals before `mean`, which unlike a product of draws cannot underflow.
            let mut left = mean;
            (0..)
                .take_while(|_: &u32| {
                    left += (1.0 - random.fraction()).ln();
                    left > 0.0
                })
                .count() as u32
        }
    }
}

#[cfg(target_arch = "wasm32")]
pub(crate) fn copies(
    draw: Draw,
    seed: u32,
    partition: u32,
    positions: std::ops::Range<u64>,
) -> Vec<u32> {
    positions.map(|position| copies_at(draw, seed, partition, position)).collect_vec()
}

/// `count` positions below `len`, in random order. Without replacement there are at most `len`.
pub(crate) fn positions(len: u32, count: u32, with_replacement: bool, seed: u32) -> Vec<u32> {
    let mut random = Random::new(&[seed.into()]);
    if with_replacement && len > 0 {
        return (0..count).map(|_| random.below(len as usize) as u32).collect_vec();
    }
    // A Fisher-Yates shuffle that stores only the places it has changed.
    let mut moved: HashMap<u32, u32> = HashMap::default();
    (0..count.min(len))
        .map(|place| {
            let chosen = place + random.below((len - place) as usize) as u32;
            let displaced = moved.get(&place).copied().unwrap_or(place);
            moved.insert(chosen, displaced).unwrap_or(chosen)
        })
        .collect_vec()
}

/// Spark's range partitioner wants this many sampled keys for each partition that it makes.
const KEYS_PER_PARTITION: f64 = 20.0;

/// The most keys that the sampling job keeps from each of its `inputs` partitions.
pub(crate) fn keys_to_sample(partitions: u32, inputs: u32) -> u32 {
    (3.0 * wanted_keys(partitions) / f64::from(inputs.max(1))).ceil() as u32
}

fn wanted_keys(partitions: u32) -> f64 {
    (KEYS_PER_PARTITION * f64::from(partitions)).min(1e6)
}

/// Given each input's size, how many keys a second job must draw from it; 0 for those that the
/// first job represents well enough.
pub(crate) fn keys_to_resample(partitions: u32, sizes: &[u32]) -> Vec<u32> {
    let limit = f64::from(keys_to_sample(partitions, sizes.len() as u32));
    let fraction = (wanted_keys(partitions)
        / sizes.iter().map(|&size| f64::from(size)).sum::<f64>().max(1.0))
    .min(1.0);
    sizes
        .iter()
        .map(|&size| fraction * f64::from(size))
        .map(|share| if share > limit { share.ceil() as u32 } else { 0 })
        .collect_vec()
}

/// The upper bounds of all but the last partition. `keys` holds `sampled[i]` keys from each
/// input in turn, which had `sizes[i]` in all.
pub(crate) fn range_bounds(
    partitions: u32,
    keys: &Column,
    sampled: &[u32],
    sizes: &[u32],
) -> Column {
    let mut weights = Vec::new();
    for (&sampled, &size) in sampled.iter().zip(sizes) {
        weights.resize(weights.len() + sampled as usize, f64::from(size) / f64::from(sampled));
    }
    let partitions = keys.len().min(partitions as usize);
    let step = weights.iter().sum::<f64>() / partitions as f64;
    let (mut bounds, mut seen, mut target) = (Column::default(), 0.0, step);
    for row in KEY_ORDER.sort(keys, false).into_iter().map(|row| row as usize) {
        seen += weights[row];
        let is_new = bounds.is_empty() || bounds.identity(bounds.len() - 1) != keys.identity(row);
        if bounds.len() + 1 < partitions && seen >= target && is_new {
            bounds.push_from(keys, row);
            target += step;
        }
    }
    bounds
}
