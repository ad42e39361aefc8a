import type { DAGSummary, History } from "dagling";
import type { ReactiveController, ReactiveControllerHost } from "lit";
import { allDags } from "../../js/dags.js";
import { spareMs } from "../ui/frames.js";
import { messageOf } from "../ui/message.js";
import type { Feed } from "./feed.js";
import { Ledger } from "./ledger.js";
import { dagToShow, type Moment, readMoment } from "./moment.js";
import { Playhead } from "./playhead.js";

const FRAME_MS = 30;
const IDLE_MS = 100;
const LONGEST_REST_MS = 1000;
/** Up to these, the whole view can be drawn in one frame. */
const SMALL = { tasks: 1000, vertices: 50 };

/** Moves a playhead over a feed in real time, and keeps the moment under it for its host to draw. */
export class Player implements ReactiveController {
  readonly #host: ReactiveControllerHost & HTMLElement;
  #feed: Feed | undefined;
  #opening: Promise<Feed> | undefined;
  /** Moves that were asked for while a feed was opening. */
  readonly #whenOpen: Array<(playhead: Playhead) => void> = [];
  #timer: ReturnType<typeof setTimeout> | undefined;
  #lastTick = 0;
  /** What `moment` was read for. Between two events, nothing changes. */
  #momentKey = "";
  #chosenDag: string | undefined;
  #resumeAtMs: number | undefined;
  playhead: Playhead | undefined;
  ledger: Ledger | undefined;
  moment: Moment | undefined;
  /** Oldest first. */
  dags: readonly DAGSummary[] = [];
  problem: string | undefined;
  speed = 1;

  constructor(host: ReactiveControllerHost & HTMLElement) {
    this.#host = host;
    host.addController(this);
  }

  hostConnected(): void {
    this.#schedule(0);
  }

  hostDisconnected(): void {
    clearTimeout(this.#timer);
  }

  get history(): History | undefined {
    return this.#feed?.history;
  }

  /** Whether it keeps to one DAG, and does not follow what runs. */
  get isPinned(): boolean {
    return this.#chosenDag !== undefined;
  }

  /** The timeline draws the tasks of every DAG, so a run of many small DAGs is large too. */
  get isLarge(): boolean {
    const { status, vertices = [] } = this.moment ?? {};
    const tasks = Math.max(status?.progress.totalTaskCount ?? 0, this.ledger?.tasks ?? 0);
    return tasks > SMALL.tasks || vertices.length > SMALL.vertices;
  }

  /** Starts on another feed, or on none: afresh, unless it is a branch that parts at `resumeAtMs`. */
  open(source?: () => Feed | Promise<Feed>, resumeAtMs?: number): void {
    this.ledger?.close();
    this.#feed?.close();
    this.#feed = this.#opening = this.playhead = this.ledger = this.moment = undefined;
    this.dags = [];
    this.#resumeAtMs = resumeAtMs;
    if (resumeAtMs === undefined) this.#chosenDag = undefined;
    this.#whenOpen.length = 0;
    this.#act(() => {
      const feed = source?.();
      if (feed instanceof Promise) void this.#startWhenOpen(feed);
      else if (feed) this.#start(feed);
    });
  }

  async #startWhenOpen(opening: Promise<Feed>): Promise<void> {
    this.#opening = opening;
    try {
      const feed = await opening;
      if (this.#opening === opening) this.#act(() => this.#start(feed));
      else feed.close();
    } catch (error) {
      if (this.#opening === opening) this.#fail(error);
    }
  }

  #start(feed: Feed): void {
    this.#feed = feed;
    this.playhead = new Playhead(feed.history, this.#resumeAtMs);
    this.ledger = new Ledger(feed.history, spareMs, (error) =>
      error ? this.#fail(error) : this.#host.requestUpdate(),
    );
    this.#takeInGrowth(feed);
    for (const change of this.#whenOpen.splice(0)) change(this.playhead);
  }

  move(change: (playhead: Playhead) => void): void {
    const { playhead } = this;
    if (playhead)
      this.#act(() => {
        this.#poll();
        change(playhead);
      });
    else if (this.#opening && !this.problem) this.#whenOpen.push(change);
  }

  /** Keeps to one DAG, moving the playhead to its start if that is still to come. */
  choose(dagId: string | undefined): void {
    this.move((playhead) => {
      const history = this.#feed?.history;
      if (history && dagId && dagToShow(history, playhead.endMs, dagId) === dagId) {
        const { submitMs } = history.at().getDAGClient(dagId).getDAGStatus();
        playhead.ms = Math.max(playhead.ms, submitMs);
      }
      this.#chosenDag = dagId;
    });
  }

  #poll(): boolean {
    if (!this.#feed?.poll()) return false;
    this.#takeInGrowth(this.#feed);
    return true;
  }

  #takeInGrowth(feed: Feed): void {
    this.playhead?.measure();
    this.dags = allDags(feed.history.at()).reverse();
    this.ledger?.catchUp(this.dags);
    this.#momentKey = "";
  }

  /** Makes a change and shows its result. Whatever the engine refuses is shown in its place. */
  #act(change: () => void): void {
    try {
      this.problem = undefined;
      change();
      this.#readMoment();
      this.#host.requestUpdate();
      this.#schedule(FRAME_MS);
    } catch (error) {
      this.#fail(error);
    }
  }

  #fail(error: unknown): void {
    clearTimeout(this.#timer);
    this.#whenOpen.length = 0;
    this.problem = messageOf(error);
    this.#host.requestUpdate();
  }

  #readMoment(): void {
    if (!this.#feed || !this.playhead) return;
    const { history } = this.#feed;
    const { ms } = this.playhead;
    const key = `${history.nextEventMs(ms)} ${this.#chosenDag}`;
    if (key === this.#momentKey) return;
    const dagId = dagToShow(history, ms, this.#chosenDag);
    this.moment = dagId === undefined ? undefined : readMoment(history, ms, dagId);
    this.#momentKey = key;
  }

  // A timer, because a hidden tab gets no animation frames. A late tick just moves further.
  #schedule(delayMs: number, since = performance.now()): void {
    clearTimeout(this.#timer);
    this.#lastTick = since;
    if (this.#feed && this.#host.isConnected) this.#timer = setTimeout(this.#tick, delayMs);
  }

  readonly #tick = (): void => {
    const now = performance.now();
    try {
      const moved = this.playhead?.moving;
      this.playhead?.advance((now - this.#lastTick) * this.speed);
      if (this.#poll() || moved) {
        this.#readMoment();
        this.#host.requestUpdate();
      }
      // Drawing takes place in microtasks, so the cost of this frame is known after those.
      this.#timer = setTimeout(() => this.#rest(now));
    } catch (error) {
      this.#fail(error);
    }
  };

  /** Costly frames come less often, as the engine may be sharing this thread. */
  #rest(tickedAt: number): void {
    const restMs = Math.min(3 * (performance.now() - tickedAt), LONGEST_REST_MS);
    this.#schedule(Math.max(restMs, this.playhead?.moving ? FRAME_MS : IDLE_MS), tickedAt);
  }
}
