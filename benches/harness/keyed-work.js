// Four things to do with the records of a shape, as each contender's users would write them. Each
// goes from JavaScript arrays to a JavaScript array of pairs.
import { op, table } from "arquero";
import { inSession, runDag } from "./session.js";

export const OPERATIONS = ["reduce", "group", "sort", "join"];

function withRdds(make) {
  return (shape, { pairs, names }) =>
    inSession(({ sparkContext }) => {
      const parallelize = (records) => sparkContext.parallelize(records, shape.partitions);
      return make(parallelize(pairs), shape, () => parallelize(names)).collect();
    });
}

export const rdds = {
  reduce: withRdds((pairs, { add }) => pairs.reduceByKey(add)),
  group: withRdds((pairs) => pairs.groupByKey()),
  sort: withRdds((pairs) => pairs.sortByKey()),
  join: withRdds((pairs, _, names) => pairs.join(names())),
};

/** Runs vertices that send `sources` over one edge each to a last vertex, and gives its output. */
function withDag({ partitions }, sources, edge, processor, consumers = partitions) {
  const send = (ctx) => {
    const out = ctx.output("last");
    for (const [key, value] of ctx.source) out.write(key, value);
  };
  const producers = Object.entries(sources).map(([name, source]) => ({
    name,
    source,
    parallelism: partitions,
    processor: send,
  }));
  return inSession(async (session) => {
    const client = await runDag(session, {
      name: "keyed",
      vertices: [...producers, { name: "last", parallelism: consumers, processor }],
      edges: producers.map(({ name }) => ({
        from: name,
        to: "last",
        movement: "scatter-gather",
        ...edge,
      })),
    });
    return [].concat(...client.getOutput("last"));
  });
}

export const dags = {
  reduce: (shape, { pairs }) =>
    withDag(shape, { pairs }, { ordered: true, combine: shape.add }, (ctx) => {
      for (const [key, values] of ctx.input("pairs")) ctx.emit([key, values.reduce(shape.add)]);
    }),
  group: (shape, { pairs }) =>
    withDag(shape, { pairs }, { ordered: true }, (ctx) => {
      for (const group of ctx.input("pairs")) ctx.emit(group);
    }),
  sort(shape, { pairs }) {
    const emitAll = (ctx) => {
      for (const [key, values] of ctx.input("pairs"))
        for (const value of values) ctx.emit([key, value]);
    };
    return withDag(shape, { pairs }, { ordered: true }, emitAll, 1);
  },
  join: (shape, { pairs, names }) =>
    withDag(shape, { pairs, names }, {}, (ctx) => {
      hashJoin(shape, ctx.input("pairs"), ctx.input("names"), ctx.emit);
    }),
};

/** Its author knows that the names' keys are unique, which a general join cannot assume. */
function hashJoin({ spell }, pairs, names, emit) {
  const byKey = new Map();
  for (const [key, name] of names) byKey.set(spell ? spell(key) : key, name);
  for (const [key, value] of pairs) {
    const name = byKey.get(spell ? spell(key) : key);
    if (name !== undefined) emit([key, [value, name]]);
  }
}

export const byHand = {
  reduce({ spell, add }, { pairs }) {
    const sums = new Map();
    for (const [key, value] of pairs) {
      const id = spell ? spell(key) : key;
      const sum = sums.get(id);
      if (sum) sum[1] = add(sum[1], value);
      else sums.set(id, [key, value]);
    }
    return [...sums.values()];
  },
  group({ spell }, { pairs }) {
    const groups = new Map();
    for (const [key, value] of pairs) {
      const id = spell ? spell(key) : key;
      const group = groups.get(id);
      if (group) group[1].push(value);
      else groups.set(id, [key, [value]]);
    }
    return [...groups.values()];
  },
  sort: ({ compare }, { pairs }) => pairs.toSorted((a, b) => compare(a[0], b[0])),
  join(shape, { pairs, names }) {
    const joined = [];
    hashJoin(shape, pairs, names, (row) => joined.push(row));
    return joined;
  },
};

/** In a table, each part of a tuple is a column. */
const keyColumns = ({ spell }) => (spell ? ["region", "number"] : ["key"]);

function tableOf(shape, pairs, values = { value: (value) => value }) {
  const keys = keyColumns(shape).map((name, part) => [
    name,
    shape.spell ? pairs.map(([key]) => key[part]) : pairs.map(([key]) => key),
  ]);
  const rest = Object.entries(values).map(([name, get]) => [name, pairs.map((p) => get(p[1]))]);
  return table(Object.fromEntries([...keys, ...rest]));
}

function pairsOf(shape, result, names = ["value"], toValue = (value) => value) {
  const [first, second] = keyColumns(shape).map((name) => result.array(name));
  const [a, b] = names.map((name) => result.array(name));
  return first.map((key, row) => [second ? [key, second[row]] : key, toValue(a[row], b?.[row])]);
}

export const arquero = {
  reduce(shape, { pairs }) {
    const sum = (columns, sums) =>
      tableOf(shape, pairs, columns).groupby(keyColumns(shape)).rollup(sums);
    if (typeof pairs[0][1] === "number")
      return pairsOf(shape, sum(undefined, { value: op.sum("value") }));
    const sums = sum(
      { amount: (value) => value.amount, orders: (value) => value.orders },
      { amount: op.sum("amount"), orders: op.sum("orders") },
    );
    return pairsOf(shape, sums, ["amount", "orders"], (amount, orders) => ({ amount, orders }));
  },
  group: (shape, { pairs }) =>
    pairsOf(
      shape,
      tableOf(shape, pairs)
        .groupby(keyColumns(shape))
        .rollup({ value: op.array_agg("value") }),
    ),
  sort: (shape, { pairs }) => pairsOf(shape, tableOf(shape, pairs).orderby(keyColumns(shape))),
  join(shape, { pairs, names }) {
    const keys = keyColumns(shape);
    const named = tableOf(shape, names, { name: (name) => name });
    const joined = tableOf(shape, pairs).join(named, [keys, keys]);
    return pairsOf(shape, joined, ["value", "name"], (value, name) => [value, name]);
  },
};
