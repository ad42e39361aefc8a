// Made-up inputs for each lesson. Their answers are worked out here without dagling, so that the
// solutions are tested against something other than themselves.

/**
 * @typedef {(below: number) => number} Dice a whole number from 0
 * @typedef {{ files: Record<string, string[]>, answer: string[] }} Data
 */

/** @type {<T>(count: number, make: (index: number) => T) => T[]} */
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** @type {<T>(roll: Dice, items: T[]) => T} */
const pick = (roll, items) => items[roll(items.length)];

/** @type {(pairs: [string, number][]) => Map<string, number>} */
function totals(pairs) {
  const sums = new Map();
  for (const [key, amount] of pairs) sums.set(key, (sums.get(key) ?? 0) + amount);
  return sums;
}

/** @type {(keys: string[]) => Map<string, number>} */
const tally = (keys) => totals(keys.map((key) => [key, 1]));

/** @type {(sums: Map<string, number>) => string[]} */
const report = (sums) => [...sums].map(([key, amount]) => `${key} ${amount}`).sort();

/**
 * As Python formats it: an exact tie, which is an odd number of eighths, goes to the even digit.
 * @type {(value: number) => string}
 */
const twoPlaces = (value) => (value % 0.5 === 0.125 ? value - 0.001 : value).toFixed(2);

const PAGES = ["/", "/about", "/basket", "/help", "/login", "/pay", "/search", "/shop"];
const STATIONS = ["coast", "forest", "harbour", "lake", "summit", "valley"];
const REGIONS = ["east", "north", "south", "west"];
const GENRES = ["blues", "folk", "jazz", "pop", "rock"];
const LEVELS = ["debug", "error", "info", "info", "info", "warn"];
const FRUIT = ["apple", "cherry", "fig", "lemon", "pear", "plum"];

/** @type {Record<string, (roll: Dice) => Data>} */
export const LESSON_DATA = {
  "narrow-and-wide"(roll) {
    const statuses = [200, 200, 200, 200, 200, 301, 304, 403, 404, 500, 503];
    const hits = times(1000, () => ({ page: pick(roll, PAGES), status: pick(roll, statuses) }));
    return {
      files: { "requests.txt": hits.map(({ page, status }) => `${page} ${status}`) },
      answer: report(tally(hits.filter(({ status }) => status >= 500).map(({ page }) => page))),
    };
  },

  "reduce-and-group"(roll) {
    /** @type {[string, number][]} */
    const readings = times(1200, () => {
      const station = roll(STATIONS.length);
      return [STATIONS[station], roll(20) + 3 * station];
    });
    const counts = tally(readings.map(([station]) => station));
    const means = [...totals(readings)].map(
      ([station, sum]) => `${station} ${twoPlaces(sum / Number(counts.get(station)))}`,
    );
    return {
      files: { "readings.txt": readings.map((row) => row.join(" ")) },
      answer: means.sort(),
    };
  },

  "joins-and-partitioners"(roll) {
    const regions = times(200, () => pick(roll, REGIONS));
    /** @type {[string, number][]} */
    const orders = times(1000, () => [String(roll(regions.length)), 100 + roll(4900)]);
    const ranked = [...totals(orders)].sort((a, b) => b[1] - a[1]);
    const best = ranked.slice(0, 5);
    // A tie would leave more than one right answer.
    if (best.some(([, cents], place) => cents === ranked[place + 1][1]))
      return LESSON_DATA["joins-and-partitioners"](roll);
    return {
      files: {
        "customers.txt": regions.map((region, id) => `${id} ${region}`),
        "orders.txt": orders.map((row) => row.join(" ")),
      },
      answer: best.map(
        ([id, cents]) => `${id} ${regions[Number(id)].toUpperCase()} ${(cents / 100).toFixed(2)}`,
      ),
    };
  },

  "caching-in-pagerank"(roll) {
    const pages = 40;
    // Each page links to the next, so that every page has links both in and out.
    const links = times(pages, (page) => [
      (page + 1) % pages,
      ...times(24, () => Math.min(roll(pages), roll(pages))),
    ]);
    let ranks = times(pages, () => 1);
    for (let round = 0; round < 5; round++) {
      const next = times(pages, () => 0.15);
      for (const [page, targets] of links.entries())
        for (const target of targets) next[target] += (0.85 * ranks[page]) / targets.length;
      ranks = next;
    }
    const best = [...ranks.entries()].sort((a, b) => b[1] - a[1]).slice(0, 5);
    return {
      files: {
        "links.txt": links.flatMap((targets, page) => targets.map((to) => `${page} ${to}`)),
      },
      answer: best.map(([page, rank]) => `${page} ${rank.toFixed(3)}`),
    };
  },

  skew(roll) {
    const songs = times(30, () => ({ genre: pick(roll, GENRES), length: 120 + roll(200) }));
    const hit = roll(songs.length);
    const plays = times(2400, () => {
      const song = roll(10) < 8 ? hit : roll(songs.length);
      return { song, heard: 1 + roll(songs[song].length) };
    });
    const counted = plays.filter(({ song, heard }) => 2 * heard >= songs[song].length);
    return {
      files: {
        "songs.txt": songs.map(({ genre, length }, id) => `${id} ${genre} ${length}`),
        "plays.txt": plays.map(({ song, heard }) => `${song} ${heard}`),
      },
      answer: report(tally(counted.map(({ song }) => songs[song].genre))),
    };
  },

  "losing-a-machine"(roll) {
    const levels = times(800, () => (roll(12) === 0 ? "broken" : pick(roll, LEVELS)));
    const lines = levels.map((level, at) => (level === "broken" ? "#?!" : `${1000 + at} ${level}`));
    return { files: { "log.txt": lines }, answer: report(tally(levels)) };
  },

  stragglers(roll) {
    /** @type {[string, number][]} */
    const sales = times(1600, () => [pick(roll, FRUIT), 1 + roll(9)]);
    return {
      files: { "sales.txt": sales.map((row) => row.join(" ")) },
      answer: report(totals(sales)),
    };
  },

  "sharing-containers"(roll) {
    const days = ["mon", "tue", "wed", "thu", "fri", "sat"].map((day) => ({
      day,
      baskets: times(60, () => times(1 + roll(4), () => pick(roll, FRUIT))),
    }));
    return {
      files: Object.fromEntries(
        days.map(({ day, baskets }) => [`${day}.txt`, baskets.map((items) => items.join(" "))]),
      ),
      answer: days.map(({ day, baskets }) => `${day}: ${report(tally(baskets.flat())).join(", ")}`),
    };
  },
};
