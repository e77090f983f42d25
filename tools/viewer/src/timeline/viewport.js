// The timeline's canvas: zooming, panning and picking.
import { element } from 'viewer/dom.js';
import { GUTTER, layOut, Painter, ROW, RULER } from 'viewer/timeline/painter.js';

/** @typedef {import('viewer/timeline/events.js').Events} Events */

const SHORTEST_WINDOW = 20;
const DEEP_TRACK = 16;

export class Viewport {
  /** @param {Events} events @param {boolean} inCycles */
  constructor(events, inCycles) {
    this.events = events;
    this.canvas = element('canvas', { className: 'timeline', tabIndex: 0, role: 'img', ariaLabel: 'Timeline' });
    this.painter = new Painter(this.canvas, inCycles);
    this.end = Math.max(events.data.end, SHORTEST_WINDOW);
    const { tracks } = events.data;
    const collapsed = new Set(
      [...tracks.keys()].filter((track) => tracks.length > 1 && tracks[track].rows > DEEP_TRACK),
    );
    /** @type {import('viewer/timeline/painter.js').View} */
    this.view = { from: 0, to: this.end, scroll: 0, collapsed, selected: -1, highlighted: null };
    /** @type {(event: number) => void} */
    this.onSelect = () => {};
    this.onMove = () => {};
    this.frame = 0;
    this.fitHeight();
    this.listen();
    new ResizeObserver(() => this.redraw()).observe(this.canvas);
  }

  get contentHeight() {
    return RULER + (layOut(this.events, this.view).at(-1)?.bottom ?? 0);
  }

  get timePerPixel() {
    return (this.view.to - this.view.from) / Math.max(this.canvas.clientWidth - GUTTER, 1);
  }

  fitHeight() {
    this.canvas.style.height = `min(${this.contentHeight}px, max(100vh - 300px, 300px))`;
  }

  redraw() {
    this.frame ||= requestAnimationFrame(() => {
      this.frame = 0;
      if (!this.canvas.isConnected) return;
      this.view.scroll = Math.max(Math.min(this.view.scroll, this.contentHeight - this.canvas.clientHeight), 0);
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

  /** @param {number} factor Below 1 zooms in. @param {number} anchor The fraction of the window that stays put. */
  zoom(factor, anchor = 0.5) {
    const length = this.view.to - this.view.from;
    const zoomed = Math.max(length * factor, SHORTEST_WINDOW);
    this.show(this.view.from + anchor * (length - zoomed), zoomed);
  }

  /** @param {number} right @param {number} down In pixels. */
  pan(right, down) {
    this.view.scroll += down;
    this.show(this.view.from + right * this.timePerPixel, this.view.to - this.view.from);
  }

  /** @param {number} event */
  select(event) {
    this.view.selected = event;
    this.onSelect(event);
    this.redraw();
  }

  /** Selects an event and brings it into view. @param {number} event */
  focus(event) {
    if (event < 0) return;
    const { data, starts } = this.events;
    if (data.row[event] > 0) this.view.collapsed.delete(data.track[event]);
    this.fitHeight();
    const track = layOut(this.events, this.view).find((each) => each.track === data.track[event]);
    this.view.scroll = (track?.top ?? 0) + data.row[event] * ROW - this.canvas.clientHeight / 2;
    this.show(starts[event] - data.duration[event], 3 * data.duration[event]);
    this.select(event);
  }

  /** @param {MouseEvent} pointer */
  pick({ offsetX, offsetY }) {
    const y = offsetY - RULER + this.view.scroll;
    const place = offsetY < RULER ? undefined : layOut(this.events, this.view).find(({ bottom }) => y < bottom);
    const row = place ? Math.floor((y - place.firstRow) / ROW) : -1;
    if (!place || offsetX < GUTTER || row < 0 || row >= place.rows) return { track: place?.track, event: -1 };
    const time = this.view.from + (offsetX - GUTTER) * this.timePerPixel;
    return {
      track: place.track,
      event: this.events.at(this.events.rows[place.track][row], time, 2 * this.timePerPixel),
    };
  }

  /** @param {MouseEvent} pointer */
  click(pointer) {
    const { track, event } = this.pick(pointer);
    if (pointer.offsetX >= GUTTER || track === undefined) return this.select(event);
    if (!this.view.collapsed.delete(track)) this.view.collapsed.add(track);
    this.fitHeight();
    this.redraw();
  }

  listen() {
    const { canvas } = this;
    let dragged = 0;
    canvas.onwheel = (wheel) => {
      wheel.preventDefault();
      const distance = wheel.deltaY * (wheel.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
      if (wheel.offsetX < GUTTER) this.pan(0, distance);
      else if (wheel.shiftKey || Math.abs(wheel.deltaX) > Math.abs(distance)) this.pan(wheel.deltaX || distance, 0);
      else this.zoom(1.003 ** distance, (wheel.offsetX - GUTTER) / (canvas.clientWidth - GUTTER));
    };
    canvas.onpointerdown = (pointer) => {
      dragged = 0;
      canvas.setPointerCapture(pointer.pointerId);
    };
    canvas.onpointermove = (pointer) => {
      if (pointer.buttons) {
        dragged += Math.abs(pointer.movementX) + Math.abs(pointer.movementY);
        this.pan(-pointer.movementX, -pointer.movementY);
      } else {
        const { event } = this.pick(pointer);
        canvas.title = event < 0 ? '' : this.events.name(event);
      }
    };
    canvas.onclick = (pointer) => dragged < 4 && this.click(pointer);
    canvas.ondblclick = (pointer) => this.focus(this.pick(pointer).event);
    /** @type {Record<string, (() => void) | undefined>} */
    const keys = {
      w: () => this.zoom(0.7),
      s: () => this.zoom(1 / 0.7),
      a: () => this.pan(-120, 0),
      d: () => this.pan(120, 0),
      f: () => this.focus(this.view.selected),
      0: () => this.show(0, this.end),
    };
    canvas.onkeydown = (key) => void (key.ctrlKey || key.metaKey || keys[key.key]?.());
  }
}
