import { ask } from 'viewer/api.js';
import { compiledMemory } from 'viewer/memory/compiled.js';
import { recordedMemory } from 'viewer/memory/recorded.js';

/** @type {Page} */
export const memory = {
  id: 'memory',
  title: 'Memory',
  suits: ({ has }) => has.tiles || has.buffers || has.memoryEvents,
  async render({ profile, parameters }) {
    if (profile.has.memoryEvents) return recordedMemory(await ask('memory', profile));
    return compiledMemory((await ask('report', profile)).compilation ?? {}, profile, parameters);
  },
};
