/**
 * Takes the files that are dropped anywhere on `host`. During a drag, the `data-drop` attribute of
 * `host` is `editor` over the element that matches `editorSelector`, and `page` elsewhere.
 */
export function acceptDrops(
  host: HTMLElement,
  editorSelector: string,
  use: (files: File[], isOnEditor: boolean) => void,
): void {
  const isOnEditor = ({ target }: Event): boolean =>
    target instanceof Element && target.closest(editorSelector) !== null;
  host.addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    host.dataset.drop = isOnEditor(event) ? "editor" : "page";
  });
  host.addEventListener("dragleave", () => delete host.dataset.drop);
  const drop = (event: DragEvent): void => {
    delete host.dataset.drop;
    const files = [...(event.dataTransfer?.files ?? [])];
    if (files.length === 0) return;
    event.preventDefault();
    event.stopPropagation();
    use(files, isOnEditor(event));
  };
  // On the way down, or the editor would insert a file's text at the cursor.
  host.addEventListener("drop", drop, { capture: true });
}
