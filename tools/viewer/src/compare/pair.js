// Which two reports Compare starts with, and which of them came first.

const EARLIER = ['before', 'old', 'base', 'baseline', 'main', 'master', 'reference', 'ref', 'previous', 'prev'];
const LATER = ['after', 'new', 'branch', 'pr', 'candidate', 'exp', 'experiment', 'next'];

/**
 * The reports with which one can be compared: all but the other ranks of its job.
 * @param {Profile} profile @param {Profile[]} profiles
 */
export const counterparts = (profile, profiles) =>
  profiles.filter((other) => other !== profile && (profile.job === undefined || other.job !== profile.job));

/**
 * Negative if the words that only this name has say that it is the earlier.
 * @param {string} name @param {string} other
 */
function ageByWords(name, other) {
  const wordsOf = (/** @type {string} */ text) => text.toLowerCase().split(/[^a-z]+/);
  const own = wordsOf(name).filter((word) => !wordsOf(other).includes(word));
  return Number(own.some((word) => LATER.includes(word))) - Number(own.some((word) => EARLIER.includes(word)));
}

/** The report with the one most like it, the earlier first. @param {Profile} profile @param {Profile[]} profiles */
export function usualPair(profile, profiles) {
  /** @param {Profile} other */
  const likeness = (other) =>
    8 * Number(other.has.trace === profile.has.trace) +
    4 * Number(other.rank === profile.rank) +
    2 * Number(other.model === profile.model) +
    Number(other.device === profile.device);
  const distance = (/** @type {Profile} */ other) => Math.abs(profiles.indexOf(other) - profiles.indexOf(profile));
  const [other = profile] = counterparts(profile, profiles).sort(
    (a, b) => likeness(b) - likeness(a) || distance(a) - distance(b),
  );
  const byWords = ageByWords(profile.name, other.name) - ageByWords(other.name, profile.name);
  return (byWords || profiles.indexOf(profile) - profiles.indexOf(other)) < 0 ? [profile, other] : [other, profile];
}
