// Turns what a view was given into a History, and notices when that grows.
import { type History, loadHistory, type SavedRun, type Session } from "dagling";

export interface Feed {
  readonly history: History;
  /** Takes in what is new, and says whether there was any. */
  poll(): boolean;
  close(): void;
}

/** It starts to follow before it returns, so the session may be closed straight afterwards. */
export async function feedFromSession(session: Session): Promise<Feed> {
  if (typeof session.followHistory !== "function")
    throw new TypeError("session must be a session: await what createSession() returns");
  const parts = session.followHistory();
  const history = await loadHistory(parts.next());
  return {
    history,
    poll() {
      const part = parts.next();
      const grew = part.dags.length > 0;
      if (grew || part.containers.length > 0) history.append(part);
      return grew;
    },
    close() {
      parts.close();
      history.close();
    },
  };
}

export async function feedFromData(data: SavedRun | string): Promise<Feed> {
  const history = await loadHistory(data);
  return { history, poll: () => false, close: () => history.close() };
}

/** The history stays its owner's, who may append to it. */
export function feedFromHistory(history: History): Feed {
  // The time alone would miss a DAG that is submitted, or ends, at the last moment already seen.
  const mark = (): string => JSON.stringify([history.endMs, history.at().listDAGs()]);
  let seen = mark();
  return {
    history,
    poll() {
      const before = seen;
      seen = mark();
      return seen !== before;
    },
    close() {},
  };
}

/** By its shape, as the page may hold a second copy of the SDK. */
export function isHistory(value: History | SavedRun | string): value is History {
  return typeof (value as History).nextEventMs === "function";
}
