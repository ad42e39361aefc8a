/** Up to the file's name, in a frame of JavaScript's or Python's, wherever the file is. */
const FRAME_FOLDER =
  /(?<=^ +at (?:async )?(?:.*?\()?)(?:file:\/\/|[A-Z]:)?[/\\].*[/\\](?=.+:\d+:\d+\)*$)|(?<=^[ |]+File ")\/.*\/(?=.+", line \d)/gm;

/** Names files as the JVM's stacks do, so that a history can be shared without its author's folders. */
export function withoutFrameFolders(stack: string): string {
  return stack.replace(FRAME_FOLDER, "");
}
