// All that a report says of one op.
import { linkTo } from 'viewer/address.js';
import { anchor, facts } from 'viewer/dom.js';
import * as format from 'viewer/format.js';

/** @typedef {import('viewer/ops/metrics.js').OpMetric} OpMetric */

/** A line for each metric that the ops have. @param {Op[]} ops @param {OpMetric[]} metrics */
export function figureLines(ops, metrics) {
  return metrics
    .flatMap((metric) => {
      const value = metric.of(ops);
      if (value === undefined || (value === 0 && !metric.isLeading)) return [];
      const share = metric.share(value);
      return [`${metric.name}: ${metric.format(value)}${share === undefined ? '' : ` (${format.percent(share)})`}`];
    })
    .join('\n');
}

/** @param {Op} op @param {Compilation} compilation @param {OpMetric[]} metrics @param {Profile} profile */
export function opFacts(op, compilation, metrics, profile) {
  const tensors = new Map(compilation.tensors?.map((tensor) => [tensor.name, tensor]));
  /** @param {string[]} names */
  const describe = (names = []) =>
    names
      .filter(Boolean)
      .map((name) => {
        const tensor = tensors.get(name);
        return tensor ? `${name}  ${tensor.dtype ?? ''}[${tensor.shape?.join(', ') ?? ''}]` : name;
      })
      .join('\n');
  const parameters = Object.entries(op.parameters ?? {}).map(([key, value]) => `${key}=${value}`);
  return facts([
    ['Type', `${op.type} ${op.dtype ?? ''}`],
    ['Nested in', op.branch ? `${op.parent} (${op.branch})` : op.parent],
    ['Module', op.module],
    ['Source', op.location],
    ['Stands for', op.sources?.join(', ')],
    ['Kernel', op.kernel],
    ['Runs on', op.device],
    ['Fell back', op.fallback],
    [format.labelled(op.atMost ? 'At most' : 'Figures', profile), figureLines([op], metrics)],
    ['Inputs', describe(op.inputs)],
    ['Outputs', describe(op.outputs)],
    ['Parameters', parameters.join('  ')],
    ['Tiles', format.tileRange(op.tiles)],
    ['Not counted', op.uncounted],
  ]);
}

/**
 * To the op on the other pages.
 * @param {Op} op @param {Compilation} compilation @param {Profile} profile @param {string} from
 */
export function opLinks(op, compilation, profile, from) {
  const step = compilation.steps?.findLastIndex((each) => each.op === op.name && each.kind === 'compute') ?? -1;
  return [
    from !== 'ops' && anchor('In the table', linkTo('ops', profile, { op: op.name })),
    from !== 'graph' && profile.has.graph && anchor('In the graph', linkTo('graph', profile, { op: op.name })),
    step >= 0 && Boolean(compilation.buffers) && anchor('What is live here', linkTo('memory', profile, { step })),
  ];
}
