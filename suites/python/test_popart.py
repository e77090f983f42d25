"""The expected texts, shapes and values are those that PopART documents."""

import json
import re
import subprocess
import sys

import numpy as np
import onnx
import pytest

import tilecheck as tc
from tilecheck.compat import popart

X = np.array([1, -2], "f4")


def ipu(**options):
    return popart.DeviceManager().createIpuModelDevice(options)


def doubling(shape=(2,), dtype="FLOAT"):
    builder = popart.Builder()
    x = builder.addInputTensor(popart.TensorInfo(dtype, shape))
    return builder, x, builder.aiOnnx.add([x, x])


def session_of(builder, anchors, device=None, batches=1, patterns=None, **options):
    flow, options = popart.DataFlow(batches, anchors), popart.SessionOptions(**options)
    return popart.InferenceSession(
        builder.getModelProto(), flow, device or ipu(), patterns=patterns, userOptions=options
    )


def run(session, inputs, name=""):
    session.prepareDevice()
    anchors = session.initAnchorArrays()
    session.run(popart.PyStepIO(inputs, anchors), name)
    return anchors


def ir_of(session):
    return json.loads(session._serializeIr(popart.IrSerializationFormat.JSON))


def refusal(call, *args, kind=popart.popart_exception):
    with pytest.raises(kind) as raised:
        call(*args)
    return raised.value.args[0]


def test_the_stand_ins_are_importable_only_under_the_wrapper():
    code = "import popart, pva, poprt.runtime; from poprt.compiler import Compiler; popart.Builder(); exit(7)"
    assert subprocess.run([sys.executable, "-m", "tilecheck.compat", "python", "-c", code]).returncode == 7
    assert (
        "No module named 'popart'"
        in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    )


def test_what_is_not_covered_says_so():
    options = popart.SessionOptions()
    for ask in (
        lambda: popart.TrainingSession,
        lambda: popart.Builder().aiGraphcore,
        lambda: popart.Patterns(["OpToIdentity"]),
        lambda: setattr(options, "enablePipelining", True),
        lambda: session_of(doubling()[0], ["input"], engineOptions={"opt.enableSwSyncs": "true"}),
    ):
        assert "not covered" in refusal(ask, kind=tc.UnsupportedError)


def test_the_builder_names_tensors_and_makes_valid_onnx():
    builder = popart.Builder(opsets={"ai.onnx": 10})
    ops = builder.aiOnnxOpset10
    a, b = builder.addInputTensor("FLOAT", [2, 3]), builder.addInputTensor(popart.TensorInfo(np.ones((2, 3), "f4")))
    w = builder.addInitializedInputTensor(np.eye(2, dtype="f4"))
    difference = ops.sub([ops.add([a, b], "sum"), ops.constant(np.float32(1))])
    wide = builder.reshape_const(ops, [ops.matmul([ops.transpose([difference], perm=(1, 0)), w])], [1, 6])
    y = ops.identity([ops.squeeze([wide], axes=[0])], debugContext="last")
    assert (a, b, w, y, ops.add([a, a])) == ("input", "input/1", "init_input", "Identity:0", "Add:0/1")
    builder.addOutputTensor(y)
    onnx.checker.check_model(builder.getModelProto())
    data = np.arange(6, dtype="f4").reshape(2, 3)
    assert np.array_equal(run(session_of(builder, [y]), {a: data, b: data})[y], (2 * data - 1).T.ravel())


@pytest.mark.parametrize(
    ("kind", "expected"),
    [(("All",), range(2, 17, 2)), (("EVERYN", 4), [8, 16]), (("final",), 16), (("Sum",), 72), (("EveryN", 8), 16)],
)
@pytest.mark.parametrize("device", [popart.DeviceManager().createCpuDevice(), ipu()])
def test_anchor_return_types(kind, expected, device):
    builder, x, y = doubling(shape=[])
    kinds = {y: popart.AnchorReturnType(*kind), x: popart.AnchorReturnType(*kind)}
    anchors = run(session_of(builder, kinds, device, batches=8), {x: np.arange(1, 9, dtype="f4")})
    assert np.array_equal(anchors[y], expected) and np.array_equal(2 * anchors[x], expected)


def test_replicas_have_their_own_dimension():
    builder, x, y = doubling()
    kinds = {y: popart.AnchorReturnType("All"), x: popart.AnchorReturnType("Sum")}
    replicated = {"enableReplicatedGraphs": True, "replicatedGraphCount": 2}
    data = np.arange(12, dtype="f4").reshape(3, 2, 2)
    anchors = run(session_of(builder, kinds, ipu(numIPUs=2), batches=3, **replicated), {x: data})
    assert np.array_equal(anchors[y], 2 * data) and np.array_equal(anchors[x], data.sum(0))
    assert "2 IPUs" in refusal(lambda: session_of(builder, kinds, **replicated))


