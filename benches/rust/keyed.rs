//! The work of benches/harness/keyed-work.js, from a `Vec` of pairs to a `Vec` of pairs.

use crate::{Reply, timed};
use dagling::rdd::Storable;
use dagling::record::{Datum, Encoder};
use dagling::{Dag, Decode, Edge, Encode, Rdd, Result, Session, TaskContext, TaskResult, Vertex};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Add;

pub trait Key: Storable + DeserializeOwned + Hash + Ord {}
impl<T: Storable + DeserializeOwned + Hash + Ord> Key for T {}

pub trait Value: Storable + DeserializeOwned + Hash + Copy + Add<Output = Self> {}
impl<T: Storable + DeserializeOwned + Hash + Copy + Add<Output = T>> Value for T {}

#[derive(Deserialize)]
pub struct Request {
    work: String,
    contender: String,
    partitions: u32,
}

#[derive(Deserialize)]
pub struct Records<K, V> {
    pairs: Vec<(K, V)>,
    names: Vec<(K, String)>,
}

#[derive(Clone, Copy, Debug, Deserialize, Hash)]
pub struct Order {
    amount: u64,
    orders: u64,
}

impl Add for Order {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { amount: self.amount + other.amount, orders: self.orders + other.orders }
    }
}

impl Encode for Order {
    fn encode(&self, out: &mut Encoder<'_>) -> Result<()> {
        (self.amount, self.orders).encode(out)
    }
}

impl Decode<'_> for Order {
    fn decode(datum: Datum) -> Result<Self> {
        Decode::decode(datum).map(|(amount, orders)| Self { amount, orders })
    }
}

type Joined<K, V> = Vec<(K, (V, String))>;

trait Contender<K, V> {
    fn reduce(&self, pairs: Vec<(K, V)>) -> Result<Vec<(K, V)>>;
    fn group(&self, pairs: Vec<(K, V)>) -> Result<Vec<(K, Vec<V>)>>;
    fn sort(&self, pairs: Vec<(K, V)>) -> Result<Vec<(K, V)>>;
    fn join(&self, pairs: Vec<(K, V)>, names: Vec<(K, String)>) -> Result<Joined<K, V>>;
}

/// Each contender is given records of its own, which are copied before the clock starts.
pub fn serve<K: Key, V: Value>(records: &Records<K, V>, request: &Request) -> Reply {
    let contender: &dyn Contender<K, V> = match request.contender.as_str() {
        "loop" => &PlainLoop,
        "rdds" => &Rdds(request.partitions),
        "dags" => &Dags(request.partitions),
        other => panic!("there is no contender {other}"),
    };
    let pairs = records.pairs.clone();
    match request.work.as_str() {
        "reduce" => timed(|| contender.reduce(pairs), digest),
        "group" => timed(|| contender.group(pairs), digest),
        "sort" => timed(|| contender.sort(pairs), sorted_digest),
        "join" => {
            let names = records.names.clone();
            timed(|| contender.join(pairs, names), digest)
        }
        other => panic!("there is no work {other}"),
    }
}

/// The order of the rows does not change it.
fn digest<T: Hash>(rows: Vec<T>) -> Reply {
    assert!(!rows.is_empty(), "there are no rows");
    let sum = rows.iter().fold(0u64, |sum, row| {
        let mut hasher = DefaultHasher::new();
        row.hash(&mut hasher);
        sum.wrapping_add(hasher.finish())
    });
    format!("{} rows, {sum:x}", rows.len()).into()
}

/// Rust and Tez sort strings by byte, and Spark by UTF-16 unit; these keys have one order in both.
fn sorted_digest<K: Key, V: Value>(pairs: Vec<(K, V)>) -> Reply {
    assert!(pairs.is_sorted_by_key(|pair| &pair.0), "the keys are out of order");
    digest(pairs)
}

struct PlainLoop;

impl<K: Key, V: Value> Contender<K, V> for PlainLoop {
    fn reduce(&self, pairs: Vec<(K, V)>) -> Result<Vec<(K, V)>> {
        let mut sums = HashMap::new();
        for (key, value) in pairs {
            sums.entry(key).and_modify(|sum| *sum = *sum + value).or_insert(value);
        }
        Ok(sums.into_iter().collect())
    }

    fn group(&self, pairs: Vec<(K, V)>) -> Result<Vec<(K, Vec<V>)>> {
        let mut groups: HashMap<K, Vec<V>> = HashMap::new();
        for (key, value) in pairs {
            groups.entry(key).or_default().push(value);
        }
        Ok(groups.into_iter().collect())
    }

    fn sort(&self, mut pairs: Vec<(K, V)>) -> Result<Vec<(K, V)>> {
        pairs.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(pairs)
    }

