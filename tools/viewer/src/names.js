// Makes names short, and keeps the parts that tell them apart.

const LONGEST = 110;
const KEPT_START = 45;
const KEPT_AROUND = 30;

/** @param {string} first @param {string} second */
function commonLength(first, second) {
  let length = 0;
  while (length < first.length && first[length] === second[length]) length += 1;
  return length;
}

/** The long ones of these names, each with a short form. @param {string[]} names */
export function abbreviations(names) {
  const long = [...new Set(names.filter((name) => name.length > LONGEST))].sort();
  return new Map(
    long.map((name, index) => {
      const differs = Math.max(commonLength(name, long[index - 1] ?? ''), commonLength(name, long[index + 1] ?? ''));
      const isEarly = differs < KEPT_START;
      const [from, to] = isEarly
        ? [name.length - 2 * KEPT_AROUND, name.length]
        : [differs - KEPT_AROUND, differs + KEPT_AROUND];
      const gap = from > KEPT_START ? '…' : '';
      const rest = name.slice(Math.max(from, KEPT_START), to);
      return [name, `${name.slice(0, KEPT_START)}${gap}${rest}${to < name.length ? '…' : ''}`];
    }),
  );
}

/** The shortest end of each report's path that no other has. @param {Profile[]} profiles */
export function reportLabels(profiles) {
  const paths = profiles.map(({ name }) => name.split('/'));
  /** @type {Map<string, number>} */
  const holders = new Map();
  const endsOf = (/** @type {string[]} */ path) => path.map((_, index) => path.slice(-index - 1).join('/'));
  for (const end of paths.flatMap(endsOf)) holders.set(end, (holders.get(end) ?? 0) + 1);
  return paths.map((path) => endsOf(path).find((end) => holders.get(end) === 1) ?? path.join('/'));
}

/** The test that a search makes: every word is in the text. @param {string} search */
export function holdsEveryWord(search) {
  const words = search.toLowerCase().split(' ');
  return (/** @type {string} */ text) => {
    const lower = text.toLowerCase();
    return words.every((word) => lower.includes(word));
  };
}