@pytest.mark.parametrize(
    ("batches", "kind", "message"),
    [
        (1, ("INVALID",), "Invalid anchor return type ID supplied: INVALID"),
        (1, ("EveryN",), "Must specify return period with option 'EVERYN'"),
        (1, ("EveryN", -1), "Anchor return period must be greater than zero"),
        (1, ("All", 3), "A return period should not be supplied for this anchor return type"),
        (2, ("EveryN", 3), "Return period must be <= to the number of batches per step"),
        (4, ("EveryN", 3), "Return period must be a factor of the number of batches per step"),
        (0, ("All",), "'Batches per step' must be greater than zero"),
    ],
)
def test_a_wrong_data_flow(batches, kind, message):
    assert refusal(lambda: popart.DataFlow(batches, {"x": popart.AnchorReturnType(*kind)})) == message


def test_a_wrong_model():
    builder, x, y = doubling(shape=[-1, 2])
    assert refusal(session_of, builder, [y]).startswith("Input tensor 'input' must be specified in InputShapeInfo")
    shapes = popart.InputShapeInfo()
    shapes.add(x, popart.TensorInfo("FLOAT", [3, 2]))
    session = popart.InferenceSession(builder.getModelProto(), popart.DataFlow(1, [y]), ipu(), inputShapeInfo=shapes)
    assert session.initAnchorArrays()[y].shape == (3, 2)
    builder, x, y = doubling()
    assert refusal(session_of, builder, ["nothing"]).startswith("Anchor tensor `nothing' not in Ir Tensors.")
    builder.excludePatterns(y, ["Fake"])
    assert refusal(session_of, builder, [y]).startswith("Invalid pattern name 'Fake'")


def test_wrong_buffers():
    builder, x, y = doubling()
    session = session_of(builder, [y])
    session.prepareDevice()
    out = session.initAnchorArrays()
    for inputs, outputs, start in [
        ({x: X[:1]}, out, "Unexpected number of input elements for Tensor input. Expected 2, but received 1."),
        ({x: X}, {y: X[:1]}, "Unexpected number of output elements for Tensor Add:0. Expected 2, but received 1."),
        ({x: X.astype("i4")}, out, "Type discrepancy for tensor input. User provided : INT32 and expected : FLOAT"),
        ({}, out, "No tensor input provided in PyStepIO's"),
        ({x: X}, {}, "No tensor Add:0 provided in PyStepIO's"),
        ({x: X, "z": X}, out, "Tensor z is not registered as one of the inputs to the model."),
    ]:
        assert refusal(session.run, popart.PyStepIO(inputs, outputs)).startswith(start)
    assert list(run(session, {x: X.reshape(2, 1)})[y]) == [2, -4]


def test_wide_integers_and_unread_inputs_only_warn():
    builder, x, y = doubling(dtype="INT32")
    unread = builder.addInputTensor("FLOAT", [2])
    session = session_of(builder, [y])
    with pytest.warns(UserWarning) as heard:
        run(session, {x: np.array([1, 2]), unread: X})
        assert list(run(session, {x: np.array([3, 4])})[y]) == [6, 8]
    assert len(heard) == 2


def test_reports_need_a_compiled_engine():
    builder, x, y = doubling()
    uncompiled = session_of(builder, [y], compileEngine=False)
    uncompiled.prepareDevice()
    for session in (session_of(builder, [y]), uncompiled):
        for report in (session.getSummaryReport, session.getReport, session.getSerializedGraph):
            assert refusal(report).endswith("Session must have been prepared before a report can be fetched")
        step = popart.PyStepIO({x: X}, session.initAnchorArrays())
        assert refusal(session.run, step).endswith("must be called before Devicex::run(const IStepIO &) is called.")


def test_a_cached_executable_runs_and_has_no_report(tmp_path):
    builder, x, y = doubling()
    anchors = {y: popart.AnchorReturnType("Sum")}
    first, second = (
        session_of(builder, anchors, batches=2, enableEngineCaching=True, cachePath=tmp_path) for _ in "12"
    )
    assert list(run(first, {x: np.stack([X, X])})[y]) == list(run(second, {x: np.stack([X, X])})[y]) == [4, -8]
    assert first.getSerializedGraph()
    assert refusal(second.getReport).splitlines()[0] == "Unable to get reports when using a cached executable."


def test_devices():
    manager = popart.DeviceManager()
    builder, x, y = doubling()
    on_cpu = session_of(builder, [y], manager.createCpuDevice())
    run(on_cpu, {x: X})
    message = refusal(on_cpu.getSummaryReport, kind=popart.poplar_exception)
    assert message.endswith("Profiling is disabled for current device type.")
    offline = session_of(builder, [y], manager.createOfflineIPUDevice({}))
    assert refusal(run, offline, {x: X}) == "Offline IPU device is not configured for execution"
    assert "tilesPerIPU" in refusal(manager.createIpuModelDevice, {"tiles": 4})
    assert manager.tryAcquireAvailableDevice(1) is None and "no IPU hardware" in refusal(manager.acquireAvailableDevice)
    with ipu(ipuVersion="ipu21", numIPUs="2", compileIPUCode=False) as device:
        assert (device.version, device.numIpus, device.tilesPerIPU) == ("ipu21", 2, 4)
        assert list(run(session_of(builder, [y], device), {x: X})[y]) == [2, -4]


