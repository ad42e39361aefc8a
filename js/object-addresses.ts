/** The address in Python's default `repr`, such as `<Point object at 0x1f2e>`. */
const OBJECT_ADDRESS = /(?<= at )0x[0-9a-f]+(?=>)/gi;

/** An address differs between runs of a correct job, so comparisons of output leave it out. */
export function maskObjectAddresses(text: string): string {
  return text.includes(" at 0x") ? text.replace(OBJECT_ADDRESS, "0x...") : text;
}
