// A table that sorts and searches. It shows a page of rows at a time, so any length stays quick.
import { go } from 'viewer/address.js';
import { anchor, box, button, card, element, fill, hint, searchBox, segments } from 'viewer/dom.js';
import { count, largest } from 'viewer/format.js';
import { abbreviations, holdsEveryWord } from 'viewer/names.js';

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => string | number | undefined} value
 * @property {(value: number, row: Row) => string} [format] Makes it a column of numbers.
 * @property {boolean} [bar] Draws each value against the largest.
 * @property {boolean} [sorted] Sorts by this column at first.
 * @property {boolean} [wide] Names the row, and has the link if the row leads anywhere.
 * @property {boolean} [isProse] Is never abbreviated.
 * @property {(row: Row) => string} [tooltip] Is searched too.
 * @property {(row: Row) => string} [className]
 */

/**
 * @template Row
 * @typedef {object} TableOptions
 * @property {(row: Row) => void} [select]
 * @property {Row} [selected] It is always among the rows shown.
 * @property {boolean} [reveal] The page opens with the selected row in view.
 * @property {(row: Row) => string | undefined} [href] Where a row leads, in place of selecting it.
 * @property {number} [page]
 */

// A text of at most this many letters stays on one line.
const SHORT_TEXT = 18;

/** Lets a line break after the marks that names are made with. @param {string} text */
const breakable = (text) => text.split(/(?<=[/._,]|::)/).flatMap((part) => [part, element('wbr')]);

/**
 * A column in which no row has a value is left out.
 * @template Row
 * @param {Row[]} rows @param {Column<Row>[]} allColumns @param {TableOptions<Row>} options
 */
