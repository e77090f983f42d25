// The address is the state. A page is drawn from it alone, so Back, a reload and a pasted link all show the same.

/** @typedef {Record<string, string | number | string[] | undefined>} Changes Undefined and '' remove a key. */

// Browsers refuse to rewrite the address many times a second.
const PAUSE_MILLISECONDS = 120;

/** @param {URLSearchParams} parameters @param {Changes} changes */
function apply(parameters, changes) {
  for (const [key, value] of Object.entries(changes)) {
    if (Array.isArray(value) || value === undefined || value === '') parameters.delete(key);
    else parameters.set(key, String(value));
    if (Array.isArray(value)) for (const each of value) parameters.append(key, each);
  }
  return parameters;
}

/** @param {string} page @param {Changes} parameters */
export const link = (page, parameters) => `#${page}?${apply(new URLSearchParams(), parameters)}`;

/** @param {string} page @param {Profile} profile @param {Changes} parameters */
export const linkTo = (page, profile, parameters = {}) => link(page, { report: profile.name, ...parameters });

/** @param {string} href */
export const go = (href) => void (location.hash = href);

/** The address of one showing of a page. Once that page has been left, it changes nothing. */
export class Address {
  constructor() {
    const [page, ...query] = location.hash.slice(1).split('?');
    this.page = page;
    this.parameters = new URLSearchParams(query.join('?'));
    this.written = location.hash;
    this.timer = 0;
  }

  /** @param {string} key */
  get(key) {
    return this.parameters.get(key) ?? '';
  }

  /** @param {string} key */
  number(key) {
    const number = Number(this.get(key));
    return this.get(key) !== '' && Number.isFinite(number) ? number : undefined;
  }

  /** A link to this page, with changes. @param {Changes} changes */
  with(changes) {
    return `#${this.page}?${apply(new URLSearchParams(this.parameters), changes)}`;
  }

  /** For a choice, which Back undoes. @param {Changes} changes */
  push(changes) {
    this.flush();
    this.write('pushState', changes);
  }

  /** For what is typed or filled in, which Back passes over. @param {Changes} changes */
  replace(changes) {
    this.write('replaceState', changes);
  }

  /** The same, for what changes with every frame. @param {Changes} changes */
  replaceSoon(changes) {
    apply(this.parameters, changes);
    this.timer ||= setTimeout(() => this.flush(), PAUSE_MILLISECONDS);
  }

  flush() {
    clearTimeout(this.timer);
    this.timer = 0;
    this.replace({});
  }

  leave() {
    this.written = 'left';
  }

  /** @param {'pushState' | 'replaceState'} method @param {Changes} changes */
  write(method, changes) {
    apply(this.parameters, changes);
    const href = this.with({});
    if (location.hash !== this.written || href === this.written) return;
    history[method](null, '', href);
    this.written = location.hash;
  }
}
