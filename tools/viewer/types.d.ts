// What the server's private routes answer. Times are nanoseconds unless a name says otherwise.

declare const Chart: typeof import('chart.js').Chart;

declare const dagre: typeof import('dagre');

type Address = import('viewer/address.js').Address;

type DataHeld =
  | 'trace'
  | 'events'
  | 'ops'
  | 'graph'
  | 'operators'
  | 'ranges'
  | 'kernels'
  | 'roofline'
  | 'memoryEvents'
  | 'memoryPlan';

interface Profile {
  name: string;
  device: string;
  figures: 'simulated' | 'measured' | 'counted';
  hardware: string;
  model: string;
  inCycles: boolean;
  /** The name of the first rank of its job. */
  job?: string;
  rank?: number;
  has: Record<DataHeld, boolean>;
}

interface Catalog {
  profiles: Profile[];
  errors: string[];
  histories: string[];
}

interface PageContext {
  profile: Profile;
  profiles: Profile[];
  address: Address;
}

interface Page {
  id: string;
  title: string;
  suits(profile: Profile, profiles: Profile[]): boolean;
  /** Whether this address opens it even for a report that it does not suit. */
  opensByLink?(address: Address): boolean;
  render(context: PageContext): Promise<(Node | null)[]>;
}

interface PageApart {
  id: string;
  title: string;
  suits(catalog: Catalog): boolean;
  render(catalog: Catalog, address: Address): Promise<(Node | null)[]>;
}

interface MetricPart {
  name: string;
  kind: string;
  op: string;
  note: string;
  value: number;
  text: string;
}

interface OpFigures {
  name: string;
  unit: 'count' | 'bytes' | 'cycles' | 'seconds' | 'flops' | 'fraction' | 'other';
  unitLabel: string;
  combine: 'sum' | 'max' | 'min';
  better: 'lower' | 'higher' | 'neither';
  isDeclared: boolean;
  includesNested: boolean;
  total?: number;
  /** In the order of the ops. */
  values: (number | null)[];
}

interface Metric {
  name: string;
  value: number;
  text: string;
  description: string;
  place: string;
  context: string;
  isDeclared: boolean;
  hasShares: boolean;
  parts: MetricPart[];
}

interface Overview {
  warnings: string[];
  shortfalls: string[];
  metrics: Metric[];
  stages: string[];
  steps: { number: number; host: number[]; device: number[] }[];
}

interface Work {
  flops?: number;
  bytes?: number;
  isMatrix?: boolean;
}

interface OperatorRow extends Work {
  name: string;
  calls: number;
  host: number;
  selfHost: number;
  device: number;
  selfDevice: number;
  isOutermost: boolean;
  shapes: string;
  label: string;
  stack: string;
}

interface KernelRow extends Work {
  name: string;
  fullName: string;
  group: string;
  operator: string;
  calls: number;
  time: number;
  longest: number;
  occupancy?: number;
  tensorCores?: boolean;
  grid?: string;
  block?: string;
}

interface DeviceMemory {
  name: string;
  peak: number;
  curve: { time: number; allocated: number; reserved: number; owner: string }[];
  owners: { name: string; allocations: number; allocated: number; freed: number }[];
  allocationCount: number;
  allocations: { size: number; madeBy?: string; made?: number; freedBy?: string; freed?: number }[];
}

interface StepTimes {
  number: number;
  duration: number;
  communication: number;
  computation: number;
  overlap: number;
  own: number;
}

interface Rank {
  report: string;
  worker: string;
  rank?: number;
  /** Why its times may be too low, if they may. */
  unjudged: string;
  overlapped?: number;
  mean: StepTimes;
  steps: StepTimes[];
  collectives: { name: string; onHost: boolean; calls: number; time: number; bytes?: number }[];
}

interface Job {
  expected: number;
  steps: number[];
  missing: [first: number, last: number][];
  lost: { file: string; why: string }[];
  ranks: Rank[];
  straggler?: { slowest: number; typical: number; stepsSlowest: number };
}

type Effect = 'better' | 'worse' | '';

interface Change {
  name: string;
  before?: number;
  after?: number;
  beforeText?: string;
  afterText?: string;
  change: number;
  changeText: string;
  effect: Effect;
}

interface RowChange extends Change {
  oldName: string;
  type: string;
  module: string;
  location: string;
  isOp: boolean;
  isWaiting: boolean;
}

interface MetricChange extends Change {
  exact: boolean;
  remarks: string[];
  rows: RowChange[];
  modules: Change[];
}

