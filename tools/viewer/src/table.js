// A table that sorts and searches. It shows a page of rows at a time, so any length stays quick.
import { box, element, fill, hint, searchBox, segments, card } from 'viewer/dom.js';
import { count, largest } from 'viewer/format.js';

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => string | number | undefined} value
 * @property {(value: number, row: Row) => string} [format] Makes it a column of numbers.
 * @property {boolean} [bar] Draws each value against the largest.
 * @property {boolean} [sorted] Sorts by this column at first.
 * @property {boolean} [wide] Takes the room that is left.
 * @property {(row: Row) => string} [tooltip]
 * @property {(row: Row) => string} [className]
 */

/**
 * @template Row
 * @typedef {{ select?: (row: Row) => void, selected?: Row, page?: number }} TableOptions
 */

/**
 * A column in which no row has a value is left out.
 * @template Row
 * @param {Row[]} rows @param {Column<Row>[]} allColumns @param {TableOptions<Row>} options
 */
export function table(rows, allColumns, { select, selected, page = 100 } = {}) {
  const columns = allColumns.filter((column) => rows.some((row) => (column.value(row) ?? '') !== ''));
  const maxima = columns.map((column) =>
    column.bar ? largest(rows.map((row) => Math.abs(Number(column.value(row) ?? 0)))) : 0,
  );
  const root = box('table');
  let sortedBy = columns.find((column) => column.sorted);
  let descending = true;
  let shown = page;
  let matching = rows;

  /** @param {Row} row @param {Column<Row>} column @param {number} index */
  function cell(row, column, index) {
    const value = column.value(row);
    const className = `${kindOf(column)} ${column.className?.(row) ?? ''}`;
    if (!column.format)
      return element('td', { className, title: column.tooltip?.(row) ?? String(value ?? '') }, String(value ?? ''));
    const node = element('td', { className }, typeof value === 'number' ? column.format(value, row) : '–');
    if (maxima[index] > 0) node.style.setProperty('--share', String(Math.abs(Number(value ?? 0)) / maxima[index]));
    return node;
  }

  /** @param {Row} row */
  function line(row) {
    const node = element(
      'tr',
      { ariaSelected: String(row === selected) },
      ...columns.map((column, i) => cell(row, column, i)),
    );
    if (!select) return node;
    node.tabIndex = 0;
    node.onclick = () => {
      root.querySelector('[aria-selected=true]')?.setAttribute('aria-selected', 'false');
      node.ariaSelected = 'true';
      select((selected = row));
    };
    node.onkeydown = (event) => void (event.key === 'Enter' && node.click());
    return node;
  }

  /** @param {Column<Row>} column */
  function heading(column) {
    const onclick = () => {
      descending = column === sortedBy ? !descending : Boolean(column.format);
      sortedBy = column;
      draw();
    };
    const order = descending ? 'descending' : 'ascending';
    return element(
      'th',
      { className: kindOf(column), ariaSort: column === sortedBy ? order : null },
      element('button', { onclick }, column.title),
    );
  }

  function draw() {
    if (matching.length === 0) return fill(root, hint(rows.length ? 'Nothing matches.' : 'There are none.'));
    const ordered = sortedBy ? sortRows(matching, sortedBy, descending) : matching;
    const onclick = () => {
      shown *= 4;
      draw();
    };
    const head = element('thead', {}, element('tr', {}, ...columns.map(heading)));
    fill(
      root,
      box('scroller', element('table', {}, head, element('tbody', {}, ...ordered.slice(0, shown).map(line)))),
      ordered.length > shown &&
        element('button', { className: 'more', onclick }, `Show more (${count(shown)} of ${count(ordered.length)})`),
    );
  }

  /** Keeps the rows whose text holds every word. @param {string} text */
  function search(text) {
    const words = text.toLowerCase().split(/\s+/);
    const texts = columns.filter((column) => !column.format);
    matching = rows.filter((row) => {
      const content = texts
        .map((column) => `${column.value(row) ?? ''} ${column.tooltip?.(row) ?? ''}`)
        .join(' ')
        .toLowerCase();
      return words.every((word) => content.includes(word));
    });
    draw();
  }

  draw();
  return { root, search };
}

/** @template Row @param {Column<Row>} column */
function kindOf(column) {
  if (column.format) return column.bar ? 'number bar' : 'number';
  return column.wide ? 'text wide' : 'text';
}

/**
 * Rows without a value come last.
 * @template Row @param {Row[]} rows @param {Column<Row>} column @param {boolean} descending
 */
function sortRows(rows, column, descending) {
  const { compare } = new Intl.Collator('en', { numeric: true });
  return rows.toSorted((first, second) => {
    const [a, b] = [column.value(first), column.value(second)];
    if (a === undefined || b === undefined) return Number(a === undefined) - Number(b === undefined);
    return (descending ? -1 : 1) * (typeof a === 'number' ? a - Number(b) : compare(a, String(b)));
  });
}

/**
 * A card with a search box and a choice of tables.
 * @param {string} title @param {[label: string, make: () => ReturnType<typeof table>][]} views
 */
export function tableCard(title, views, text = '') {
  const body = box('');
  /** @type {ReturnType<typeof table>} */
  let current;
  const choice = segments(
    views.map(([label]) => label),
    (index) => {
      current = views[index][1]();
      if (text) current.search(text);
      fill(body, current.root);
    },
  );
  return card(title, [choice, searchBox(text, (typed) => current.search((text = typed)))], body);
}
