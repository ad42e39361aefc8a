import type { LitElement } from "lit";

/** When an update takes away the button that had the focus, gives it to `selector` instead. */
export function keepFocus(host: LitElement, selector: string): void {
  const hasFocus = (): boolean =>
    host.shadowRoot
      ? Boolean(host.shadowRoot.activeElement)
      : host.contains(document.activeElement);
  let hadFocus = false;
  host.addController({
    hostUpdate() {
      hadFocus = hasFocus();
    },
    hostUpdated() {
      if (hadFocus && !hasFocus())
        host.renderRoot.querySelector<HTMLElement>(selector)?.focus({ preventScroll: true });
    },
  });
}
