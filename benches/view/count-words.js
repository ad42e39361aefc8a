const PARTITIONS = 1;

export default async ({ sparkContext }) => {
  const counts = await sparkContext
    .textFile("input.txt", PARTITIONS)
    .flatMap((line) => line.split(" "))
    .map((word) => [word, 1])
    .reduceByKey((a, b) => a + b, PARTITIONS)
    .collect();
  for (const [word, count] of counts) console.log(`${word} ${count}`);
};
