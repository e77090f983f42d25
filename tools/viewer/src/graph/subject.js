// What the address asks the graph to show: a report's ops, their overlay on another's, or the work of one pass.
import { ask } from 'viewer/api.js';
import { graphOf, overlay } from 'viewer/graph/model.js';
import { loadOps } from 'viewer/ops/metrics.js';

/** @typedef {import('viewer/ops/metrics.js').OpMetric} OpMetric */
/**
 * @typedef {object} Subject
 * @property {import('viewer/graph/model.js').OpGraph} graph
 * @property {Compilation} compilation
 * @property {OpMetric[]} metrics Those by which it can be coloured.
 * @property {OpMetric} [metric]
 * @property {OpMetric} [earlierMetric] In an overlay, the same metric of the other report.
 * @property {boolean} isOverlay
 * @property {Pass[]} passes Those that changed anything.
 * @property {Pass} [pass]
 */

/** @param {OpMetric[]} metrics @param {Address} address */
const chosenMetric = (metrics, address) => metrics.find(({ name }) => name === address.get('colour')) ?? metrics[0];

/** @param {PageContext} context @returns {Promise<Subject>} */
export async function loadSubject({ profile, profiles, address }) {
  const [{ compilation, ops, metrics }, stages] = await Promise.all([loadOps(profile), ask('passes', profile)]);
  const passes = stages.compilation?.passes ?? [];
  const plain = {
    graph: graphOf(ops),
    compilation,
    metrics,
    metric: chosenMetric(metrics, address),
    isOverlay: false,
    passes,
  };

  const pass = passes.find(({ name }) => name === address.get('pass'));
  if (pass?.ops) {
    const previous = passes.slice(0, passes.indexOf(pass)).findLast((each) => each.ops)?.ops;
    const graph = previous ? overlay(graphOf(previous), graphOf(pass.ops), [], () => false) : graphOf(pass.ops);
    // The report has the types of the final tensors only.
    const tensors = compilation.tensors?.filter(({ role }) => role === 'input' || role === 'output');
    return { graph, compilation: { tensors }, metrics: [], isOverlay: Boolean(previous), passes, pass };
  }
  if (pass || !address.get('against')) return { ...plain, pass };

  const other = profiles.find(({ name }) => name === address.get('against'));
  if (!other) throw new Error(`The report “${address.get('against')}” was not found, so it cannot be overlaid.`);
  const [earlier, { unlikeOps }] = await Promise.all([
    loadOps(other),
    ask('compare', undefined, { before: other.name, after: profile.name }),
  ]);
  const earlierOf = (/** @type {OpMetric | undefined} */ metric) =>
    earlier.metrics.find(({ figures }) => figures.name === metric?.name && figures.unit === metric.figures.unit);
  const shared = metrics.filter(earlierOf);
  const metric = chosenMetric(shared, address);
  const earlierMetric = earlierOf(metric);
  const graph = overlay(
    graphOf(earlier.ops),
    plain.graph,
    unlikeOps,
    (before, after) => earlierMetric?.of([before]) !== metric?.of([after]),
  );
  return { ...plain, graph, metrics: shared, metric, earlierMetric, isOverlay: true };
}
