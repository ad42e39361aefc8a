/**
 * Turns the Maps in an answer from the engine into objects. Users choose their keys,
 * and the engine's own assignment to an object would lose one named `__proto__`.
 */
export function plain<T>(answer: T): T {
  if (typeof answer !== "object" || answer === null) return answer;
  if (answer instanceof Map) return plain(Object.fromEntries(answer));
  if (Array.isArray(answer)) for (let at = answer.length; at--;) answer[at] = plain(answer[at]);
  else for (const name in answer) answer[name] = plain(answer[name]);
  return answer;
}
