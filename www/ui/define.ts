/** Registers an element, unless another copy of dagling on the page already has. */
export function define(name: string, element: CustomElementConstructor): void {
  if (!customElements.get(name)) customElements.define(name, element);
}

/** Tells the enclosing component, and no one outside it, what the user did. */
export function emit<T>(from: EventTarget, type: string, detail: T): void {
  from.dispatchEvent(new CustomEvent(type, { detail, bubbles: true }));
}
