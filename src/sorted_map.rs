//! A map in key order. Each use of `BTreeMap` adds kilobytes to the wasm.

/// A run is split when it grows past this, so that an insertion moves little memory.
const LONGEST_RUN: usize = 128;

pub(crate) struct SortedMap<K, V> {
    /// None is empty. Keys descend within and across runs, as the least is taken most often.
    runs: Vec<Vec<(K, V)>>,
    len: usize,
}

impl<K, V> Default for SortedMap<K, V> {
    fn default() -> Self {
        Self { runs: Vec::new(), len: 0 }
    }
}

impl<K: Ord, V> SortedMap<K, V> {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn iter(&self) -> impl Iterator<Item = &(K, V)> {
        self.runs.iter().flatten().rev()
    }

    pub fn first_key(&self) -> Option<&K> {
        Some(&self.runs.last()?.last()?.0)
    }

    /// The run and the position in it where `key` is, or else where it belongs.
    fn find(&self, key: &K) -> (usize, Result<usize, usize>) {
        // Keys mostly come in rising order.
        if self.runs.first().is_none_or(|run| run[0].0 < *key) {
            return (0, Err(0));
        }
        let run = self.runs.partition_point(|run| run[0].0 >= *key) - 1;
        (run, self.runs[run].binary_search_by(|(other, _)| key.cmp(other)))
    }

    /// Does nothing, and says so, if the key is there already.
    pub fn insert(&mut self, key: K, value: V) -> bool {
        let (run, Err(position)) = self.find(&key) else { return false };
        if self.runs.is_empty() {
            self.runs.push(Vec::new());
        }
        let entries = &mut self.runs[run];
        entries.insert(position, (key, value));
        if entries.len() == LONGEST_RUN {
            let lesser = entries.split_off(LONGEST_RUN / 2);
            self.runs.insert(run + 1, lesser);
        }
        self.len += 1;
        true
    }

    pub fn remove(&mut self, key: &K) -> Option<V> {
        let (run, position) = self.find(key);
        Some(self.take(run, position.ok()?).1)
    }

    pub fn pop_first(&mut self) -> Option<(K, V)> {
        let position = self.runs.last()?.len() - 1;
        Some(self.take(self.runs.len() - 1, position))
    }

    fn take(&mut self, run: usize, position: usize) -> (K, V) {
        let entry = self.runs[run].remove(position);
        if self.runs[run].is_empty() {
            self.runs.remove(run);
        }
        self.len -= 1;
        entry
    }
}

#[cfg(test)]
mod tests {
    use super::SortedMap;
    use std::collections::BTreeMap;

    #[test]
    fn agrees_with_a_b_tree_while_it_grows_and_drains() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut map, mut tree) = (SortedMap::default(), BTreeMap::new());
        for step in 0..40_000 {
            let key = random.u32(..3000);
            let inserts = if step / 10_000 % 2 == 0 { 7 } else { 2 };
            match random.u8(..10) {
                choice if choice < inserts => {
                    assert_eq!(map.insert(key, step), !tree.contains_key(&key));
                    tree.entry(key).or_insert(step);
                }
                choice if choice % 2 == 0 => assert_eq!(map.pop_first(), tree.pop_first()),
                _ => assert_eq!(map.remove(&key), tree.remove(&key)),
            }
            assert_eq!((map.len(), map.first_key()), (tree.len(), tree.keys().next()));
            if step % 500 == 0 {
                assert!(map.iter().copied().eq(tree.clone()));
            }
        }
    }
}
