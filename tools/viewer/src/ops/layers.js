// A model's layers are the numbered modules, as in encoder.layer.3, wherever they are in the path.

/** The paths of a module and of those around it that end in a number, outermost first. @param {string} module */
function numberedPaths(module) {
  const parts = module.split('.');
  return parts.flatMap((part, index) => (/^\d+$/.test(part) ? [parts.slice(0, index + 1).join('.')] : []));
}

/**
 * Gives a function from an op to its layer, or to its own module if it is in none. A numbered module that holds most
 * of the model is only a wrapper round the layers.
 * @param {Op[]} ops
 */
export function layersOf(ops) {
  /** @type {Map<string, number>} */
  const sizes = new Map();
  for (const path of ops.flatMap((op) => numberedPaths(op.module ?? ''))) sizes.set(path, (sizes.get(path) ?? 0) + 1);
  return (/** @type {Op} */ { module = '' }) =>
    numberedPaths(module).find((path) => (sizes.get(path) ?? 0) <= 0.75 * ops.length) ?? module;
}
