// Data comes from the server or, in a page that stands alone, from the page itself.

/** @param {string} base64 */
const bytesOf = (base64) => Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0));

/** The elements that hold saved answers, by question. */
const saved = new Map(
  [...document.querySelectorAll('script[data-question]')].map((script) => [
    new TextDecoder().decode(bytesOf(script.getAttribute('data-question') ?? '')),
    script,
  ]),
);

export const isStandalone = saved.size > 0;
export const hasSavedComparison = saved.has('compare');

/** @param {string} question */
function unpack(question) {
  const packed = saved.get(question)?.textContent;
  if (!packed) throw new Error('This file does not hold that. Open its reports with tilecheck serve.');
  return new Response(new Blob([bytesOf(packed)]).stream().pipeThrough(new DecompressionStream('gzip'))).json();
}

/** @param {string} route @param {Record<string, string>} parameters */
async function fetchAnswer(route, parameters) {
  try {
    return await (await fetch(`/app/api/viewer/${route}?${new URLSearchParams(parameters)}`)).json();
  } catch (cause) {
    throw new Error('The server has stopped. Run tilecheck serve again, then reload this page.', { cause });
  }
}

/**
 * @template {keyof Answers} Route
 * @param {Route} route @param {{ name: string }} [profile] @param {Record<string, string>} parameters
 * @returns {Promise<Answers[Route]>}
 */
export async function ask(route, profile, parameters = {}) {
  const { status, msg, data } = await (isStandalone
    ? unpack(profile ? `${route} ${profile.name}` : route)
    : fetchAnswer(route, { ...(profile && { report: profile.name }), ...parameters }));
  if (status !== 0) throw new Error(msg);
  return data;
}
