// The pages, in the order of their tabs. A new page is a file in this folder and a line here.
import { compare, savedComparison } from 'viewer/pages/compare.js';
import { graph } from 'viewer/pages/graph.js';
import { historyPage } from 'viewer/pages/history.js';
import { kernels } from 'viewer/pages/kernels.js';
import { memory } from 'viewer/pages/memory.js';
import { operators } from 'viewer/pages/operators.js';
import { ops } from 'viewer/pages/ops.js';
import { overview } from 'viewer/pages/overview.js';
import { ranks } from 'viewer/pages/ranks.js';
import { roofline } from 'viewer/pages/roofline.js';
import { timeline } from 'viewer/pages/timeline.js';

/** @type {Page[]} */
export const pages = [overview, ops, graph, operators, kernels, roofline, memory, timeline, ranks, compare];

/** Those that are of no one report. @type {PageApart[]} */
export const pagesApart = [savedComparison, historyPage];
