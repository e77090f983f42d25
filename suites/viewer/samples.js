// Made-up reports and traces, small enough to work their figures out by hand.

export const MARKUP = '<img src=x onerror=alert(1)></script>&lt';

const KIB = 1024;

/** Three ops on 8 tiles. Tile 5 alone holds `scratch`, of 40 KiB, at step 3, and so is the fullest with 50 KiB. */
export function tiledReport(slowdown = 1) {
  const all = { first: 0, count: 8 };
  const ops = [
    ['stem', 'Conv', 1000],
    [MARKUP, 'MatMul', 4000 * slowdown],
    ['tail', 'Relu', 200],
  ].map(([name, type, compute], position) => ({
    name,
    type,
    module: `net.${type.toLowerCase()}`,
    inputs: [`t${position}`],
    outputs: [`t${position + 1}`],
    dtype: 'float16',
    flops: 64 * compute,
    bytes: 16 * KIB,
    cycles: compute + 100,
    phases: { compute, exchange: 100 },
    tiles: all,
  }));
  const steps = ops.flatMap(({ name, phases }) => [
    { kind: 'exchange', name: `${name}/gather`, op: name, cycles: phases.exchange },
    { kind: 'compute', name, op: name, cycles: phases.compute },
  ]);
  const buffers = [
    { name: 'w', category: 'weights', op: 'stem', bytes: 64 * KIB, tiles: all, alwaysLive: true },
    { name: MARKUP, category: 'activations', op: 'stem', bytes: 16 * KIB, tiles: all, firstStep: 1, lastStep: 3 },
    {
      name: 'scratch',
      category: 'temporary',
      op: MARKUP,
      bytes: 40 * KIB,
      tiles: { first: 5, count: 1 },
      firstStep: 3,
      lastStep: 3,
    },
  ];
  const byTile = (usual, onTile5) => Array.from({ length: 8 }, (_, tile) => (tile === 5 ? onTile5 : usual));
  const peaks = byTile(10 * KIB, 50 * KIB);
  return {
    format: 'tilecheck-report',
    version: 1,
    device: { name: 'toy', figures: 'simulated' },
    model: { name: MARKUP },
    compilation: {
      target: {
        architecture: 'toy',
        tilesPerIPU: 8,
        bytesPerTile: 64 * KIB,
        clockHz: 1e9,
        peakFlopsPerCycle: { float16: 128 },
        exchangeBytesPerCycle: 32,
      },
      cycles: ops.reduce((total, op) => total + op.cycles, 0),
      ops,
      steps,
      buffers,
      tiles: { alwaysLive: byTile(8 * KIB, 8 * KIB), withoutGaps: peaks, withGaps: peaks, peakStep: byTile(1, 3) },
    },
  };
}

/** A report of another compiler, with these ops. */
export const reportOf = (ops, compilation = {}, rest = {}) => ({
  format: 'tilecheck-report',
  version: 1,
  device: { name: 'npu', figures: 'simulated' },
  compilation: { ops, ...compilation },
  ...rest,
});

/** Each op reads what the one before it wrote. */
export const chained = (ops) =>
  ops.map((op, position) => ({ inputs: [ops[position - 1]?.name ?? 'x'], outputs: [op.name], ...op }));

/** An embedding of 50 cycles, layers of four ops and 100 cycles, and a head of 50. */
export function layeredOps(layers) {
  const layer = (_, number) =>
    [
      ['attention.query', 'MatMul', 10],
      ['attention.softmax', 'Softmax', 20],
      ['mlp.up', 'MatMul', 30],
      ['mlp.down', 'MatMul', 40],
    ].map(([path, type, cycles]) => {
      const module = `model.encoder.layer.${number}.${path}`;
      return { name: `/${module.replaceAll('.', '/')}/${type}`, type, module, cycles };
    });
  return chained([
    { name: 'embed', type: 'Gather', module: 'model.embed', cycles: 50 },
    ...Array.from({ length: layers }, layer).flat(),
    { name: 'head', type: 'MatMul', module: 'model.head', cycles: 50 },
  ]);
}

/** Events as [category, name, start, duration, correlation, stream], in microseconds. Kernels are on a GPU. */
export const traceOf = (events, distributedInfo = undefined) => ({
  schemaVersion: 1,
  distributedInfo,
  traceEvents: events.map(([cat, name, ts, dur, correlation, stream = 7]) => {
    const [pid, tid] = cat === 'kernel' ? [0, stream] : [100, 1];
    return { ph: 'X', cat, name, pid, tid, ts, dur, args: { correlation } };
  }),
});

/** Three steps. In each, a rank computes for `compute` us from 20 us, then waits in a collective until 990 us. */
export function rankTrace(rank, worldSize, compute = 500) {
  const step = (number) =>
    [
      ['user_annotation', `ProfilerStep#${number}`, 0, 1000],
      ['cuda_runtime', 'cudaLaunchKernel', 5, 5, 2 * number],
      ['cuda_runtime', 'cudaLaunchKernel', 12, 5, 2 * number + 1],
      ['kernel', 'gemm', 20, compute, 2 * number],
      ['kernel', 'ncclDevKernel_AllReduce', 20 + compute, 970 - compute, 2 * number + 1],
    ].map(([cat, name, start, ...rest]) => [cat, name, 1000 * number + start, ...rest]);
  return traceOf([0, 1, 2].flatMap(step), { rank, world_size: worldSize });
}

/** Steps of 1 ms and 8 slices. In each, a product of `gemm` us from 100 us, and a collective of 200 us from 300 us. */
export function gpuTrace({ steps = 2, rank = 0, gemm = 300 } = {}) {
  const traceEvents = [];
  for (let step = 0; step < steps; step += 1) {
    const add = (cat, name, [pid, tid], ts, dur, args) =>
      traceEvents.push({ ph: dur ? 'X' : 'i', cat, name, pid, tid, ts: 1000 * step + ts, dur, args });
    const host = [100, 1];
    const shapes = {
      'Input Dims': [
        [64, 128],
        [128, 32],
      ],
      'Input type': ['float', 'float'],
      'Call stack': `${MARKUP};train.py(3)`,
    };
    add('user_annotation', `ProfilerStep#${step}`, host, 0, 1000);
    add('cpu_op', 'aten::mm', host, 10, 80, shapes);
    add('cuda_runtime', 'cudaLaunchKernel', host, 20, 10, { correlation: 2 * step });
    add('kernel', 'ampere_h16816gemm', [0, 7], 100, gemm, { correlation: 2 * step });
    add('cpu_op', MARKUP, host, 200, 50);
    add('cuda_runtime', 'cudaLaunchKernel', host, 210, 10, { correlation: 2 * step + 1 });
    add('kernel', `ncclDevKernel${MARKUP}`, [0, 9], 300, 200, { correlation: 2 * step + 1 });
    add('user_annotation', 'Optimizer.step#SGD.step', host, 600, 100);
    if (step > 1) continue;
    const memory = {
      'Device Type': 1,
      'Device Id': 0,
      Addr: 4096 * (step + 1),
      Bytes: 8192,
      'Total Allocated': 8192 * (step + 1),
    };
    add('cpu_instant_event', '[memory]', host, 230, undefined, memory);
  }
  return { schemaVersion: 1, distributedInfo: { rank }, traceEvents };
}
