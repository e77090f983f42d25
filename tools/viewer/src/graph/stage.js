// The graph's canvas: zooming, panning and picking.
import { element } from 'viewer/dom.js';
import { wholeFrame } from 'viewer/graph/layout.js';
import { paintGraph } from 'viewer/graph/painter.js';

/** @typedef {import('viewer/graph/tree.js').Box} Box */

const MOST_SCALE = 2;
const READABLE_SCALE = 0.9;
const MARGIN = 12;

export class Stage {
  /** @param {Box} root @param {(box: Box) => import('viewer/graph/painter.js').Look} lookOf */
  constructor(root, lookOf) {
    this.root = root;
    this.lookOf = lookOf;
    this.canvas = element('canvas', { className: 'graph', tabIndex: 0, role: 'img', ariaLabel: 'Graph' });
    /** @type {import('viewer/graph/painter.js').Camera} */
    this.camera = { x: 0, y: 0, scale: 1 };
    /** @type {Set<Box>} */
    this.outlined = new Set();
    this.isLaidOut = false;
    /** @type {(box: Box | undefined) => void} */
    this.onSelect = () => {};
    /** @type {(box: Box) => void} */
    this.onToggle = () => {};
    this.onMove = () => {};
    this.frame = 0;
    this.listen();
  }

  redraw() {
    this.frame ||= requestAnimationFrame(() => {
      this.frame = 0;
      if (!this.canvas.isConnected || !this.isLaidOut) return;
      const started = performance.now();
      paintGraph(this.canvas, this.root, this.camera, this.lookOf, this.outlined);
      performance.clearMeasures('graph frame');
      performance.measure('graph frame', { start: started });
    });
  }

  /** The scale at which the whole graph shows. */
  get fittingScale() {
    const { width, height } = this.root.frame;
    return Math.min((this.canvas.clientWidth - MARGIN) / width, (this.canvas.clientHeight - MARGIN) / height, 1);
  }

  /** The middle of the canvas stays over the graph. @param {number} x @param {number} y @param {number} scale */
  look(x, y, scale) {
    const { width, height } = this.root.frame;
    const within = (/** @type {number} */ value, /** @type {number} */ most) => Math.min(Math.max(value, 0), most);
    this.camera = {
      x: within(x, width),
      y: within(y, height),
      scale: Math.min(Math.max(scale, this.fittingScale), MOST_SCALE),
    };
    this.onMove();
    this.redraw();
  }

  fit() {
    this.look(this.root.frame.width / 2, this.root.frame.height / 2, this.fittingScale);
  }

  /** The whole graph if it can then be read, or else its start. */
  showStart() {
    if (this.fittingScale >= READABLE_SCALE) return this.fit();
    const first = this.root.children.find((child) => child.ops.length)?.frame ?? this.root.frame;
    const isNarrow = this.root.frame.width * READABLE_SCALE < this.canvas.clientWidth;
    const x = isNarrow ? this.root.frame.width / 2 : first.x + first.width / 2;
    this.look(x, (this.canvas.clientHeight - MARGIN) / 2 / READABLE_SCALE, READABLE_SCALE);
  }

  /** @param {Box} box */
  centre(box) {
    const { x, y, width, height } = wholeFrame(box);
    const scale = Math.max(this.camera.scale, READABLE_SCALE);
    this.look(x + width / 2, y + Math.min(height, this.canvas.clientHeight / scale - 4 * MARGIN) / 2, scale);
  }

  /** @param {{ offsetX: number, offsetY: number }} pointer */
  pointAt({ offsetX, offsetY }) {
    const { x, y, scale } = this.camera;
    return {
      x: x + (offsetX - this.canvas.clientWidth / 2) / scale,
      y: y + (offsetY - this.canvas.clientHeight / 2) / scale,
    };
  }

  /** @param {number} factor @param {{ x: number, y: number }} anchor The point that stays put. */
  zoom(factor, anchor = this.camera) {
    const { x, y, scale } = this.camera;
    const zoomed = Math.min(Math.max(scale * factor, this.fittingScale), MOST_SCALE);
    this.look(anchor.x + ((x - anchor.x) * scale) / zoomed, anchor.y + ((y - anchor.y) * scale) / zoomed, zoomed);
  }

  /** @param {number} right @param {number} down In pixels. */
  pan(right, down) {
    const { x, y, scale } = this.camera;
    this.look(x + right / scale, y + down / scale, scale);
  }

  /** The innermost box under the pointer. @param {MouseEvent} pointer */
  pick(pointer) {
    let { x, y } = this.pointAt(pointer);
    const holds = (/** @type {Box} */ { frame }) =>
      x >= frame.x && x <= frame.x + frame.width && y >= frame.y && y <= frame.y + frame.height;
    let picked;
    for (let box = this.root.children.find(holds); box; box = box.isOpen ? box.children.find(holds) : undefined) {
      picked = box;
      [x, y] = [x - box.frame.x, y - box.frame.y];
    }
    return picked;
  }

  listen() {
    const { canvas } = this;
    let dragged = 0;
    canvas.onwheel = (wheel) => {
      wheel.preventDefault();
      const unit = wheel.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
      if (wheel.ctrlKey || wheel.metaKey) this.zoom(0.996 ** (wheel.deltaY * unit), this.pointAt(wheel));
      else this.pan(wheel.deltaX * unit, wheel.deltaY * unit);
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
        const box = this.pick(pointer);
        canvas.title = box?.op?.name ?? box?.label ?? '';
      }
    };
    canvas.onclick = (pointer) => dragged < 4 && pointer.detail < 2 && this.onSelect(this.pick(pointer));
    canvas.ondblclick = (pointer) => {
      const box = this.pick(pointer);
      if (box?.children.length) this.onToggle(box);
    };
    /** @type {Record<string, (() => void) | undefined>} */
    const keys = {
      w: () => this.zoom(1.4),
      s: () => this.zoom(1 / 1.4),
      0: () => this.fit(),
      ArrowLeft: () => this.pan(-120, 0),
      ArrowRight: () => this.pan(120, 0),
      ArrowUp: () => this.pan(0, -120),
      ArrowDown: () => this.pan(0, 120),
    };
    canvas.onkeydown = (key) => {
      if (key.ctrlKey || key.metaKey || key.altKey || !keys[key.key]) return;
      key.preventDefault();
      keys[key.key]?.();
    };
  }
}
