import { ask } from 'viewer/api.js';
import { compiledMemory } from 'viewer/memory/compiled.js';
import { recordedMemory } from 'viewer/memory/recorded.js';

/** @type {Page} */
export const memory = {
  id: 'memory',
  title: 'Memory',
  suits: ({ has }) => has.memoryPlan || has.memoryEvents,
  async render(context) {
    const { profile, address } = context;
    if (profile.has.memoryEvents) return recordedMemory(await ask('memory', profile), address);
    return compiledMemory((await ask('report', profile)).compilation ?? {}, context);
  },
};
