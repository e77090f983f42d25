// How full each memory is, and what was tried if one overflows.
import { card, hint, notice } from 'viewer/dom.js';
import * as format from 'viewer/format.js';
import { table } from 'viewer/table.js';

/** @typedef {{ name: string, peak: number, capacity?: number }} Space */

/** The fullest tile of each chip, then the other memories. @param {Compilation} compilation @returns {Space[]} */
function spacesOf({ tiles, target, memorySpaces = [] }) {
  const perChip = target?.tilesPerIPU || tiles?.withGaps.length || 1;
  const chips = Array.from({ length: (tiles?.withGaps.length ?? 0) / perChip }, (_, chip) => {
    const sizes = tiles?.withGaps.slice(chip * perChip, (chip + 1) * perChip) ?? [];
    const peak = format.largest(sizes);
    const name = `IPU ${chip}, tile ${format.count(chip * perChip + sizes.indexOf(peak))}`;
    return { name, peak, capacity: target?.bytesPerTile || undefined };
  });
  return [...chips, ...memorySpaces];
}

/** @param {Space} space */
const excessOf = ({ peak, capacity = Infinity }) => Math.max(peak - capacity, 0);
/** @param {number} value */
const inBytes = (value) => (value < 1024 ? format.bytes(value) : `${format.count(value)} B (${format.bytes(value)})`);

/** @param {Compilation} compilation @param {Profile} profile */
export function overflowNotice(compilation, profile) {
  if (compilation.fits !== false) return null;
  const [worst] = spacesOf(compilation).sort((a, b) => excessOf(b) - excessOf(a));
  const where =
    worst && excessOf(worst)
      ? `${worst.name} is ${inBytes(excessOf(worst))} over its ${format.bytes(worst.capacity ?? 0)}`
      : 'the report does not say where';
  return notice(`${format.labelled('The model does not fit', profile)}: ${where}.`, 'error');
}

/**
 * Nothing for a single chip, whose figures stand at the top.
 * @param {Compilation} compilation @param {Profile} profile
 */
export function spacesCard(compilation, profile) {
  const spaces = spacesOf(compilation);
  if (spaces.length < 2 && !compilation.memorySpaces) return null;
  const className = (/** @type {Space} */ space) => (excessOf(space) ? 'worse' : '');
  const { root } = table(spaces, [
    { title: compilation.memorySpaces ? 'Space' : 'Fullest tile', value: (space) => space.name, wide: true },
    { title: 'Peak', value: (space) => space.peak, format: format.bytes, bar: true },
    { title: 'Capacity', value: (space) => space.capacity, format: format.bytes },
    {
      title: 'Full',
      value: ({ peak, capacity }) => (capacity ? peak / capacity : undefined),
      format: format.percent,
      className,
    },
    {
      title: 'Room left',
      value: ({ peak, capacity = -1 }) => (capacity >= peak ? capacity - peak : undefined),
      format: format.bytes,
    },
    { title: 'Over by', value: (space) => excessOf(space) || undefined, format: inBytes, className },
  ]);
  const hasCapacities = spaces.some((space) => space.capacity !== undefined);
  return card(
    format.labelled('Memories', profile),
    [],
    root,
    !hasCapacities && hint('The report gives no capacities.'),
  );
}

/** @param {Compilation} compilation @param {Profile} profile */
export function remediesCard({ fits, remedies = [] }, profile) {
  if (fits !== false) return null;
  if (remedies.length === 0) {
    return card(
      'Remedies',
      [],
      hint('None was tried. On ipu-model, tilecheck compile tries them and keeps them in its report.'),
    );
  }
  const { root } = table(
    remedies.toSorted((a, b) => Number(Boolean(b.fits)) - Number(Boolean(a.fits))),
    [
      { title: 'Change', value: (remedy) => remedy.change, className: () => 'code whole' },
      {
        title: 'Result',
        value: (remedy) => (remedy.fits ? 'fits' : 'does not fit'),
        className: (remedy) => (remedy.fits ? 'better' : 'muted'),
      },
      { title: 'Figures', value: (remedy) => remedy.outcome, wide: true, isProse: true },
    ],
    { page: Math.max(remedies.filter((remedy) => remedy.fits).length, 3) },
  );
  return card(format.labelled('Remedies that were tried', profile), [], root);
}
