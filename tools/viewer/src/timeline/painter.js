// Draws a window of the timeline. A row costs at most one event for each pixel, however many it holds.
import { beginDrawing, colour, isDark } from 'viewer/theme.js';

/** @typedef {import('viewer/timeline/events.js').Events} Events */
/**
 * @typedef {object} View
 * @property {number} from
 * @property {number} to
 * @property {number} scroll
 * @property {Set<number>} collapsed Tracks that show only their first row.
 * @property {number} selected
 * @property {Uint8Array | null} highlighted By event.
 */

export const GUTTER = 176;
export const RULER = 26;
export const ROW = 19;
const TRACK_PADDING = 8;
const HUES = [212, 168, 262, 190, 142, 330, 232, 88, 290, 46];

/** Where each track is, below the ruler and before scrolling. @param {Events} events @param {View} view */
export function layOut({ data, stepTrack }, view) {
  let bottom = 0;
  const rank = (/** @type {number} */ track) =>
    track === stepTrack ? 0 : data.tracks[track].name.endsWith(' Python') ? 2 : 1;
  const order = [...data.tracks.keys()].sort((a, b) => rank(a) - rank(b));
  return order.map((track) => {
    const rows = view.collapsed.has(track) ? 1 : data.tracks[track].rows;
    const top = bottom;
    bottom += Math.max(rows * ROW, 28) + TRACK_PADDING;
    return { track, rows, top, bottom, firstRow: top + TRACK_PADDING / 2 };
  });
}

/** The same name always has the same colour, and communication is orange. @param {string} name @param {boolean} dark */
function colourOf(name, dark) {
  let hash = 0;
  for (const character of name.slice(0, 80)) hash = (hash * 31 + character.charCodeAt(0)) % 1000003;
  if (/nccl|gloo:/i.test(name)) return dark ? 'hsl(24 70% 42%)' : 'hsl(24 92% 70%)';
  return `hsl(${HUES[hash % HUES.length]} ${dark ? '38% 36%' : '58% 77%'})`;
}

/**
 * A time with enough digits to tell it from the next tick.
 * @param {number} time @param {number} step @param {number} end
 */
function tickLabel(time, step, end) {
  const power = Math.min(Math.max(Math.floor(Math.log10(end) / 3), 0), 3);
  const digits = Math.max(0, Math.ceil(3 * power - Math.log10(step) - 1e-9));
  return `${(time / 1000 ** power).toFixed(digits)} ${['ns', 'us', 'ms', 's'][power]}`;
}

export class Painter {
  /** @param {HTMLCanvasElement} canvas @param {boolean} inCycles */
  constructor(canvas, inCycles) {
    this.canvas = canvas;
    this.inCycles = inCycles;
    /** @type {Map<string, string>} */
    this.colours = new Map();
    this.theme = Object.fromEntries(
      ['text', 'muted', 'line', 'card', 'stripe', 'inert'].map((name) => [name, colour(name)]),
    );
    this.dark = isDark();
    this.surface = beginDrawing(canvas);
  }

  /** @param {number} time @param {View} view */
  x(time, view) {
    return GUTTER + ((time - view.from) / (view.to - view.from)) * (this.surface.width - GUTTER);
  }

  /** @param {Events} events @param {View} view */
  draw(events, view) {
    this.surface = beginDrawing(this.canvas);
    const { pen, width, height } = this.surface;
    const tracks = layOut(events, view);
    const shift = RULER - view.scroll;
    const visible = tracks.filter(({ top, bottom }) => bottom + shift > RULER && top + shift < height);
    for (const { track, rows, firstRow, bottom } of visible) {
      for (let row = 0; row < rows; row += 1) {
        const y = firstRow + shift + row * ROW;
        if (y + ROW > RULER && y < height) this.drawRow(events, events.rows[track][row], y, view);
      }
      pen.fillStyle = this.theme.line;
      pen.fillRect(0, bottom + shift - 1, width, 1);
    }
    this.drawSelection(events, view, tracks);
    for (const { track, top, bottom } of visible)
      this.drawLabel(events.data.tracks[track], view.collapsed.has(track), top + shift, bottom + shift);
    this.drawRuler(view);
    const content = (tracks.at(-1)?.bottom ?? 0) + RULER;
    pen.fillStyle = this.theme.muted;
    if (content > height + 1) pen.fillRect(width - 3, (view.scroll / content) * height, 3, (height / content) * height);
  }

  /** @param {Events} events @param {number} event @param {View} view */
  fillOf(events, event, view) {
    const isQuiet = ['step', 'device_other'].includes(events.data.kinds[events.data.kind[event]]);
    if (view.highlighted ? !view.highlighted[event] : isQuiet) return this.theme.inert;
    const name = events.name(event);
    if (!this.colours.has(name)) this.colours.set(name, colourOf(name, this.dark));
    return this.colours.get(name) ?? '';
  }

