// Joins many orders to a few products in two ways, and shows what each sends over wide edges.
//   node examples/broadcast-join.mjs
import { createSession } from "dagling";

const products = [
  ["tea", 3],
  ["jam", 5],
  ["rye", 4],
];
const orders = Array.from({ length: 9000 }, (_, n) => [products[n % 3][0], 1 + (n % 4)]);

function revenue(ctx) {
  const prices = new Map(ctx.input("Products"));
  for (const [product, quantity] of ctx.input("Orders")) {
    ctx.counter("Shop", "REVENUE").increment(quantity * prices.get(product));
  }
}

const session = await createSession();
for (const [name, ordersMove, productsMove] of [
  ["shuffle join", "scatter-gather", "scatter-gather"],
  ["broadcast join", "one-to-one", "broadcast"],
]) {
  const client = session.submitDAG({
    name,
    vertices: [
      { name: "Orders", parallelism: 4, source: orders, processor: { builtin: "identity" } },
      { name: "Products", parallelism: 1, source: products, processor: { builtin: "identity" } },
      { name: "Join", parallelism: 4, processor: revenue },
    ],
    edges: [
      { from: "Orders", to: "Join", movement: ordersMove },
      { from: "Products", to: "Join", movement: productsMove },
    ],
  });
  const { counters } = await client.waitForCompletion(["GET_COUNTERS"]);
  const wide = client.getGraph().edges.filter((edge) => edge.wide);
  const moved = wide.reduce((sum, edge) => sum + edge.recordsRead, 0);
  console.log(`${name}: revenue ${counters.Shop.REVENUE}, ${moved} records over wide edges`);
}
session.close();
