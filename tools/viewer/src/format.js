// Figures as people read them, in the units that the command prints.

const whole = new Intl.NumberFormat('en-US', { maximumFractionDigits: 0 });
const brief = new Intl.NumberFormat('en-US', { maximumSignificantDigits: 3 });

/** @param {number} value */
export const count = (value) => whole.format(value);
/** @param {number} value */
export const number = (value) => (Math.abs(value) >= 1000 ? whole : brief).format(value);
/** @param {number} fraction */
export const percent = (fraction) => `${(100 * fraction).toFixed(1)}%`;

/** @param {number} base @param {string[]} units @returns {(value: number) => string} */
function scaled(base, units) {
  return (value) => {
    let power = 0;
    while (power < units.length - 1 && Math.abs(value) >= base ** (power + 1)) power += 1;
    return value === 0 ? '0' : number(value / base ** power) + units[power];
  };
}

export const bytes = scaled(1024, [' B', ' KiB', ' MiB', ' GiB', ' TiB']);
export const flops = scaled(1000, [' FLOP', ' kFLOP', ' MFLOP', ' GFLOP', ' TFLOP', ' PFLOP']);
export const flopRate = scaled(1000, [' FLOP/s', ' kFLOP/s', ' MFLOP/s', ' GFLOP/s', ' TFLOP/s', ' PFLOP/s']);
export const compact = scaled(1000, ['', 'k', 'M', 'G', 'T']);
/** From nanoseconds. */
export const time = scaled(1000, [' ns', ' us', ' ms', ' s']);

/** A report with cycles but no clock has a timeline in cycles. @param {Profile} profile */
export const timeIn = (profile) =>
  profile.inCycles ? (/** @type {number} */ value) => `${count(value)} cycles` : time;

/** @param {TileRange | undefined} tiles */
export function tileRange(tiles) {
  if (!tiles) return '';
  return tiles.count === 1 ? count(tiles.first) : `${count(tiles.first)}–${count(tiles.first + tiles.count - 1)}`;
}

/** @param {Profile} profile @param {Profile[]} profiles */
export function profileName(profile, profiles) {
  const others = profiles.filter((other) => other !== profile);
  const namesakes = others.filter((other) => other.worker === profile.worker);
  const run = namesakes.some((other) => other.run !== profile.run) ? `${profile.run}: ` : '';
  const span = namesakes.some((other) => other.run === profile.run) ? `, span ${profile.span}` : '';
  return run + profile.worker + span;
}

/** @param {string} title @param {Profile} profile */
export const labelled = (title, profile) => (profile.figures === 'simulated' ? `${title} (simulated)` : title);

/** @template Item @param {Item[]} items @param {(item: Item) => number | undefined} value */
export const sum = (items, value) => items.reduce((total, item) => total + (value(item) ?? 0), 0);

/** Math.max, for lists too long to spread. @param {number[]} values */
export const largest = (values) => values.reduce((most, value) => Math.max(most, value), -Infinity);
