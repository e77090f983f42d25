"""PopART's InferenceSession."""

from __future__ import annotations

import hashlib
import json
import os
from pathlib import Path

from ... import _arrays, _core, _settings
from ..._errors import OutOfMemoryError
from ..._report import Report
from .. import pva
from .._coverage import StandIn
from . import ir, model
from .builder import read_model
from .data import AnchorReturnTypeId, DataFlow, InputShapeInfo, PyStepIO, TensorInfo
from .devices import DeviceInfo, DeviceType
from .errors import OutOfMemoryException, as_popart_errors, popart_exception, popart_runtime_error, poplar_exception
from .options import EngineOptions, Instrumentation, IrSerializationFormat, Patterns, SessionOptions
from .profile import Profile
from .streams import Streams

# PopART has no such rewrites, and its tests count the ops that are left.
_PASSES_OFF = (
    "commonSubexpressions",
    "recogniseGelu",
    "recogniseLayerNorm",
    "foldBatchNorm",
    "fuseBias",
    "fuseActivation",
)
_ANCHOR_KINDS = {
    AnchorReturnTypeId.All: _core.AnchorKind.ALL,
    AnchorReturnTypeId.Final: _core.AnchorKind.FINAL,
    AnchorReturnTypeId.EveryN: _core.AnchorKind.EVERY_N,
    AnchorReturnTypeId.Sum: _core.AnchorKind.SUM,
}
_NOT_PREPARED = "Session must have been prepared before a report can be fetched"