export function table(rows, allColumns, { select, selected, reveal, href, page = 100 } = {}) {
  const columns = allColumns.filter((column) => rows.some((row) => (column.value(row) ?? '') !== ''));
  const maxima = columns.map((column) =>
    column.bar ? largest(rows.map((row) => Math.abs(Number(column.value(row) ?? 0)))) : 0,
  );
  const short = columns.map((column) =>
    abbreviations(column.format || column.isProse ? [] : rows.map((row) => String(column.value(row) ?? ''))),
  );
  const root = box(reveal ? 'table reveal' : 'table');
  let sortedBy = columns.find((column) => column.sorted);
  let descending = true;
  let [first, shown] = [0, page];
  let matching = rows;

  /** @param {Row} row @param {Column<Row>} column @param {number} index */
  function cell(row, column, index) {
    const value = column.value(row);
    const className = `${kindOf(column)} ${column.className?.(row) ?? ''}`;
    if (column.format) {
      const node = element('td', { className }, typeof value === 'number' ? column.format(value, row) : '–');
      if (maxima[index] > 0) node.style.setProperty('--share', String(Math.abs(Number(value ?? 0)) / maxima[index]));
      return node;
    }
    const text = String(value ?? '');
    const parts = breakable(short[index].get(text) ?? text);
    const target = column.wide && href?.(row);
    const content = target ? anchor('', target) : element('span');
    fill(content, ...parts);
    return element(
      'td',
      { className: text.length > SHORT_TEXT ? className : `${className} whole`, title: column.tooltip?.(row) ?? text },
      content,
    );
  }

  /** @param {Row} row */
  function line(row) {
    const node = element(
      'tr',
      { ariaSelected: String(row === selected) },
      ...columns.map((column, i) => cell(row, column, i)),
    );
    const target = href?.(row);
    if (target) {
      node.className = 'leads';
      node.onclick = (event) => event.target instanceof HTMLAnchorElement || go(target);
    } else if (select) {
      node.className = 'leads';
      node.tabIndex = 0;
      node.onclick = () => {
        root.querySelector('[aria-selected=true]')?.setAttribute('aria-selected', 'false');
        node.ariaSelected = 'true';
        select((selected = row));
      };
      node.onkeydown = (event) => void (event.key === 'Enter' && node.click());
    }
    return node;
  }

  /** @param {Column<Row>} column */
  function heading(column) {
    const onclick = () => {
      descending = column === sortedBy ? !descending : Boolean(column.format);
      sortedBy = column;
      result.onSort(`${descending ? '-' : '+'}${column.title}`);
      first = 0;
      draw();
    };
    const order = descending ? 'descending' : 'ascending';
    return element(
      'th',
      { className: kindOf(column), ariaSort: column === sortedBy ? order : null },
      element('button', { onclick }, ...breakable(column.title)),
    );
  }

  const inOrder = () => (sortedBy ? sortRows(matching, sortedBy, descending) : matching);

  function draw() {
    if (matching.length === 0) return fill(root, hint(rows.length ? 'Nothing matches.' : 'There are none.'));
    const ordered = inOrder();
    const visible = ordered.slice(first, first + shown);
    const showAbove = () => {
      [first, shown] = [0, first + shown];
      draw();
    };
    const showMore = () => {
      shown *= 4;
      draw();
    };
    const head = element('thead', {}, element('tr', {}, ...columns.map(heading)));
    fill(
      root,
      first > 0 && box('more', button(`Show the ${count(first)} above`, showAbove)),
      box('scroller', element('table', {}, head, element('tbody', {}, ...visible.map(line)))),
      first + shown < ordered.length &&
        box('more', button(`Show more (${count(visible.length)} of ${count(ordered.length)})`, showMore)),
    );
  }

  /** @param {string} text */
  function keepMatches(text) {
    const matches = holdsEveryWord(text);
    const texts = columns.filter((column) => !column.format);
    const textOf = (/** @type {Row} */ row) =>
      texts.map((column) => `${column.value(row) ?? ''} ${column.tooltip?.(row) ?? ''}`).join(' ');
    matching = text ? rows.filter((row) => matches(textOf(row))) : rows;
    first = 0;
  }

  const result = {
    root,
    /** Hears each order that is chosen: a heading's title, after + or -. @type {(order: string) => void} */
    onSort: () => {},
    /** Keeps the rows whose text holds every word. @param {string} text */
    search(text) {
      keepMatches(text);
      draw();
    },
    /** @param {string} text @param {string} order */
    restore(text, order) {
      const column = columns.find(({ title }) => title === order.slice(1));
      if (column) [sortedBy, descending] = [column, order.startsWith('-')];
      keepMatches(text);
      const position = selected ? inOrder().indexOf(selected) : -1;
      if (position >= shown) first = position - Math.floor(page / 4);
      draw();
    },
  };
  result.restore('', '');
  return result;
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
  const keyed = rows.map((row) => ({ row, key: column.value(row) }));
  keyed.sort(({ key: a }, { key: b }) => {
    if (a === undefined || b === undefined) return Number(a === undefined) - Number(b === undefined);
    return (descending ? -1 : 1) * (typeof a === 'number' ? a - Number(b) : compare(a, String(b)));
  });
  return keyed.map(({ row }) => row);
}

/** @typedef {[label: string, make: () => ReturnType<typeof table>]} TableView */

/**
 * A card with a search box and a choice of tables. The address holds the choice, the search and the order.
 * @param {string} title @param {TableView[]} views @param {Address} address
 * @param {import('viewer/dom.js').Child[]} controls
 */
export function tableCard(title, views, address, controls = []) {
  const body = box('');
  /** @type {ReturnType<typeof table>} */
  let current;
  const choice = segments(
    views.map(([label]) => label),
    address,
    'view',
    (index) => {
      current = views[index][1]();
      current.onSort = (sort) => address.replace({ sort });
      if (address.get('search') || address.get('sort')) current.restore(address.get('search'), address.get('sort'));
      fill(body, current.root);
    },
  );
  const search = searchBox(address.get('search'), (text) => {
    address.replace({ search: text });
    current.search(text);
  });
  return card(title, [...controls, choice, search], body);
}