    /// Its author knows that the names' keys are unique, which a general join cannot assume.
    fn join(&self, pairs: Vec<(K, V)>, names: Vec<(K, String)>) -> Result<Joined<K, V>> {
        let names: HashMap<K, String> = names.into_iter().collect();
        let named = |(key, value)| names.get(&key).map(|name| (key, (value, name.clone())));
        Ok(pairs.into_iter().filter_map(named).collect())
    }
}

struct Rdds(u32);

impl Rdds {
    fn of<T: Storable>(&self, records: Vec<T>) -> Rdd<T> {
        Session::default().spark_context().parallelize(records, self.0)
    }
}

impl<K: Key, V: Value> Contender<K, V> for Rdds {
    fn reduce(&self, pairs: Vec<(K, V)>) -> Result<Vec<(K, V)>> {
        self.of(pairs).reduce_by_key(|a, b| a + b, None).collect()
    }

    fn group(&self, pairs: Vec<(K, V)>) -> Result<Vec<(K, Vec<V>)>> {
        self.of(pairs).group_by_key(None).collect()
    }

    fn sort(&self, pairs: Vec<(K, V)>) -> Result<Vec<(K, V)>> {
        self.of(pairs).sort_by_key(true, None).collect()
    }

    fn join(&self, pairs: Vec<(K, V)>, names: Vec<(K, String)>) -> Result<Joined<K, V>> {
        let pairs = self.of(pairs);
        pairs.join(&pairs.context().parallelize(names, self.0), None).collect()
    }
}

struct Dags(u32);

impl Dags {
    /// A vertex that writes its source to the vertex "last".
    fn sending<K: Key, V: Storable>(&self, name: &str, pairs: Vec<(K, V)>) -> Vertex {
        Vertex::new(name).parallelism(self.0).source(pairs).processor(|ctx| {
            let out = ctx.output("last")?;
            for pair in ctx.source::<(K, V)>() {
                let (key, value) = pair?;
                out.write(key, value)?;
            }
            Ok(())
        })
    }

    fn ordered<K: Key, V: Value>(&self, pairs: Vec<(K, V)>, change: fn(Edge) -> Edge) -> Dag {
        let edge = change(Edge::scatter_gather("pairs", "last").ordered());
        Dag::new("keyed").vertex(self.sending("pairs", pairs)).edge(edge)
    }
}

fn ending_in<T: Storable>(
    dag: Dag,
    tasks: u32,
    processor: fn(&TaskContext) -> TaskResult,
) -> Result<Vec<T>> {
    let last = Vertex::new("last").parallelism(tasks).processor(processor);
    let client = Session::default().submit_dag(dag.vertex(last))?;
    client.wait_for_completion(&[])?;
    let mut parts = client.output("last")?.into_iter();
    let mut all = parts.next().unwrap_or_default();
    parts.for_each(|part| all.extend(part));
    Ok(all)
}

impl<K: Key, V: Value> Contender<K, V> for Dags {
    fn reduce(&self, pairs: Vec<(K, V)>) -> Result<Vec<(K, V)>> {
        let dag = self.ordered(pairs, |edge| edge.combine_with(V::add));
        ending_in(dag, self.0, |ctx| {
            for group in ctx.grouped_input::<K, V>("pairs")? {
                let (key, values) = group?;
                ctx.emit((key, values.into_iter().reduce(V::add)))?;
            }
            Ok(())
        })
    }

    fn group(&self, pairs: Vec<(K, V)>) -> Result<Vec<(K, Vec<V>)>> {
        ending_in(self.ordered(pairs, |edge| edge), self.0, |ctx| {
            ctx.grouped_input::<K, V>("pairs")?.try_for_each(|group| ctx.emit(group?))
        })
    }

    fn sort(&self, pairs: Vec<(K, V)>) -> Result<Vec<(K, V)>> {
        ending_in(self.ordered(pairs, |edge| edge), 1, |ctx| {
            for group in ctx.grouped_input::<K, V>("pairs")? {
                let (key, values) = group?;
                values.into_iter().try_for_each(|value| ctx.emit((&key, value)))?;
            }
            Ok(())
        })
    }

    fn join(&self, pairs: Vec<(K, V)>, names: Vec<(K, String)>) -> Result<Joined<K, V>> {
        let dag = Dag::new("keyed")
            .vertex(self.sending("pairs", pairs))
            .vertex(self.sending("names", names))
            .edge(Edge::scatter_gather("pairs", "last"))
            .edge(Edge::scatter_gather("names", "last"));
        ending_in(dag, self.0, |ctx| {
            let names: HashMap<K, &str> = ctx.input("names")?.collect::<Result<_>>()?;
            for pair in ctx.input::<K, V>("pairs")? {
                let (key, value) = pair?;
                if let Some(name) = names.get(&key) {
                    ctx.emit((key, (value, name)))?;
                }
            }
            Ok(())
        })
    }
}
