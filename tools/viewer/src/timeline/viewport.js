// The timeline's canvas: zooming, panning, measuring and picking.
import { box, element } from 'viewer/dom.js';
import { Painter } from 'viewer/timeline/painter.js';
import { DEVICE_ROW, GUTTER, layOut, ROW, RULER } from 'viewer/timeline/tracks.js';

/** @typedef {import('viewer/timeline/events.js').Events} Events */

const SHORTEST_WINDOW = 20;
const DEEP_TRACK = 16;
const SNAP_PIXELS = 5;
const LEAST_DRAG = 4;

export class Viewport {
  /** @param {Events} events @param {Profile} profile */
  constructor(events, profile) {
    this.events = events;
    this.canvas = element('canvas', { className: 'timeline', tabIndex: 0, role: 'img', ariaLabel: 'Timeline' });
    // The canvas stays put inside a sheet as tall as all the rows, so the browser's own scrollbar moves them.
    this.sheet = box('', this.canvas);
    this.root = box('timeline-scroller', this.sheet);
    this.painter = new Painter(this.canvas, profile);
    this.end = Math.max(events.data.end, SHORTEST_WINDOW);
    const { tracks } = events.data;
    const collapsed = new Set(
      [...tracks.keys()].filter((track) => tracks.length > 1 && tracks[track].rows > DEEP_TRACK),
    );
    /** @type {import('viewer/timeline/painter.js').View} */
    this.view = { from: 0, to: this.end, scroll: 0, collapsed, selected: -1 };
    /** @type {(event: number) => void} */
    this.onSelect = () => {};
    this.onMove = () => {};
    this.onMeasure = () => {};
    this.frame = 0;
    this.fitHeight();
    this.listen();
  }

  get tracks() {
    return layOut(this.events, this.view.collapsed);
  }

  get timePerPixel() {
    return (this.view.to - this.view.from) / Math.max(this.canvas.clientWidth - GUTTER, 1);
  }

  fitHeight() {
    const height = RULER + (this.tracks.at(-1)?.bottom ?? 0);
    this.sheet.style.height = `${height}px`;
    this.root.style.height = this.canvas.style.height = `min(${height}px, max(100vh - 350px, 300px))`;
  }

  redraw() {
    this.frame ||= requestAnimationFrame(() => {
      this.frame = 0;
      if (!this.canvas.isConnected) return;
      this.view.scroll = this.root.scrollTop;
      const started = performance.now();
      this.painter.draw(this.events, this.view);
      performance.clearMeasures('timeline frame');
      performance.measure('timeline frame', { start: started });
    });
  }

  /** @param {number} from @param {number} length */
  show(from, length) {
    const kept = Math.min(Math.max(length, SHORTEST_WINDOW), this.end);
    this.view.from = Math.min(Math.max(from, 0), this.end - kept);
    this.view.to = this.view.from + kept;
    this.onMove();
    this.redraw();
  }

  /** With as much again on each side. @param {number} start @param {number} length */
  showAround(start, length) {
    this.show(start - length, 3 * length);
  }

  /** @param {number} factor Below 1 zooms in. @param {number} anchor The fraction of the window that stays put. */
  zoom(factor, anchor = 0.5) {
    const length = this.view.to - this.view.from;
    const zoomed = Math.max(length * factor, SHORTEST_WINDOW);
    this.show(this.view.from + anchor * (length - zoomed), zoomed);
  }

  /** @param {number} right In pixels. */
  pan(right) {
    this.show(this.view.from + right * this.timePerPixel, this.view.to - this.view.from);
  }

  /** Scrolls to an event's row, unless it is in view. @param {number} event */
  revealRow(event) {
    const { data } = this.events;
    if (data.row[event] > 0) this.view.collapsed.delete(data.track[event]);
    this.fitHeight();
    const top = (this.tracks.find(({ track }) => track === data.track[event])?.firstRow ?? 0) + data.row[event] * ROW;
    const { scrollTop, clientHeight } = this.root;
    if (top < scrollTop || RULER + top + ROW > scrollTop + clientHeight) this.root.scrollTop = top - clientHeight / 2;
    this.redraw();
  }

  /** @param {number} event */
  zoomTo(event) {
    if (event >= 0) this.showAround(this.events.starts[event], this.events.data.duration[event]);
  }

  /** @param {MouseEvent} pointer */
  timeAt({ offsetX }) {
    return this.view.from + (Math.max(offsetX, GUTTER) - GUTTER) * this.timePerPixel;
  }