class InferenceSession(StandIn):
    def __init__(
        self,
        fnModel: bytes | str,
        dataFlow: DataFlow,
        deviceInfo: DeviceInfo,
        inputShapeInfo: InputShapeInfo | None = None,
        patterns: Patterns | None = None,
        userOptions: SessionOptions | None = None,
        name: str = "inference",
    ) -> None:
        self.dataFlow, self._device, self._name = dataFlow, deviceInfo, name
        self._patterns, self._options = patterns or Patterns(), userOptions or SessionOptions()
        self._engine = EngineOptions(self._options)
        self.replicationFactor = self._count_replicas()
        proto = read_model(fnModel)
        model.adapt(proto, dataFlow, inputShapeInfo or InputShapeInfo())
        self._model = proto.SerializeToString()

        # PopART runs its passes here, so the IR and the anchors' shapes are known before the device is prepared.
        with as_popart_errors():
            graph = self._open("cpu", self._compiler_options())
            graph.prepare()
        ops, tensors = Report(graph.report()).ops, ir.tensors_of(graph.report().to_json())
        self._ir = ir.IrWriter(proto.graph, tensors, self._patterns.InPlace).write(ops)
        inputs = [info.name for info in graph.inputs()]
        needed = {tensor for op in ops for tensor in op["inputs"]} | set(dataFlow.anchors())
        self._streams = Streams(dataFlow, self.replicationFactor, tensors, inputs, set(inputs) - needed)

        self._replicas: list[_core.Session] = []
        self._is_from_cache = False
        self._cycles_of_last_run: int | None = None

    def initAnchorArrays(self) -> dict[str, _arrays.Array]:
        return self._streams.anchor_arrays()

    def getInfo(self, tensorId: str) -> TensorInfo:
        if tensorId not in self._streams.tensors:
            raise popart_exception(f"No Ir::Tensor with TensorId '{tensorId}'")
        return self._streams.tensors[tensorId]

    def _serializeIr(self, format: IrSerializationFormat) -> str:
        return self._ir

    def prepareDevice(self, loadEngine: bool = True) -> None:
        if self._replicas or not self._options.compileEngine:
            return
        with as_popart_errors():
            first = self._compile_or_load()
            # The others only compute, so that the report is that of one replica.
            others = [self._open("cpu", self._compiler_options()) for _ in range(1, self.replicationFactor)]
            for replica in others:
                replica.prepare()
        self._replicas = [first, *others]

    def weightsFromHost(self) -> None:
        """An inference session's weights are part of what was compiled."""
        self._require_prepared("weightsFromHost()")

    def run(self, stepio: PyStepIO, debugName: str = "") -> None:
        if self._device.type == DeviceType.OfflineIpu:
            raise popart_runtime_error("Offline IPU device is not configured for execution")
        self._require_prepared("run(const IStepIO &)")
        inputs = self._streams.inputs_by_replica(stepio)
        with as_popart_errors():
            results = [_arrays.run(*each, debugName) for each in zip(self._replicas, inputs, strict=True)]
        self._streams.fill_anchors(stepio, results)
        if self._device.type != DeviceType.Cpu:
            self._cycles_of_last_run = int(self._replicas[0].report().metric("cycles.total"))
            self._cycles_of_last_run *= self.dataFlow.batchesPerStep()
            self._profile_of(self._replicas[0]).write_runs()

    def getSummaryReport(self, resetProfile: bool = True) -> str:
        return self._profile().summary(self._options.reportOptions, resetProfile)

    def getReport(self) -> pva.Report:
        return pva.Report(self._profile().report())

    def getSerializedGraph(self) -> bytes:
        return self._reportable().serialized_graph()

    def getCycleCount(self, id: str = "") -> int:
        """Simulated cycles: of the last step or, for "inner_ipu_0", of one batch."""
        if not self._options.instrumentWithHardwareCycleCounter:
            raise popart_exception(
                "SessionOption 'instrumentWithHardwareCycleCounter' must be set to true in order to measure cycle count"
            )
        if self._device.type == DeviceType.Cpu:
            raise poplar_exception("Profiling is disabled for current device type.")
        if self._cycles_of_last_run is None:
            raise popart_exception("Must call run before getCycleCount.")
        counted = {Instrumentation.Outer: "", Instrumentation.Inner: "inner_ipu_0"}
        if id not in (counted[kind] for kind in self._options.hardwareInstrumentations):
            raise popart_exception(
                f"Invalid id '{id}'. Make sure you have set SessionOption::hardwareInstrumentations correctly."
            )
        return self._cycles_of_last_run // (self.dataFlow.batchesPerStep() if id else 1)

    def compileAndExport(self, filename: str) -> None:
        self.prepareDevice()
        self._require_prepared("compileAndExport()")
        self._replicas[0].save_executable(filename)

    def _count_replicas(self) -> int:
        count = self._options.replicatedGraphCount if self._options.enableReplicatedGraphs else 1
        if self._device.type != DeviceType.Cpu and count > self._device.numIpus:
            raise popart_exception(f"{count} replicas need {count} IPUs, and the device has {self._device.numIpus}")
        return count

    def _compiler_options(self) -> dict[str, _settings.OptionValue]:
        return {
            **{f"passes.{name}": False for name in _PASSES_OFF},
            "passes.inPlace": self._patterns.InPlace,
            "passes.simplifyViews": self._patterns.PostNRepl,
            "batchesPerStep": self.dataFlow.batchesPerStep(),
        }

    def _target(self) -> tuple[str, dict[str, _settings.OptionValue]]:
        if self._device.type == DeviceType.Cpu:
            return "cpu", self._compiler_options()
        return "ipu-model", self._compiler_options() | {
            "ipuVersion": self._device.version,
            "numIPUs": self._device.numIpus // self.replicationFactor,
            "tilesPerIPU": self._device.tilesPerIPU,
            "compileIPUCode": self._device.compileIPUCode,
            "ipu.*": 0,  # Without virtual graphs, PopART uses only the first IPU.
            "debug.instrument": True,
        }

    def _open(self, device: str, options: _settings.Options, executable: Path | None = None) -> _core.Session:
        settings = _settings.open_options(device, options=options)
        for name in self.dataFlow.anchors():
            kind = self.dataFlow.art(name)
            settings.options.add_anchor(name, _ANCHOR_KINDS[kind.id()], kind.rp())
        if executable:
            return _core.Session.of_file(executable, settings)
        return _core.Session.of_model(_core.Model.from_bytes(self._model), settings)

    def _cache_file(self) -> Path | None:
        folder = self._options.cachePath if self._options.enableEngineCaching else os.environ.get("POPART_CACHE_DIR")
        key = hashlib.sha256(self._model + json.dumps([_core.version, *self._target()]).encode()).hexdigest()
        return Path(folder, f"{key[:20]}.popef") if folder else None

    def _compile_or_load(self) -> _core.Session:
        cached = self._cache_file()
        if cached and cached.exists():
            self._is_from_cache = True
            return self._open(self._target()[0], {"batchesPerStep": self.dataFlow.batchesPerStep()}, cached)
        session = self._open(*self._target())
        try:
            session.prepare()
        except OutOfMemoryError as error:
            raise self._out_of_memory(session, error) from None
        if self._device.type != DeviceType.Cpu:
            self._profile_of(session).write_compiled()
        if cached:
            session.save_executable(cached)
        return session

    def _out_of_memory(self, session: _core.Session, error: OutOfMemoryError) -> OutOfMemoryException:
        compilation = pva.Report(session.report()).compilation
        fullest = max(compilation.tiles, key=lambda tile: tile.memory.total.includingGaps)
        message = (
            f"Out of memory on tile {fullest.tileId}: {fullest.memory.total.includingGaps} bytes used but tiles only "
            f"have {compilation.target.bytesPerTile} bytes of memory\n{error}"
        )
        if not (self._engine.allows_out_of_memory or self._engine.writes_profile):
            return OutOfMemoryException(message)
        profile = self._profile_of(session)
        profile.write_compiled(even_unasked=True)
        return OutOfMemoryException(message, profile.summary(self._options.reportOptions, False), str(profile.path))

    def _require_prepared(self, call: str) -> None:
        if not self._replicas:
            raise popart_runtime_error(f"Devicex::prepare() must be called before Devicex::{call} is called.")

    def _reportable(self) -> _core.Session:
        if not self._replicas:
            raise popart_exception(_NOT_PREPARED)
        if self._is_from_cache:
            raise popart_exception(
                "Unable to get reports when using a cached executable.\n"
                "Either remove the cache file, or switch enableEngineCaching off."
            )
        return self._replicas[0]

    def _profile(self) -> Profile:
        session = self._reportable()
        if self._device.type == DeviceType.Cpu:
            raise poplar_exception("Profiling is disabled for current device type.")
        return self._profile_of(session)

    def _profile_of(self, session: _core.Session) -> Profile:
        return Profile(session, self._engine, self._name)
