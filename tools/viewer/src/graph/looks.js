// The colour, the note and the mark of each box.
import * as format from 'viewer/format.js';
import { channelsOf, colour, heatRamp, mix } from 'viewer/theme.js';

/** @typedef {import('viewer/graph/tree.js').Box} Box */
/** @typedef {import('viewer/graph/painter.js').Look} Look */

export class Looks {
  /** @param {import('viewer/graph/subject.js').Subject} subject */
  constructor(subject) {
    this.subject = subject;
    /** @type {Map<Box, number | undefined>} */
    this.values = new Map();
    /** @type {Map<Box, Look>} */
    this.looks = new Map();
    this.largest = 0;
    this.ramp = heatRamp();
    this.shades = Object.fromEntries(['card', 'good', 'bad', 'accent'].map((name) => [name, channelsOf(colour(name))]));
  }

  /** Of the chosen metric; in an overlay, how far it moved. @param {Op[]} ops */
  valueOf(ops) {
    const { graph, metric, earlierMetric } = this.subject;
    if (!metric || ops.length === 0) return undefined;
    if (!earlierMetric) return metric.of(ops);
    const [before, after] = [
      ops.flatMap((op) => graph.earlier.get(op) ?? []),
      ops.filter((op) => graph.marks.get(op) !== 'removed'),
    ];
    const [was, is] = [before.length ? earlierMetric.of(before) : 0, after.length ? metric.of(after) : 0];
    return was === undefined || is === undefined ? undefined : is - was;
  }

  /** @param {number} value */
  textOf(value) {
    const { metric, earlierMetric } = this.subject;
    if (!metric) return '';
    if (!earlierMetric) return metric.format(value);
    const size = metric.format(Math.abs(value));
    const amount = metric.figures.unit === 'fraction' ? size.replace('%', ' points') : size;
    return value === 0 ? 'same' : `${value < 0 ? '-' : '+'}${amount}`;
  }

  /** @param {Box} box */
  cachedValue(box) {
    if (!this.values.has(box)) this.values.set(box, this.valueOf(box.ops));
    return this.values.get(box);
  }

  /** Colours run up to the largest closed box, so they change as boxes open. @param {Box} root */
  rescale(root) {
    /** @param {Box} box @returns {Box[]} */
    const closed = (box) => (box.isOpen && !box.op ? box.children.flatMap(closed) : [box]);
    this.largest = format.largest([0, ...closed(root).map((box) => Math.abs(this.cachedValue(box) ?? 0))]);
    this.looks.clear();
  }

  /** @param {number | undefined} value */
  fillFor(value) {
    const { metric, earlierMetric } = this.subject;
    if (value === undefined || !metric || this.largest === 0) return undefined;
    const strength = Math.min(Math.abs(value) / this.largest, 1);
    if (!earlierMetric) return this.ramp(strength);
    const { better } = metric.figures;
    const isBetter = value < 0 === (better === 'lower');
    const shade = this.shades[better === 'neither' ? 'accent' : isBetter ? 'good' : 'bad'];
    return value === 0 ? undefined : mix(this.shades.card, shade, 0.15 + 0.65 * strength);
  }

  /** @param {Box} box @returns {Look} */
  of(box) {
    const look = this.looks.get(box) ?? this.describe(box);
    this.looks.set(box, look);
    return look;
  }

  /** @param {Box} box @returns {Look} */
  describe(box) {
    const { marks } = this.subject.graph;
    const value = this.cachedValue(box);
    const inside = box.all().flatMap(({ op }) => op ?? []);
    const marked = inside.filter((op) => marks.has(op));
    const fused = box.op?.sources?.length ?? 0;
    const notes = [
      box.op
        ? `${box.op.type}${fused > 1 ? `, fuses ${fused}` : ''}`
        : inside.length > 0 && format.plural(inside.length, 'op'),
      !box.op && marked.length > 0 && `${format.count(marked.length)} differ`,
      value !== undefined && this.textOf(value),
    ];
    const isAllOfOneMark = marked.length === inside.length && new Set(marked.map((op) => marks.get(op))).size === 1;
    const ownMark = box.op ? marks.get(box.op) : isAllOfOneMark ? marks.get(marked[0]) : undefined;
    return {
      note: notes.filter(Boolean).join(' · '),
      fill: this.fillFor(value),
      mark: ownMark ?? (marked.length ? 'changed' : undefined),
    };
  }
}
