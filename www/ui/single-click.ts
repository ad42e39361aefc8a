/**
 * Wraps a click handler so that a double click calls it once. For buttons whose action accumulates,
 * such as adding a fault, or whose position the next button takes, such as removing a list item.
 */
export function ignoreRepeatedClicks(handler: () => unknown): (event: MouseEvent) => void {
  return ({ detail: clickCount }) => {
    if (clickCount <= 1) handler();
  };
}
