// The metrics that a report has for its ops. Each can be a column, a colour and a comparison.
import { ask } from 'viewer/api.js';
import * as format from 'viewer/format.js';
import { totalsOver } from 'viewer/ops/nesting.js';

/** @type {Record<string, string | undefined>} */
const TITLES = {
  'cycles.total': 'Cycles',
  'time.total': 'Time',
  'kernels.time': 'Time',
  'flops.total': 'Work',
  'bytes.total': 'Data',
};

export class OpMetric {
  /** @param {OpFigures} figures @param {Op[]} ops @param {ReturnType<typeof totalsOver>} totals */
  constructor(figures, ops, totals) {
    this.figures = figures;
    this.name = figures.name;
    this.title = (!figures.isDeclared && TITLES[figures.name]) || figures.name;
    this.isLeading = figures.isDeclared || this.title !== this.name;
    this.format = format.inUnitOf(figures);
    this.totals = totals;
    this.values = new Map(ops.map((op, index) => [op, figures.values[index] ?? undefined]));
  }

  /** Of some ops together. It is unknown if any part is. @param {Op[]} ops */
  of(ops) {
    const { combine, includesNested } = this.figures;
    if (ops.length === 1) return this.values.get(ops[0]);
    if (combine === 'sum' && includesNested) return this.totals(ops, (op) => this.values.get(op));
    const known = ops.flatMap((op) => this.values.get(op) ?? []);
    if (known.length === 0) return undefined;
    if (combine === 'sum') return format.sum(known, Number);
    return combine === 'max' ? format.largest(known) : -format.largest(known.map((value) => -value));
  }

  /** Of the report's total, which is what `tilecheck metrics` prints. @param {number | undefined} value */
  share(value) {
    const { total, combine, unit } = this.figures;
    return value !== undefined && total && combine === 'sum' && unit !== 'fraction' ? value / total : undefined;
  }
}

/** @param {{ name: string }} profile */
export async function loadOps(profile) {
  const [{ compilation = {} }, figures] = await Promise.all([ask('report', profile), ask('figures', profile)]);
  const ops = compilation.ops ?? [];
  const totals = totalsOver(ops);
  return { compilation, ops, metrics: figures.map((each) => new OpMetric(each, ops, totals)) };
}

/** @typedef {Awaited<ReturnType<typeof loadOps>>} LoadedOps */
