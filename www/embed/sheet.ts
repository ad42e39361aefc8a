/** A strict content security policy refuses a `<style>`, but not this. */
export function sheet(rules: string): CSSStyleSheet {
  const made = new CSSStyleSheet();
  made.replaceSync(rules);
  return made;
}

/** Unlike `display: none`, this leaves a box, by which to tell when the page itself hides a block. */
export const OUT_OF_SIGHT = `position: fixed !important; inset: 0 auto auto 0 !important;
  width: 100px !important; height: 1px !important; overflow: hidden !important;
  visibility: hidden !important; clip-path: inset(50%) !important; transition: none !important;`;
