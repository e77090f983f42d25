import * as format from 'viewer/format.js';

/**
 * The FLOPs of a row of calls, and their rate. An estimate is marked with ≈.
 * @template {Work} Row @param {(row: Row) => number} time @returns {import('viewer/table.js').Column<Row>[]}
 */
export function workColumns(time) {
  const mark = (/** @type {Row} */ row) => (row.isMatrix || !row.flops ? '' : '≈ ');
  return [
    { title: 'Work', value: (row) => row.flops, format: (value, row) => mark(row) + format.flops(value) },
    { title: 'Data', value: (row) => row.bytes, format: format.bytes },
    {
      title: 'Rate',
      value: (row) => (row.flops && time(row) ? (row.flops / time(row)) * 1e9 : undefined),
      format: (value, row) => mark(row) + format.flopRate(value),
    },
  ];
}
