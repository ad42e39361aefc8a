import { printParseErrorCode, visit } from "jsonc-parser/lib/esm/main.js";

/** Such as " at line 3, column 7: comma expected". JSON.parse often gives no position. */
export function firstMistake(text: string): string | undefined {
  let mistake: string | undefined;
  try {
    visit(
      text,
      {
        onError(code, offset, length, line, column) {
          mistake ??= ` at line ${line + 1}, column ${column + 1}: ${explain(
            printParseErrorCode(code),
            text.slice(0, offset).trimEnd().at(-1),
            text.slice(offset, offset + Math.min(length, 20)),
          )}`;
        },
      },
      { disallowComments: true },
    );
  } catch (error) {
    // It recurses, and so runs out of stack on very deep nesting.
    if (!(error instanceof RangeError)) throw error;
  }
  return mistake;
}

function explain(code: string, before: string | undefined, token: string): string {
  if (token === "") return before ? "the file ends too soon" : "the file is empty";
  if (code === "InvalidCommentToken") return "JSON has no comments";
  if (code === "InvalidSymbol")
    return `unexpected ${token}; names and text go in straight double quotes`;
  if (before === "," && /^[\]}]/.test(token)) return `remove the comma before ${token}`;
  return code.replace(/\B[A-Z]/g, " $&").toLowerCase();
}