  /** @param {MouseEvent} pointer @param {number} slack In pixels. */
  pick(pointer, slack = 2) {
    const { offsetX, offsetY } = pointer;
    const y = offsetY - RULER + this.view.scroll;
    const place = offsetY < RULER ? undefined : this.tracks.find(({ top, bottom }) => top <= y && y < bottom);
    const row = place ? Math.floor((y - place.firstRow) / ROW) : -1;
    if (!place || offsetX < GUTTER || row < 0 || row >= place.rows) return { track: place?.track, event: -1 };
    const event = this.events.at(this.events.rows[place.track][row], this.timeAt(pointer), slack * this.timePerPixel);
    return { track: place.track, event };
  }

  /** The time under the pointer, or the start or end of what it is close to. @param {MouseEvent} pointer */
  snappedTime(pointer) {
    const time = this.timeAt(pointer);
    const { event } = this.pick(pointer, SNAP_PIXELS);
    const device = this.events.data.devices[Math.floor((pointer.offsetY - RULER + this.view.scroll) / DEVICE_ROW)];
    const edges =
      event >= 0
        ? [this.events.starts[event], this.events.end(event)]
        : device
          ? device.starts.concat(device.ends)
          : [];
    const nearest = edges.reduce(
      (best, edge) => (Math.abs(edge - time) < Math.abs(best - time) ? edge : best),
      Infinity,
    );
    return Math.abs(nearest - time) <= SNAP_PIXELS * this.timePerPixel ? nearest : Math.round(Math.min(time, this.end));
  }

  /** @param {MouseEvent} pointer */
  click(pointer) {
    const { track, event } = this.pick(pointer);
    if (pointer.offsetX >= GUTTER || track === undefined) return this.onSelect(event);
    if (!this.view.collapsed.delete(track)) this.view.collapsed.add(track);
    this.fitHeight();
    this.redraw();
  }

  /** A drag measures. With Shift or the middle button, it pans. @param {PointerEvent} pressed */
  beginDrag(pressed) {
    const { canvas, view } = this;
    const anchor = this.snappedTime(pressed);
    const pans = pressed.shiftKey || pressed.button === 1 || pressed.pointerType === 'touch';
    let hasMoved = false;
    canvas.setPointerCapture(pressed.pointerId);
    /** @param {PointerEvent} pointer */
    const move = (pointer) => {
      hasMoved ||= Math.hypot(pointer.clientX - pressed.clientX, pointer.clientY - pressed.clientY) > LEAST_DRAG;
      if (!hasMoved) return;
      if (pans) {
        this.root.scrollTop -= pointer.movementY;
        return this.pan(-pointer.movementX);
      }
      const time = this.snappedTime(pointer);
      view.measured = [Math.min(anchor, time), Math.max(anchor, time)];
      this.redraw();
    };
    canvas.addEventListener('pointermove', move);
    canvas.onpointerup = canvas.onpointercancel = (pointer) => {
      canvas.removeEventListener('pointermove', move);
      canvas.onpointerup = canvas.onpointercancel = null;
      if (!hasMoved && pointer.type === 'pointerup') this.click(pointer);
      if (hasMoved && !pans) this.onMeasure();
    };
  }

  listen() {
    const { canvas } = this;
    this.root.onscroll = () => this.redraw();
    new ResizeObserver(() => this.redraw()).observe(canvas);
    canvas.onwheel = (wheel) => {
      if (wheel.offsetX < GUTTER) return;
      wheel.preventDefault();
      const distance = wheel.deltaY * (wheel.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
      if (wheel.shiftKey || Math.abs(wheel.deltaX) > Math.abs(distance)) this.pan(wheel.deltaX || distance);
      else this.zoom(1.003 ** distance, (wheel.offsetX - GUTTER) / (canvas.clientWidth - GUTTER));
    };
    canvas.onpointerdown = (pointer) => pointer.button < 2 && this.beginDrag(pointer);
    canvas.onpointermove = (pointer) => {
      const { event } = this.pick(pointer);
      canvas.title = event < 0 ? '' : this.events.describe(event).name;
    };
    canvas.ondblclick = (pointer) => this.zoomTo(this.pick(pointer).event);
    /** @type {Record<string, (() => void) | undefined>} */
    const keys = {
      w: () => this.zoom(0.7),
      s: () => this.zoom(1 / 0.7),
      a: () => this.pan(-120),
      d: () => this.pan(120),
      f: () => this.zoomTo(this.view.selected),
      0: () => this.show(0, this.end),
    };
    canvas.onkeydown = (key) => void (key.ctrlKey || key.metaKey || keys[key.key]?.());
  }
}
