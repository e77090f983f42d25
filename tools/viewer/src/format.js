// Figures as people read them. Each reads as it does in the command, which framework/core/format.cpp writes.

const whole = new Intl.NumberFormat('en-US', { maximumFractionDigits: 0 });

/**
 * Without trailing zeros. An exact half goes to the even digit, as in C++.
 * @param {number} value @param {number} most
 */
function decimals(value, most) {
  const shifted = Math.abs(value) * 10 ** most;
  const isHalfAboveEven = Number.isInteger(value * 2 ** (most + 1)) && shifted % 2 === 0.5;
  const rounded = isHalfAboveEven ? (Math.sign(value) * Math.floor(shifted)) / 10 ** most : value;
  return String(Number(rounded.toFixed(most)));
}

/** @param {number} value */
export const count = (value) => whole.format(value + 0);
/** @param {number} value */
export const number = (value) =>
  Math.abs(value) >= 1000 || Number.isInteger(value) ? count(value) : String(Number(value.toPrecision(4)));
/** @param {number} fraction */
export const percent = (fraction) => `${decimals(100 * fraction, Math.abs(fraction) < 0.01 ? 2 : 1)}%`;
/** @param {number} amount @param {string} noun */
export const plural = (amount, noun) => `${count(amount)} ${noun}${amount === 1 ? '' : 's'}`;

/** @param {number} base @param {number} most Decimals. @param {string[]} units @returns {(value: number) => string} */
function scaled(base, most, units) {
  return (value) => {
    let [rest, power] = [value, 0];
    for (; power < units.length - 1 && Math.abs(rest) >= base; power += 1) rest /= base;
    return decimals(rest, most) + units[power];
  };
}

export const bytes = scaled(1024, 1, [' B', ' KiB', ' MiB', ' GiB', ' TiB']);
export const flops = scaled(1000, 2, [' FLOP', ' kFLOP', ' MFLOP', ' GFLOP', ' TFLOP']);
export const flopRate = scaled(1000, 2, [' FLOP/s', ' kFLOP/s', ' MFLOP/s', ' GFLOP/s', ' TFLOP/s', ' PFLOP/s']);
export const compact = scaled(1000, 2, ['', 'k', 'M', 'G', 'T']);
const positiveTime = scaled(1000, 2, [' ns', ' us', ' ms', ' s']);
/** @param {number} nanoseconds */
export const time = (nanoseconds) => (nanoseconds === 0 ? '0 s' : positiveTime(nanoseconds));

const everyDigit = new Intl.NumberFormat('en-US', { maximumFractionDigits: 6 });
/** To the nanosecond. @param {number} nanoseconds */
export function exactTime(nanoseconds) {
  const [size, unit] = nanoseconds >= 1e6 ? [1e6, 'ms'] : nanoseconds >= 1e3 ? [1e3, 'us'] : [1, 'ns'];
  return `${everyDigit.format(Math.round(nanoseconds) / size)} ${unit}`;
}

/** @param {number} value */
const cycles = (value) => `${count(value)} cycles`;
/** A report with cycles but no clock has a timeline in cycles. @param {Profile} profile */
export const exactTimeIn = (profile) => (profile.inCycles ? cycles : exactTime);

/** A value in base units. @param {OpFigures} metric @returns {(value: number) => string} */
export function inUnitOf({ unit, unitLabel }) {
  if (unit === 'seconds') return (value) => time(value * 1e9);
  if (unit === 'bytes') return bytes;
  if (unit === 'flops') return flops;
  if (unit === 'fraction') return percent;
  return (value) => (unitLabel ? `${number(value)} ${unitLabel}` : number(value));
}

/** @param {TileRange | undefined} tiles */
export function tileRange(tiles) {
  if (!tiles) return '';
  return tiles.count === 1 ? count(tiles.first) : `${count(tiles.first)}–${count(tiles.first + tiles.count - 1)}`;
}

/** @param {string} title @param {Profile} profile */
export const labelled = (title, profile) => (profile.figures === 'simulated' ? `${title} (simulated)` : title);

/** @template Item @param {Item[]} items @param {(item: Item) => number | undefined} value */
export const sum = (items, value) => items.reduce((total, item) => total + (value(item) ?? 0), 0);

/** Math.max, for lists too long to spread. @param {number[]} values */
export const largest = (values) => values.reduce((most, value) => Math.max(most, value), -Infinity);