def test_reading_the_summary_resets_the_profile_by_default():
    builder, x, y = doubling()
    session = session_of(
        builder, [y], engineOptions={"debug.instrument": "true"}, reportOptions={"showExecutionSteps": "true"}
    )
    run(session, {x: X})
    whole = session.getSummaryReport(resetProfile=False)
    assert re.search(r"Memory Usage:.*Vertex Data \(.*By Type:.*popops::Add", whole, re.DOTALL)
    assert re.search(r"StreamCopy.*OnTileExecute: Add:0/Add.*StreamCopy", whole, re.DOTALL)
    assert session.getSummaryReport() == whole and "OnTileExecute" not in session.getSummaryReport()
    unprofiled = session_of(builder, [y])
    run(unprofiled, {x: X})
    assert "Execution profiling not enabled" in unprofiled.getSummaryReport()


def test_cycle_counts():
    builder, x, y = doubling()
    assert refusal(session_of(builder, [y]).getCycleCount).startswith(
        "SessionOption 'instrumentWithHardwareCycleCounter' must be"
    )
    counts = []
    for batches in (1, 4):
        session = session_of(builder, [y], batches=batches, instrumentWithHardwareCycleCounter=True)
        assert refusal(session.getCycleCount).startswith("Must call run before getCycleCount")
        run(session, {x: np.stack([X] * batches)})
        counts.append(session.getCycleCount())
    assert counts[1] == 4 * counts[0] == session.getReport().execution.totalCycles.total > 0
    assert refusal(session.getCycleCount, "inner_ipu_0").endswith("SessionOption::hardwareInstrumentations correctly.")


def test_out_of_memory(tmp_path):
    builder, _, y = doubling(shape=[1024, 1024])
    with pytest.raises(
        popart.OutOfMemoryException, match=r"on tile \d: \d+ bytes used but tiles only have 638976 bytes"
    ) as raised:
        session_of(builder, [y]).prepareDevice()
    assert refusal(raised.value.getSummaryReport).endswith("to true to get the graph report")
    allowed = {"debug.allowOutOfMemory": "true", "autoReport.directory": str(tmp_path)}
    with pytest.raises(popart.OutOfMemoryException) as raised:
        session_of(builder, [y], engineOptions=allowed).prepareDevice()
    assert "does not fit" in raised.value.getSummaryReport()
    assert tc.load(raised.value.getProfilePath())["memory.max_tile"] > 638976


@pytest.mark.parametrize(
    ("patterns", "excluded", "expected"),
    [
        (["InPlace"], [], "Add AddLhsInplace IdentityInplace IdentityInplace Neg"),
        (["InPlace"], ["InPlace"], "Add Add Identity IdentityInplace Neg"),
        (["PostNRepl"], [], "Add Add Neg"),
        (["PostNRepl"], ["PostNRepl"], "Add Add Identity Neg"),
        (popart.PatternsLevel.NoPatterns, [], "Add Add Identity Identity Neg"),
    ],
)
def test_patterns_and_their_exclusion(patterns, excluded, expected):
    builder, x, doubled = doubling()
    total = builder.aiOnnx.add([doubled, x])
    copy = builder.aiOnnx.identity([total])
    y = builder.aiOnnx.neg([builder.aiOnnx.identity([copy])])
    for tensor in (total, copy):
        builder.excludePatterns(tensor, excluded)
    session = session_of(builder, [y], patterns=popart.Patterns(patterns).enableRuntimeAsserts(False))
    assert [op["type"] for op in ir_of(session)["maingraph"]] == expected.split()
    assert list(run(session, {x: X})[y]) == [-3, 6]


def test_the_ir_has_graphs_names_and_shapes():
    builder = popart.Builder()
    builder.setGraphName("tiny")
    x, condition = builder.addInputTensor("FLOAT", [3, 2], "X"), builder.addInputTensor("FLOAT", [], "C")
    product = builder.aiOnnx.matmul([x, builder.addInitializedInputTensor(np.eye(2, dtype="f4"))], "ff")
    branches = []
    for name in ("sub", "add"):
        branch = builder.createSubgraphBuilder()
        branch.setGraphName(name + "_graph")
        branch.addInputTensorFromParentGraph(product)
        branch.addOutputTensor(getattr(branch.aiOnnx, name)([product, product], "in_" + name))
        branches.append(branch)
    (y,) = builder.aiOnnx.logical_if([condition], 1, *branches)
    session = session_of(builder, [y])
    ir = ir_of(session)
    assert {name: [op["name"] for op in ops] for name, ops in ir.items()} == {
        "tiny": ["ff", ""],
        "add_graph": ["in_add"],
        "sub_graph": ["in_sub"],
    }
    assert ir["tiny"][0]["inputs"][0] == {"name": "X", "shape": "[1 3 2]", "type": "FLOAT", "index": "0"}
    assert ir["tiny"][0]["outputs"] == [{"name": "MatMul:0", "index": "0"}]
    for value in (0, 1):
        assert run(session, {x: np.ones((3, 2), "f4"), condition: np.float32(value)})[y].sum() == 12 * value
