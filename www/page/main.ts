import { useFiles } from "../sandbox/assets.js";
import { define } from "../ui/define.js";
import { theme } from "../ui/theme.js";
import { FILES } from "./files.js";
import { PageElement } from "./page.js";
import { pageStyles } from "./styles.js";
import { restoreTheme } from "./theme-switch.js";

document.adoptedStyleSheets = [...theme, ...pageStyles].flatMap(
  ({ styleSheet }) => styleSheet ?? [],
);
restoreTheme();
useFiles(FILES);
define("dagling-page", PageElement);
