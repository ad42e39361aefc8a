const WORDS = {
  who: "task vertex container master shuffle stage attempt partition scheduler combiner reducer edge",
  how: "slow small busy idle lost wide narrow patient eager sorted",
  does: "reads writes counts retries sorts joins awaits launches feeds outruns",
  link: "and while before after until so",
};

/** Made-up sentences, the same each time. Their length drifts, so that tasks end at different times. */
export function sampleText(lines = 2400): string {
  let seed = 1;
  const random = (): number => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed / 2_147_483_647;
  };
  // Squaring favours the first words of a list, as real text favours a few.
  const pick = (list: string): string => {
    const words = list.split(" ");
    return words[Math.floor(random() ** 2 * words.length)];
  };
  const thing = (): string =>
    [pick("the a every"), ...(random() < 0.5 ? [pick(WORDS.how)] : []), pick(WORDS.who)].join(" ");
  const clause = (): string => `${thing()} ${pick(WORDS.does)} ${thing()}`;
  return Array.from({ length: lines }, (_, line) => {
    let sentence = clause();
    while (random() < 0.3 + 0.3 * Math.sin(line / 260))
      sentence += ` ${pick(WORDS.link)} ${clause()}`;
    return sentence;
  }).join("\n");
}
