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

/** @param {string} text @param {'warning' | 'error'} level */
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
    ...items.map(([label, value, note]) => box('figure', box('label', label), box('value', value), box('note', note))),
  );
}

/** Terms and their values, without those that have none. @param {[string, Child][]} items */
export function facts(items) {
  const rows = items.filter(([, value]) => value);
  return element('dl', {}, ...rows.flatMap(([term, value]) => [element('dt', {}, term), element('dd', {}, value)]));
}

/**
 * Buttons of which one is pressed. `choose` is called for the first at once.
 * @param {string[]} labels @param {(index: number) => void} choose
 */
export function segments(labels, choose) {
  const buttons = labels.map((label, index) => element('button', { onclick: () => press(index) }, label));
  /** @param {number} chosen */
  function press(chosen) {
    buttons.forEach((button, index) => (button.ariaPressed = String(index === chosen)));
    choose(chosen);
  }
  press(0);
  return labels.length > 1 ? box('segments', ...buttons) : null;
}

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

/** @param {string} page @param {Profile} profile @param {Record<string, string>} parameters */
export function address(page, profile, parameters = {}) {
  return `#${page}?${new URLSearchParams({ profile: String(profile.position), ...parameters })}`;
}
