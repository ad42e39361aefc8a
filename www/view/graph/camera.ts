// Pan and zoom. Panning is the browser's own scrolling, so touch, keys and scroll bars all work.
import type { ReactiveController, ReactiveControllerHost } from "lit";
import type { Point, Size } from "./layout.js";

/** A graph that would have to shrink further to fit is drawn at a readable size, and scrolls. */
const SMALLEST_UNASKED = 0.6;
const READABLE = 0.8;
const LARGEST_UNASKED = 1.2;
const LARGEST = 3;
const NARROW = 480;
/** A hand moves a few pixels in a click. */
const CLICK_SLACK = 3;
export const ZOOM_STEP = 1.25;

export class Camera implements ReactiveController {
  readonly #host: ReactiveControllerHost & HTMLElement;
  readonly #resizes = new ResizeObserver(() => this.#measure());
  #space: Size | undefined;
  #drawing: Size = { width: 1, height: 1 };
  #zoom: number | undefined;
  /** Kept here because asking the viewport would make the browser lay the page out. */
  #scroll: Point = { x: 0, y: 0 };
  #mustScroll = false;
  #grip: { pointer: Point; scroll: Point } | undefined;
  #pinch = 0;
  /** It keeps what runs in sight until the user moves it. */
  following = true;
  dragged = false;

  constructor(host: ReactiveControllerHost & HTMLElement) {
    this.#host = host;
    host.addController(this);
  }

