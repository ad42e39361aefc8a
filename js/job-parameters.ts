// A JavaScript job is `(session, text) => …` or `(session, args) => …`. This tells which.
import { type Expression, type Pattern, parseExpressionAt } from "acorn";

/**
 * What a job's second parameter is declared to receive. `ambiguous` is any other declaration, which
 * gets the default of its host: the text in the lab, and the arguments under `dagling run`.
 */
export type ParameterKind = "none" | "text" | "arguments" | "ambiguous";

export interface SecondParameter {
  readonly kind: ParameterKind;
  readonly hasDefault: boolean;
}

/** Parses the source of `main`, as `main.length` omits default and rest parameters. */
export function getSecondParameter(main: CallableFunction): SecondParameter {
  const source = Function.prototype.toString.call(main);
  const node = parseFunction(source);
  if (node?.type !== "ArrowFunctionExpression" && node?.type !== "FunctionExpression")
    return { kind: main.length > 1 ? "ambiguous" : "none", hasDefault: false };
  const parameter = node.params.at(1);
  if (parameter)
    return { kind: classifyPattern(parameter), hasDefault: parameter.type === "AssignmentPattern" };
  const isVariadic =
    node.params[0]?.type === "RestElement" ||
    (node.type === "FunctionExpression" && /\barguments\s*\[/.test(source));
  return { kind: isVariadic ? "ambiguous" : "none", hasDefault: false };
}

/** Returns `undefined` for a method or a bound function, whose source is not an expression. */
function parseFunction(source: string): Expression | undefined {
  try {
    return parseExpressionAt(source, 0, { ecmaVersion: "latest", sourceType: "module" });
  } catch {
    return undefined;
  }
}

function classifyPattern(pattern: Pattern): ParameterKind {
  if (pattern.type === "ArrayPattern") return "arguments";
  if (pattern.type === "AssignmentPattern")
    return pattern.right.type === "ArrayExpression" ? "arguments" : classifyPattern(pattern.left);
  if (pattern.type !== "Identifier") return "ambiguous";
  if (pattern.name === "text") return "text";
  return ["args", "argv"].includes(pattern.name) ? "arguments" : "ambiguous";
}
