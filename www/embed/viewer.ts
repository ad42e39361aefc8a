// What the loader fetches when an embed comes near. The engine waits until something is run.
import { asEdited, planJob, readSource } from "../../js/marks.js";
import { bytesOf } from "../sandbox/downloads.js";
import { define } from "../ui/define.js";
import { CardElement } from "./card.js";
import type { Content } from "./element.js";

define("dagling-card", CardElement);

export async function makeCard(content: Content): Promise<HTMLElement> {
  const { attributes, saved, folder } = content;
  const { src } = content.settings;
  const url = src && new URL(src, folder).href;
  const { code, settings } = url
    ? readSource(await bytesOf(url, `${src} did not load`), attributes)
    : { code: asEdited(content.code ?? ""), settings: content.settings };
  const isSaved = Boolean(saved ?? settings.history);
  if (!isSaved && !code.trim())
    throw new Error("it has no job. Give it a <pre> with the code, a src or a history");
  const card = document.createElement("dagling-card") as CardElement;
  card.example = { ...content, ...planJob(code, settings), code, settings, url, isSaved };
  return card;
}