  hostConnected(): void {
    // The viewport, as the tools under it can wrap while the host stays the same.
    void this.#host.updateComplete.then(
      () => this.#viewport && this.#resizes.observe(this.#viewport),
    );
  }

  hostDisconnected(): void {
    this.#resizes.disconnect();
  }

  hostUpdated(): void {
    // Before the first paint, but after this update.
    if (!this.#space) queueMicrotask(() => this.#measure());
    if (this.#mustScroll) this.#viewport?.scrollTo(this.#scroll.x, this.#scroll.y);
    this.#mustScroll = false;
  }

  get #viewport(): HTMLElement | null | undefined {
    return this.#host.shadowRoot?.querySelector<HTMLElement>(".viewport");
  }

  #measure(): void {
    this.#space = { width: this.#host.offsetWidth, height: this.#viewport?.offsetHeight ?? 0 };
    this.#host.requestUpdate();
  }

  get isMeasured(): boolean {
    return this.#space !== undefined;
  }

  /** Whether a graph fits better from top to bottom: the space is narrow, and is not a flat strip. */
  get isUpright(): boolean {
    const { width, height } = this.#window;
    return width < NARROW && height > width / 2;
  }

  get #window(): Size {
    return this.#space?.width ? this.#space : { width: 1000, height: 400 };
  }

  /** The scale at which the whole drawing is seen. */
  get #fit(): number {
    const [space, drawing] = [this.#window, this.#drawing];
    return Math.min(
      (space.width - 1) / drawing.width,
      (space.height - 1) / drawing.height,
      LARGEST_UNASKED,
    );
  }

  get scale(): number {
    return this.#zoom ?? (this.#fit >= SMALLEST_UNASKED ? this.#fit : READABLE);
  }

  /** Where the drawing's corner is in the viewport. One that is smaller than that is centred. */
  get #origin(): Point {
    const { scale } = this;
    const along = (room: number, scroll: number): number =>
      room > 0 ? room / 2 : -Math.min(scroll, -room);
    return {
      x: along(this.#window.width - this.#drawing.width * scale, this.#scroll.x),
      y: along(this.#window.height - this.#drawing.height * scale, this.#scroll.y),
    };
  }

  aimAt(drawing: Size): void {
    this.#drawing = drawing;
  }

  /** Whether a point of the drawing is in the viewport, or within `margin` of it. */
  sees({ x, y }: Point, margin: number): boolean {
    const [{ scale }, origin, { width, height }] = [this, this.#origin, this.#window];
    const [left, top] = [origin.x + x * scale, origin.y + y * scale];
    return Math.min(left, top, width - left, height - top) >= -margin * scale;
  }

  /** Not scrollIntoView, which would scroll the host's page too. */
  reveal({ x, y, width, height }: Point & Size): void {
    if (!this.#space || (this.sees({ x, y }, 0) && this.sees({ x: x + width, y: y + height }, 0)))
      return;
    this.#put({ x: x + width / 2, y: y + height / 2 }, this.#middle);
  }

  get #middle(): Point {
    return { x: this.#window.width / 2, y: this.#window.height / 2 };
  }

  #put(ofDrawing: Point, inViewport: Point): void {
    const { scale } = this;
    this.#scroll = {
      x: Math.max(ofDrawing.x * scale - inViewport.x, 0),
      y: Math.max(ofDrawing.y * scale - inViewport.y, 0),
    };
    this.#mustScroll = true;
  }

  /** `about`, a point of the viewport, stays where it is. */
  zoomBy(factor: number, about = this.#middle): void {
    const [{ scale }, origin] = [this, this.#origin];
    this.#zoom = Math.min(Math.max(scale * factor, Math.min(this.#fit, 0.2)), LARGEST);
    this.#put({ x: (about.x - origin.x) / scale, y: (about.y - origin.y) / scale }, about);
    this.#host.requestUpdate();
  }

  fit(): void {
    this.zoomBy(this.#fit / this.scale);
  }

  /** Goes back to the corner and chooses the scale again, for another drawing. */
  reset(): void {
    this.#zoom = undefined;
    this.following = true;
    this.#mustScroll ||= this.#scroll.x > 0 || this.#scroll.y > 0;
    this.#scroll = { x: 0, y: 0 };
  }

  #within(clientX: number, clientY: number): Point {
    const { left = 0, top = 0 } = this.#viewport?.getBoundingClientRect() ?? {};
    return { x: clientX - left, y: clientY - top };
  }

  /** Listens to the viewport. */
  readonly listener = { handleEvent: (event: Event): void => this.#hear(event), passive: false };

  #hear(event: Event): void {
    const viewport = event.currentTarget as HTMLElement;
    if (event.type === "scroll") {
      const { scrollLeft: x, scrollTop: y } = viewport;
      // If the camera itself scrolled, that has been drawn.
      if (Math.hypot(x - this.#scroll.x, y - this.#scroll.y) < 2) return;
      this.#scroll = { x, y };
      this.#host.requestUpdate();
    } else if (event.type === "pointermove") {
      const { buttons, pointerId, pointerType, clientX, clientY } = event as PointerEvent;
      const grip = this.#grip;
      if (!grip || buttons !== 1 || pointerType !== "mouse") return;
      const [across, down] = [clientX - grip.pointer.x, clientY - grip.pointer.y];
      this.dragged ||= Math.hypot(across, down) > CLICK_SLACK;
      if (!this.dragged) return;
      // The drag goes on past the edge, and does not end in a click on the box that it began on.
      viewport.setPointerCapture(pointerId);
      viewport.scrollTo(grip.scroll.x - across, grip.scroll.y - down);
    } else {
      this.following = this.dragged = false;
      if (event instanceof PointerEvent) {
        const scroll = { x: viewport.scrollLeft, y: viewport.scrollTop };
        this.#grip = { pointer: { x: event.clientX, y: event.clientY }, scroll };
        this.#pinch = 0;
      }
      if (this.#zoomFor(event)) event.preventDefault();
    }
  }

  #zoomFor(event: Event): boolean {
    if (event instanceof WheelEvent) {
      // A pinch on a touchpad arrives as this too. The plain wheel is left to scroll.
      if (!event.ctrlKey && !event.metaKey) return false;
      this.zoomBy(2 ** (-event.deltaY / 200), this.#within(event.clientX, event.clientY));
    } else if (event instanceof KeyboardEvent) {
      if (event.ctrlKey || event.metaKey || !["+", "=", "-", "0"].includes(event.key)) return false;
      if (event.key === "0") this.fit();
      else this.zoomBy(event.key === "-" ? 1 / ZOOM_STEP : ZOOM_STEP);
    } else {
      const { touches } = event as TouchEvent;
      if (touches?.length !== 2) return false;
      const [a, b] = touches;
      const apart = Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
      const between = this.#within((a.clientX + b.clientX) / 2, (a.clientY + b.clientY) / 2);
      if (this.#pinch > 0) this.zoomBy(apart / this.#pinch, between);
      this.#pinch = apart;
    }
    return true;
  }
}
