// Where a part of a metric is shown: an op, a kernel or an operator. Every page that lists parts links them so.
import { linkTo } from 'viewer/address.js';

/** @param {Profile} profile @param {{ name: string, kind: string, op: string }} part */
export function partLink(profile, { name, kind, op }) {
  if (op && profile.has.ops) return linkTo('ops', profile, { op });
  if (kind === 'kernel' && profile.has.kernels) return linkTo('kernels', profile, { kernel: name });
  if (!profile.has.trace || !profile.has.events || !kind) return undefined;
  const operator = kind === 'waiting' ? name.replace(/ \(waiting\)$/, '') : name;
  if (kind === 'operator' || kind === 'waiting') return linkTo('operators', profile, { operator });
  return linkTo('timeline', profile, { only: name });
}
