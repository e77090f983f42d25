// Draws a window of the timeline. A row costs at most one event for each pixel, however many it holds.
import { exactTimeIn } from 'viewer/format.js';
import { beginDrawing, colour, isDark } from 'viewer/theme.js';
import { DEVICE_ROW, GUTTER, layOut, ROW, RULER } from 'viewer/timeline/tracks.js';

/** @typedef {import('viewer/timeline/events.js').Events} Events */
/**
 * @typedef {object} View
 * @property {number} from
 * @property {number} to
 * @property {number} scroll
 * @property {Set<number>} collapsed Tracks that show only their first row.
 * @property {number} selected
 * @property {[from: number, to: number]} [measured]
 */

const HUES = [212, 168, 262, 190, 142, 330, 232, 88, 290, 46];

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
  /** @param {HTMLCanvasElement} canvas @param {Profile} profile */
  constructor(canvas, profile) {
    this.canvas = canvas;
    this.inCycles = profile.inCycles;
    this.exactTime = exactTimeIn(profile);
    /** @type {Map<string, string>} */
    this.colours = new Map();
    this.theme = Object.fromEntries(
      ['text', 'muted', 'line', 'card', 'stripe', 'inert', 'accent', 'tint', 'series-0', 'series-1'].map((name) => [
        name,
        colour(name),
      ]),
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
    const tracks = layOut(events, view.collapsed);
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
    events.data.devices.forEach((device, index) => this.drawDevice(device, shift + index * DEVICE_ROW, view));
    this.drawSelection(events, view, tracks);
    for (const { track, top, bottom } of visible)
      this.drawLabel(events.data.tracks[track], view.collapsed.has(track), top + shift, bottom + shift);
    this.drawRuler(view);
    this.drawMeasure(view);
  }

  /**
   * Each pixel is as high as the share of its time in which any stream ran.
   * @param {TimelineWindow['devices'][0]} device @param {number} top @param {View} view
   */
  drawDevice({ name, starts, ends, busy }, top, view) {
    const { pen, width } = this.surface;
    const shares = new Float64Array(Math.max(width, 0));
    for (let span = 0; span < starts.length && starts[span] <= view.to; span += 1) {
      if (ends[span] < view.from) continue;
      const [left, right] = [Math.max(this.x(starts[span], view), GUTTER), Math.min(this.x(ends[span], view), width)];
      const density = busy[span] / (ends[span] - starts[span] || 1);
      for (let x = Math.floor(left); x < right; x += 1)
        shares[x] += density * (Math.min(x + 1, right) - Math.max(x, left));
    }
    pen.fillStyle = this.theme['series-0'];
    shares.forEach((share, x) => {
      const height = Math.max(Math.min(share, 1) * (DEVICE_ROW - 8), 1);
      if (share > 0) pen.fillRect(x, top + DEVICE_ROW - 4 - height, 1, height);
    });
    pen.fillStyle = this.theme.line;
    pen.fillRect(0, top + DEVICE_ROW - 1, width, 1);
    this.drawLabel({ name: 'Any stream', process: name, rows: 1 }, false, top, top + DEVICE_ROW);
  }

  /** @param {EventDescription} description */
  fillOf({ name, kind }) {
    if (kind === 'step' || kind === 'device_other') return this.theme.inert;
    if (!this.colours.has(name)) this.colours.set(name, colourOf(name, this.dark));
    return this.colours.get(name) ?? '';
  }

  /** @param {Events} events @param {number[]} row @param {number} y @param {View} view */
  drawRow(events, row, y, view) {
    const { pen, width } = this.surface;
    const { busyUntilEnd, matchesUntilEnd } = events;
    const timePerPixel = (view.to - view.from) / (width - GUTTER);
    let position = events.firstReaching(row, view.from);
    while (position < row.length && events.starts[row[position]] <= view.to) {
      const event = row[position];
      const left = Math.floor(Math.max(this.x(events.starts[event], view), GUTTER));
      const right = Math.max(Math.floor(Math.min(this.x(events.end(event), view), width)), left + 1);
      const next = events.firstReaching(row, view.from + (right - GUTTER) * timePerPixel, position + 1);
      const last = row[next - 1];
      // A pixel that stands for short events is as strong as they fill it, so that a sparse row does not look busy.
      const busy = busyUntilEnd[last] - busyUntilEnd[event] + events.weight(event);
      const hasMatch = matchesUntilEnd && (events.isMatch(event) || matchesUntilEnd[last] > matchesUntilEnd[event]);
      pen.globalAlpha = hasMatch ? 1 : Math.min(0.3 + (0.7 * busy) / timePerPixel, 1);
      if (matchesUntilEnd) pen.fillStyle = this.theme[hasMatch ? 'series-1' : 'inert'];
      else pen.fillStyle = this.fillOf(events.describe(event));
      pen.fillRect(left, y, right - left - (right - left > 3 ? 1 : 0), ROW - 1);
      const ink = hasMatch ? '#101620' : this.theme.text;
      if (right - left > 30) this.drawText(events.describe(event).name, left + 4, y + ROW / 2, right - left - 8, ink);
      position = next;
    }
    pen.globalAlpha = 1;
  }

  /** @param {View} view */
  drawMeasure(view) {
    if (!view.measured) return;
    const { pen, width, height } = this.surface;
    const [left, right] = view.measured.map((time) => Math.min(Math.max(this.x(time, view), GUTTER), width));
    if (right <= GUTTER || left >= width) return;
    pen.fillStyle = this.theme.tint;
    pen.fillRect(left, RULER, right - left, height);
    const label = this.exactTime(view.measured[1] - view.measured[0]);
    const room = pen.measureText(label).width + 12;
    const x = Math.min(Math.max((left + right - room) / 2, GUTTER), width - room);
    pen.fillStyle = this.theme.accent;
    for (const edge of [left, right]) pen.fillRect(edge - 0.5, RULER, 1, height);
    pen.fillRect(x, 3, room, RULER - 6);
    pen.fillStyle = this.theme.card;
    pen.fillText(label, x + 6, RULER / 2);
  }

  /** @param {string} text @param {number} x @param {number} y @param {number} room @param {string} shade */
  drawText(text, x, y, room, shade) {
    const most = Math.floor(room / 6.2);
    this.surface.pen.fillStyle = shade;
    this.surface.pen.fillText(text.length > most ? `${text.slice(0, most - 1)}…` : text, x, y, room);
  }

  /**
   * @param {{ process: string, name: string, rows: number }} track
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
      const label = this.inCycles ? this.exactTime(time) : tickLabel(time, step, view.to);
      if (x + 4 + pen.measureText(label).width < width) pen.fillText(label, x + 4, RULER / 2);
    }
  }
}