interface Comparison {
  before: string;
  after: string;
  beforeDevice: string;
  afterDevice: string;
  isSimulated: boolean;
  fits: boolean;
  fit: string;
  remarks: string[];
  explained: string[];
  unlikeOps: { before: string; after: string }[];
  metrics: MetricChange[];
}

interface EventDescription {
  kind: string;
  name: string;
  group: string;
  facts: [label: string, text: string][];
}

type EventColumn = 'idChange' | 'startChange' | 'duration' | 'hidden' | 'track' | 'row' | 'description' | 'launch';

interface TimelineWindow extends Record<EventColumn, number[]> {
  total: number;
  inWindow: number;
  end: number;
  tracks: { process: string; name: string; rows: number; busy: number; onDevice: boolean }[];
  devices: { name: string; starts: number[]; ends: number[]; busy: number[] }[];
  descriptions: EventDescription[];
}

interface IdleGap {
  start: number;
  end: number;
  next: string;
  wasQueued: boolean;
  host: { name: string; time: number }[];
}

// The parts of the report format that the viewer reads.

interface TileRange {
  first: number;
  count: number;
}

type Phases = Partial<Record<'compute' | 'exchange' | 'sync' | 'host', number>>;

interface Op {
  name: string;
  type: string;
  module?: string;
  location?: string;
  sources?: string[];
  inputs?: string[];
  outputs?: string[];
  parameters?: Record<string, string>;
  dtype?: string;
  flops?: number;
  bytes?: number;
  cycles?: number;
  phases?: Phases;
  uncounted?: string;
  matrixUnit?: boolean;
  parent?: string;
  branch?: string;
  tiles?: TileRange;
  atMost?: boolean;
  kernel?: string;
  device?: string;
  fallback?: string;
}

interface Pass {
  name: string;
  changes?: string[];
  ops?: Op[];
}

interface MemorySpace {
  name: string;
  peak: number;
  capacity?: number;
  peakStep?: number;
}

interface MemoryBuffer {
  name: string;
  category?: string;
  op?: string;
  type?: string;
  space?: string;
  bytes: number;
  tiles?: TileRange;
  alwaysLive?: boolean;
  firstStep?: number;
  lastStep?: number;
}

interface Tiles {
  alwaysLive?: number[];
  withoutGaps: number[];
  withGaps: number[];
  peakStep?: number[];
  categories?: Record<string, number[]>;
  computeCycles?: number[];
}

interface Compilation {
  target?: {
    architecture: string;
    ipus?: number;
    tilesPerIPU?: number;
    bytesPerTile?: number;
    clockHz?: number;
    peakFlopsPerCycle?: Record<string, number>;
    exchangeBytesPerCycle?: number;
  };
  fits?: boolean;
  ops?: Op[];
  tensors?: { name: string; dtype?: string; shape?: number[]; role?: string }[];
  steps?: { kind: string; name?: string; op?: string; cycles?: number; live?: number; liveMaxTile?: number }[];
  buffers?: MemoryBuffer[];
  tiles?: Tiles;
  passes?: Pass[];
  memorySpaces?: MemorySpace[];
  remedies?: { change: string; fits?: boolean; outcome?: string }[];
}

interface SeriesRow {
  id: number;
  subject: string;
  metric: string;
  figures: string;
  standing: string;
  fails: boolean;
  latest?: number;
  latestText?: string;
  verdict: string;
}

interface SeriesChange {
  begin: number;
  before: number;
  after: number;
  commits: string;
  text: string;
  beforeText: string;
  afterText: string;
  effect: Effect;
  runs?: [before: number, after: number];
  versions: string;
  ops: string;
}

interface SeriesPoint {
  run: string;
  time: string;
  value: number;
  text: string;
  accepted: boolean;
  /** The number of its run, if that was stored from a report. */
  comparable?: number;
  /** The name of that report, if it was kept whole. */
  report?: string;
}

interface Answers {
  history: { runs: number; newest: string; branch: string; branches: string[]; series: SeriesRow[] };
  series: {
    unit: string;
    exact: boolean;
    points: SeriesPoint[];
    changes: SeriesChange[];
  };
  runs: Comparison;
  catalog: Catalog;
  overview: Overview;
  report: { compilation?: Compilation };
  passes: { compilation?: Compilation };
  figures: OpFigures[];
  operators: Record<'name' | 'shapes' | 'stack' | 'ranges', OperatorRow[]> & {
    parts: { name: string; kind: string; value: number }[];
  };
  kernels: KernelRow[];
  memory: DeviceMemory[];
  ranks: Job;
  timeline: TimelineWindow;
  match: { count: number; next?: { position: number; id: number; start: number; duration: number } };
  idle: { name: string; span: number; idle: number; gapCount: number; gaps: IdleGap[] }[];
  compare: Comparison;
}
