// Data comes from the server or, in a page that stands alone, from the page itself.

export const isStandalone = document.getElementById('data-catalog') !== null;

/** @param {string} id */
function unpack(id) {
  const packed = Uint8Array.from(atob(document.getElementById(id)?.textContent ?? ''), (byte) => byte.charCodeAt(0));
  return new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream('gzip')));
}

/** @param {Profile} profile */
export function parametersOf(profile, prefix = '') {
  return { [`${prefix}run`]: profile.run, [`${prefix}worker`]: profile.worker, [`${prefix}span`]: profile.span };
}

/**
 * @template {keyof Answers} Route
 * @param {Route} route @param {Profile} [profile] @param {Record<string, string>} parameters
 * @returns {Promise<Answers[Route]>}
 */
export async function ask(route, profile, parameters = {}) {
  const query = new URLSearchParams({ ...(profile && parametersOf(profile)), ...parameters });
  const response = isStandalone
    ? unpack(profile ? `data-${route}-${profile.position}` : `data-${route}`)
    : await fetch(`/app/api/viewer/${route}?${query}`);
  const { status, msg, data } = await response.json();
  if (status !== 0) throw new Error(msg);
  if (data === null) throw new Error('This report is gone. Reload the page.');
  return data;
}

/** Seconds by op, in the latest run that has them. @param {Answers['report']} report */
export function opSeconds(report) {
  const run = report.execution?.runs.findLast((each) => each.ops?.length);
  return new Map(run?.ops?.map(({ op, seconds }) => [op, seconds]));
}