  /** @param {Events} events @param {number[]} row @param {number} y @param {View} view */
  drawRow(events, row, y, view) {
    const { pen, width } = this.surface;
    const timePerPixel = (view.to - view.from) / (width - GUTTER);
    let position = events.firstReaching(row, view.from);
    while (position < row.length && events.starts[row[position]] <= view.to) {
      const event = row[position];
      const left = Math.floor(Math.max(this.x(events.starts[event], view), GUTTER));
      const right = Math.max(Math.floor(Math.min(this.x(events.end(event), view), width)), left + 1);
      const next = events.firstReaching(row, view.from + (right - GUTTER) * timePerPixel, position + 1);
      // A pixel that stands for short events is as strong as they fill it, so that a sparse row does not look busy.
      const busy = events.busyUntilEnd[row[next - 1]] - events.busyUntilEnd[event] + events.data.duration[event];
      pen.globalAlpha = view.highlighted?.[event] ? 1 : Math.min(0.3 + (0.7 * busy) / timePerPixel, 1);
      pen.fillStyle = this.fillOf(events, event, view);
      pen.fillRect(left, y, right - left - (right - left > 3 ? 1 : 0), ROW - 1);
      if (right - left > 30)
        this.drawText(events.name(event), left + 4, y + ROW / 2, right - left - 8, this.theme.text);
      position = next;
    }
    pen.globalAlpha = 1;
  }

  /** @param {string} text @param {number} x @param {number} y @param {number} room @param {string} shade */
  drawText(text, x, y, room, shade) {
    const most = Math.floor(room / 6.2);
    this.surface.pen.fillStyle = shade;
    this.surface.pen.fillText(text.length > most ? `${text.slice(0, most - 1)}…` : text, x, y, room);
  }

  /**
   * @param {TimelineWindow['tracks'][0]} track
   * @param {boolean} isCollapsed @param {number} top @param {number} bottom
   */
  drawLabel({ process, name, rows }, isCollapsed, top, bottom) {
    const { pen } = this.surface;
    pen.fillStyle = this.theme.stripe;
    pen.fillRect(0, top, GUTTER, bottom - top - 1);
    const y = Math.min(Math.max(top, RULER), bottom - 36);
    if (rows > 1) this.drawText(isCollapsed ? '▸' : '▾', 6, y + 12, 12, this.theme.muted);
    this.drawText(name, 18, y + 12, GUTTER - 22, this.theme.text);
    this.drawText(process, 18, y + 25, GUTTER - 22, this.theme.muted);
  }

  /**
   * Outlines the selected event, and joins launches to what they launched.
   * @param {Events} events @param {View} view @param {ReturnType<typeof layOut>} tracks
   */
  drawSelection(events, view, tracks) {
    if (view.selected < 0) return;
    const { pen, width } = this.surface;
    const { launch, track, row } = events.data;
    /** @param {number} event */
    const outline = (event) => {
      const { firstRow = 0, rows = 1 } = tracks.find((each) => each.track === track[event]) ?? {};
      const [left, right] = [events.starts[event], events.end(event)].map((time) =>
        Math.min(Math.max(this.x(time, view), 0), width + 9),
      );
      const y = RULER - view.scroll + firstRow + Math.min(row[event], rows - 1) * ROW;
      pen.strokeRect(left, y, Math.max(right - left, 1), ROW - 1);
      return [left, y + ROW / 2];
    };
    pen.strokeStyle = this.theme.text;
    pen.lineWidth = 1.5;
    const [x, y] = outline(view.selected);
    const other = launch[view.selected] >= 0 ? launch[view.selected] : launch.indexOf(view.selected);
    if (other < 0) return;
    const [otherX, otherY] = outline(other);
    pen.beginPath();
    pen.moveTo(x, y);
    pen.lineTo(otherX, otherY);
    pen.stroke();
  }

  /** @param {View} view */
  drawRuler(view) {
    const { pen, width } = this.surface;
    pen.fillStyle = this.theme.card;
    pen.fillRect(0, 0, width, RULER);
    pen.fillStyle = this.theme.line;
    pen.fillRect(0, RULER - 1, width, 1);
    const rough = ((view.to - view.from) * 110) / Math.max(width - GUTTER, 110);
    const decade = 10 ** Math.floor(Math.log10(rough));
    const step = Math.max(decade * ([1, 2, 5].find((factor) => factor * decade >= rough) ?? 10), 1);
    for (let tick = 0; tick <= (view.to - view.from) / step; tick += 1) {
      const time = (Math.ceil(view.from / step) + tick) * step;
      const x = Math.round(this.x(time, view));
      pen.fillStyle = this.theme.muted;
      pen.fillRect(x, RULER - 7, 1, 6);
      pen.fillText(this.inCycles ? `${time} cycles` : tickLabel(time, step, view.to), x + 4, RULER / 2);
    }
  }
}
