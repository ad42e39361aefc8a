// A page that React renders on a server, and then owns in the browser.
import { createElement as h, useEffect } from "react";

const SHAPES = {
  bare: (pre) => pre,
  wrapped: (pre) => h("div", { className: "theme-code-block" }, pre),
  element: (pre) => h("dagling-run", { label: "Mine" }, pre),
};

export function App({ shape, code, onMounted }) {
  useEffect(() => void onMounted?.(), [onMounted]);
  const example = code && SHAPES[shape](h("pre", null, h("code", null, code)));
  return h("article", null, h("p", null, "Before"), example, h("p", null, "After"));
}
