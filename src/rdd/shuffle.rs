//! Both ends of a shuffle. The engine places, groups and sorts the keys; functions stay here.

use super::step::Step;
use super::task::{Inputs, Records, Sink};
use super::{Data, Storable};
use crate::error::TaskResult;
use crate::record::{Column, Decode};
use crate::shuffle::{BATCH_ROWS, Combiner, Runs};
use std::cell::RefCell;
use std::fmt;
use std::marker::PhantomData;
use std::rc::Rc;

/// Writes every pair.
pub(super) fn write<K: Storable, V: Storable>() -> Sink {
    Box::new(|pairs, step| {
        let Some(mut writer) = step.check(step.task.inner.context.writer(0)) else { return };
        for pair in pairs.typed::<(K, V)>() {
            if let Err(error) = writer.write(&pair.0, &pair.1) {
                return step.fail(error, Some(&pair));
            }
        }
    })
}

/// Lends a map task the ids that the engine gives its keys, and takes the folded values back.
#[derive(Clone, Default)]
struct Exchange(Rc<RefCell<(Vec<u32>, Column)>>);

impl Combiner for Exchange {
    fn add(&mut self, ids: &[u32], _: &Column) -> TaskResult {
        ids.clone_into(&mut self.0.borrow_mut().0);
        Ok(())
    }

    fn finish(self: Box<Self>) -> TaskResult<Column> {
        Ok(self.0.take().1)
    }
}

/// A row of a column of keys, which is decoded only if a failure shows it.
struct KeyAt<'a, K>(&'a Column, usize, PhantomData<K>);

impl<K: Storable> fmt::Debug for KeyAt<'_, K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        K::decode(self.0.get(self.1)).map_err(|_| fmt::Error)?.fmt(f)
    }
}

/// Writes one pair for each key. Values are encoded only once they have been folded.
pub(super) fn write_folded<K: Storable, V: Data, S, C: Storable>(
    fold: Rc<impl Fn(Option<S>, V) -> S + 'static>,
    finish: impl Fn(S) -> C + 'static,
) -> Sink {
    let write = move |mut pairs: Records<(K, V)>, step: &Step| {
        let exchange = Exchange::default();
        let context = &step.task.inner.context;
        let mut writer = step.check(context.writer_with(0, || Some(Box::new(exchange.clone()))))?;
        let (mut batch, mut keys, mut folded) = (Vec::new(), Column::default(), Vec::new());
        loop {
            keys.clear();
            for pair in pairs.by_ref().take(BATCH_ROWS) {
                step.push_key(&mut keys, &pair)?;
                // Freeing each key at once lets the allocator reuse its memory for the next.
                batch.push(pair.1);
            }
            step.check(writer.write_all(&keys, &Column::default()))?;
            for (row, (value, &id)) in batch.drain(..).zip(&exchange.0.borrow().0).enumerate() {
                if id as usize == folded.len() {
                    folded.push(None);
                }
                let (slot, key) = (&mut folded[id as usize], KeyAt::<K>(&keys, row, PhantomData));
                *slot = Some(step.give_value(&key, value, |value| fold(slot.take(), value))?);
            }
            if keys.len() < BATCH_ROWS {
                break;
            }
        }
        let values = &mut exchange.0.borrow_mut().1;
        step.check(folded.into_iter().flatten().try_for_each(|value| {
            values.push(finish(value))?;
            step.task.limits.check_size(values.bytes())
        }))
    };
    Box::new(move |pairs, step| _ = write(pairs.typed(), step))
}

/// Reads a shuffle as it was written, or sorted by key.
pub(super) fn read<K: Storable, V: Storable>(
    step: Step,
    sort_descending: Option<bool>,
) -> Records<(K, V)> {
    Records::lazily(move || {
        let (keys, values) =
            step.check(step.task.inner.read_shuffle(step.index, sort_descending))?;
        Some((0..keys.len()).map_while(move |row| {
            Some((step.check(K::decode(keys.get(row)))?, step.check(V::decode(values.get(row)))?))
        }))
    })
}

/// Gathers a node's parents, one after another, to group them by key.
pub(super) struct Grouper {
    step: Step,
    inputs: Inputs,
    shuffled: Vec<bool>,
    sides: usize,
    narrow_keys: Vec<Column>,
}

/// One parent's values. Those of a narrow parent are never encoded.
pub(super) struct Side<V> {
    index: usize,
    local: Option<Vec<Option<V>>>,
}

impl Grouper {
    pub fn new(inputs: Inputs, step: Step) -> Self {
        let shuffled = step.task.inner.steps[step.index].node.shuffled_parents();
        Self { step, inputs, shuffled, sides: 0, narrow_keys: Vec::new() }
    }

    pub fn next_is_shuffled(&self) -> bool {
        self.shuffled[self.sides]
    }

    /// The next parent, whose records are pairs.
    pub fn side<K: Storable, V: Data>(&mut self) -> Side<V> {
        self.side_of::<(K, V), K, V>(|pair| pair)
    }

    pub fn side_of<T: Data, K: Storable, V: Data>(
        &mut self,
        to_pair: impl Fn(T) -> (K, V),
    ) -> Side<V> {
        let local = (!self.next_is_shuffled()).then(|| {
            let mut keys = Column::default();
            let values = self.inputs.take().map(to_pair).map_while(|pair| {
                self.step.push_key(&mut keys, &pair)?;
                Some(Some(pair.1))
            });
            let values = self.step.collect(values);
            self.narrow_keys.push(keys);
            values
        });
        self.sides += 1;
        Side { index: self.sides - 1, local }
    }

    /// Calls `record` for each key, in the order they are first met. It gives `None` if it has failed.
    pub fn groups<K: Storable, R, F: FnMut(K, Group) -> Option<R> + 'static>(
        self,
        mut record: F,
    ) -> Option<impl Iterator<Item = R> + use<K, R, F>> {
        let Self { step, narrow_keys, .. } = self;
        if step.task.has_failed() {
            return None;
        }
        let groups = step.check(step.task.inner.read_groups(step.index, narrow_keys))?;
        Some((0..groups.keys.len()).map_while(move |index| {
            let key = step.check(K::decode(groups.keys.get(index)))?;
            record(key, Group { step: &step, sides: &groups.sides, index })
        }))
    }
}

/// The values of one key.
#[derive(Clone, Copy)]
pub(super) struct Group<'a> {
    pub step: &'a Step,
    sides: &'a [Runs],
    index: usize,
}

impl Group<'_> {
    pub fn has<V>(self, side: &Side<V>) -> bool {
        !self.sides[side.index].rows(self.index).is_empty()
    }

    /// A value is `None` if it could not be decoded.
    pub fn values<V: Storable>(self, side: &mut Side<V>) -> impl Iterator<Item = Option<V>> {
        let runs = &self.sides[side.index];
        runs.rows(self.index).map(move |row| match &mut side.local {
            Some(local) => local[self.step.check(usize::decode(runs.values.get(row)))?].take(),
            None => self.step.check(V::decode(runs.values.get(row))),
        })
    }

    pub fn all<V: Storable>(self, side: &mut Side<V>) -> Option<Vec<V>> {
        let mut all = Vec::with_capacity(self.sides[side.index].rows(self.index).len());
        self.values(side).try_for_each(|value| value.map(|value| all.push(value)))?;
        Some(all)
    }
}
