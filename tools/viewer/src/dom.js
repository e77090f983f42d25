// Builds elements. Text only ever becomes text nodes, so a name that holds markup stays a name.

/** @typedef {Node | string | null | undefined | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, unknown>} properties
 * @param {Child[]} children
 */
export function element(tag, properties = {}, ...children) {
  const node = document.createElement(tag);
  Object.assign(node, properties);
  fill(node, ...children);
  return node;
}

/** @param {Element} parent @param {Child[]} children */
export function fill(parent, ...children) {
  parent.replaceChildren(...children.flatMap((child) => (child ? [child] : [])));
}

/** @param {string} className @param {Child[]} children */
export const box = (className, ...children) => element('div', { className }, ...children);

/** @param {string} text */
export const hint = (text) => element('p', { className: 'hint' }, text);

/** @param {string} text @param {'warning' | 'error' | 'good'} level */
export const notice = (text, level = 'warning') => element('p', { className: `notice ${level}`, role: 'status' }, text);

/** @param {string} title @param {Child[]} controls @param {Child[]} body */
export function card(title, controls, ...body) {
  const heading = element('h2', { title }, title);
  return element('section', { className: 'card' }, element('header', {}, heading, ...controls), ...body);
}

/** @param {[label: string, value: string, note?: string][]} items */
export function figures(items) {
  return box(
    'figures',
    ...items.map(([label, value, note]) =>
      box('figure', box('label', label), box(value.length > 11 ? 'value long' : 'value', value), box('note', note)),
    ),
  );
}

/** Terms and their values, without those that have none. @param {[string, Child][]} items */
export function facts(items) {
  const rows = items.filter(([, value]) => value);
  return element('dl', {}, ...rows.flatMap(([term, value]) => [element('dt', {}, term), element('dd', {}, value)]));
}

/** @param {string} text @param {string} href */
export const anchor = (text, href) => element('a', { href }, text);

/** @param {string} text @param {() => unknown} onclick @param {string} [ariaLabel] */
export const button = (text, onclick, ariaLabel) => element('button', { onclick, ariaLabel }, text);

/** @param {string} text @param {Child} control */
export const withLabel = (text, control) => element('label', {}, text, control);

/**
 * Buttons of which one is pressed. The address holds its label under `key`. `choose` is called at once too.
 * @param {string[]} labels @param {Address} address @param {string} key @param {(index: number) => void} choose
 */
export function segments(labels, address, key, choose) {
  const buttons = labels.map((label, index) =>
    button(label, () => {
      address.push({ [key]: index ? label : undefined });
      press(index);
    }),
  );
  /** @param {number} chosen */
  function press(chosen) {
    buttons.forEach((each, index) => (each.ariaPressed = String(index === chosen)));
    choose(chosen);
  }
  press(Math.max(labels.indexOf(address.get(key)), 0));
  return labels.length > 1 ? box('segments', ...buttons) : null;
}

/** The details of what is selected. Its button and the Escape key close it. @param {() => void} deselect */
export function detailsPanel(deselect) {
  const root = box('panel');
  const close = () => {
    fill(root);
    root.parentElement?.querySelector('.reveal [aria-selected=true]')?.setAttribute('aria-selected', 'false');
    deselect();
  };
  return {
    root,
    /** @param {string} title @param {Child[]} controls @param {Child[]} body */
    show(title, controls, ...body) {
      const closer = element('button', { className: 'close', onclick: close, ariaLabel: 'Close' }, '×');
      fill(root, card(title, [...controls, closer], ...body));
    },
    hide: () => fill(root),
  };
}

/**
 * Says so if the address selects what the report lacks.
 * @param {string} noun @param {string} name @param {unknown} found
 */
export const ifMissing = (noun, name, found) =>
  name && !found ? notice(`This link names the ${noun} “${name}”, which is not here.`) : null;

/** @param {string} label @param {string[]} options @param {number} chosen @param {(index: number) => void} choose */
export function menu(label, options, chosen, choose) {
  const select = element('select', { ariaLabel: label }, ...options.map((option) => element('option', {}, option)));
  select.selectedIndex = chosen;
  select.onchange = () => choose(select.selectedIndex);
  return select;
}

/** @param {string} value @param {(text: string) => void} change */
export function searchBox(value, change) {
  const input = element('input', { type: 'search', placeholder: 'Search', ariaLabel: 'Search', value });
  input.oninput = () => change(input.value);
  return input;
}
