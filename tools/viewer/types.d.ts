// What the server's private routes answer. Times are nanoseconds unless a name says otherwise.

declare const Chart: typeof import('chart.js').Chart;

interface Profile {
  position: number;
  run: string;
  worker: string;
  span: string;
  device: string;
  figures: 'simulated' | 'measured' | 'counted';
  hardware: string;
  model: string;
  inCycles: boolean;
  rank?: number;
  has: Record<'trace' | 'events' | 'ops' | 'operators' | 'kernels' | 'tiles' | 'buffers' | 'memoryEvents', boolean>;
}

interface PageContext {
  profile: Profile;
  profiles: Profile[];
  parameters: URLSearchParams;
}

interface Page {
  id: string;
  title: string;
  suits(profile: Profile, profiles: Profile[]): boolean;
  render(context: PageContext): Promise<(Node | null)[]>;
}

interface Metric {
  name: string;
  value: number;
  text: string;
  description: string;
  place: string;
  parts: { name: string; kind: string; value: number; text: string }[];
}

interface Overview {
  warnings: string[];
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

interface StepOverlap {
  number: number;
  duration: number;
  communication: number;
  computation: number;
  overlap: number;
}

interface Communication {
  all: StepOverlap;
  steps: StepOverlap[];
  collectives: { name: string; onHost: boolean; calls: number; time: number; bytes?: number }[];
}

interface Change {
  name: string;
  before?: number;
  after?: number;
  beforeText?: string;
  afterText?: string;
  change: number;
  changeText: string;
}

interface MetricChange extends Change {
  changed: boolean;
  exact: boolean;
  worseSign: number;
  rows: (Change & { type: string })[];
}

type EventColumn = 'startChange' | 'duration' | 'track' | 'row' | 'kind' | 'name' | 'detail' | 'launch';

interface TimelineWindow extends Record<EventColumn, number[]> {
  inWindow: number;
  end: number;
  kinds: string[];
  tracks: { process: string; name: string; rows: number; onDevice: boolean }[];
  texts: string[];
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
}

interface SeriesRow {
  id: number;
  subject: string;
  metric: string;
  figures: string;
  standing: string;
  fails: boolean;
  latest: string;
  verdict: string;
}

interface SeriesChange {
  begin: number;
  before: number;
  after: number;
  commits: string;
  text: string;
  effect: 'better' | 'worse' | 'muted';
  versions: string;
  ops: string;
}

interface Answers {
  history: { runs: number; newest: string; branch: string; series: SeriesRow[] };
  series: {
    unit: string;
    exact: boolean;
    points: { run: string; time: string; value: number; text: string; accepted: boolean }[];
    changes: SeriesChange[];
  };
  catalog: { profiles: Profile[]; errors: string[]; histories: string[] };
  overview: Overview;
  report: {
    compilation?: Compilation;
    execution?: { runs: { name: string; ops?: { op: string; seconds: number }[] }[] };
  };
  operators: Record<'name' | 'shapes' | 'stack' | 'ranges', OperatorRow[]>;
  kernels: Record<'name' | 'launch', KernelRow[]>;
  memory: DeviceMemory[];
  communication: Communication;
  timeline: TimelineWindow;
  compare: { mismatch: string; onlyBefore: string[]; onlyAfter: string[]; metrics: MetricChange[] };
}
