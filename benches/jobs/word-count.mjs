export default async ({ sparkContext }, [file]) => {
  const counts = await sparkContext
    .textFile(file)
    .flatMap((line) => line.split(" "))
    .map((word) => [word, 1])
    .reduceByKey((a, b) => a + b)
    .collect();
  return counts.map((pair) => JSON.stringify(pair)).join("\n");
};
