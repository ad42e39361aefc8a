// Markdown as templates, so that HTML in the source stays text.
import { html, nothing, type TemplateResult } from "lit";
import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";

/** `base` is the address of the folder that the text's links and images start from. */
export function markdown(text: string, base: URL): unknown {
  return draw(Lexer.lex(text), base);
}

function draw(tokens: Token[], base: URL): unknown {
  return (tokens as MarkedToken[]).map((token) => {
    const inner = "tokens" in token && token.tokens ? draw(token.tokens, base) : undefined;
    switch (token.type) {
      case "space":
      case "def":
        return nothing;
      case "heading":
        return html`<h3>${inner}</h3>`;
      case "paragraph":
        return html`<p>${inner}</p>`;
      case "blockquote":
        return html`<blockquote>${inner}</blockquote>`;
      case "strong":
        return html`<strong>${inner}</strong>`;
      case "em":
        return html`<em>${inner}</em>`;
      case "del":
        return html`<del>${inner}</del>`;
      case "br":
        return html`<br />`;
      case "hr":
        return html`<hr />`;
      case "codespan":
        return html`<code class="mono">${token.text}</code>`;
      case "code":
        return html`<pre class="mono">${token.text}</pre>`;
      case "table":
        return table(token, base);
      case "list": {
        const items = token.items.map((item) => html`<li>${draw(item.tokens, base)}</li>`);
        return token.ordered
          ? html`<ol start=${token.start}>${items}</ol>`
          : html`<ul>${items}</ul>`;
      }
      case "link": {
        if (token.href.startsWith("#"))
          return html`<a class="link" href=${token.href}>${inner}</a>`;
        const href = webAddress(token.href, base);
        return href
          ? html`<a class="link" href=${href} target="_blank" rel="noreferrer">${inner}</a>`
          : inner;
      }
      case "image": {
        const src = webAddress(token.href, base);
        return src ? html`<img src=${src} alt=${token.text} />` : token.text;
      }
      case "html":
        return token.text.replace(/<!--.*?-->/gs, "");
      case "text":
        return inner ?? token.text.replace(/&#?\w+;/g, entity);
      default:
        return inner ?? ("text" in token ? token.text : token.raw);
    }
  });
}

function table({ header, rows }: Tokens.Table, base: URL): TemplateResult {
  const style = ({ align }: Tokens.TableCell): string => `text-align: ${align ?? "start"}`;
  return html`
    <table>
      <thead><tr>${header.map((cell) => html`<th .style=${style(cell)}>${draw(cell.tokens, base)}</th>`)}</tr></thead>
      <tbody>${rows.map((row) => html`<tr>${row.map((cell) => html`<td .style=${style(cell)}>${draw(cell.tokens, base)}</td>`)}</tr>`)}</tbody>
    </table>`;
}

/** Nothing for any other scheme, such as `javascript:`. */
function webAddress(href: string, base: URL): string | undefined {
  const url = URL.canParse(href, base) ? new URL(href, base) : undefined;
  return url && /^https?:$/.test(url.protocol) ? url.href : undefined;
}

const entity = (source: string): string =>
  new DOMParser().parseFromString(`<body>${source}`, "text/html").body.textContent ?? source;
