import pytest
from test_popart import X, doubling, ipu, run, session_of

import tilecheck as tc
from tilecheck.compat import pva


@pytest.fixture
def report():
    builder, x, y = doubling()
    session = session_of(builder, [builder.aiOnnx.relu([y], "act")], ipu(tilesPerIPU=8, numIPUs=2))
    run(session, {x: X}, "warm-up")
    run(session, {x: X}, "timed")
    return session.getReport()


def test_the_target(report):
    target = report.compilation.target
    assert (target.architecture, target.numTiles, target.totalMemory) == (pva.IPU.Architecture.Ipu2, 16, 16 * 638976)


def test_each_view_of_a_tiles_memory_adds_up_to_its_total(report):
    compilation = report.compilation
    tile = compilation.tiles[0]
    total = tile.memory.total.excludingGaps
    assert 0 < total <= tile.memory.total.includingGaps
    assert sum(amount.total for amount in vars(tile.memory.category).values()) == total
    peak = max(step.notAlwaysLiveMemoryForTile(tile).bytes for step in compilation.livenessProgramSteps)
    assert tile.memory.alwaysLiveBytes + peak == total
    assert sum(each.bytes for each in compilation.loweredVariables.forTile(0) if each.alwaysLive) == total - peak
    assert sum(each.size for each in tile.memory.vertices) == tile.memory.category.vertexCode.total > 0
    assert {each.type.name for each in tile.memory.vertices} == {"popops::Add", "popnn::Relu"}


def test_a_figure_that_is_not_modelled_is_no_zero(report):
    with pytest.raises(tc.UnsupportedError, match="vertexInstanceState is not covered"):
        assert report.compilation.tiles[0].memory.category.vertexInstanceState.total == 0


def test_a_visitor_sees_the_programs(report):
    class Visitor(pva.ProgramVisitor):
        def visitOnTileExecute(self, program):
            seen[program.name] = [variable.name for variable in program.vars]

    seen = {}
    for program in report.compilation.programs:
        program.accept(Visitor())
    assert seen == {"Add:0/Add": ["input", "input", "Add:0"], "act/Relu": ["Add:0", "Relu:0"]}
    assert (report.compilation.graph.numComputeSets, report.compilation.graph.numVertices) == (2, 2)


def test_the_steps_of_the_runs_follow_each_other(report):
    execution = report.execution
    assert [each.name for each in execution.runs] == ["warm-up", "timed"]
    assert sum(step.program.type == pva.Program.Type.StreamCopyMid for step in execution.runs[1].steps) == 2
    spans = [step.ipus[0].activeCycles for step in execution.steps]
    assert [span.cyclesFrom.min for span in spans] == [0] + [span.cyclesTo.max for span in spans[:-1]]
    assert spans[-1].cyclesTo.max == execution.totalCycles.total > 0
    step = next(step for step in execution.steps if step.computeSets)
    assert max(step.computeSets[0].cyclesByTile) == step.ipus[0].cycles > step.ipus[1].cycles == 0


@pytest.mark.parametrize(
    ("options", "files", "runs"),
    [
        ({"all": "true"}, {"profile.pop", "debug.cbor"}, 2),
        ({"all": "true", "outputExecutionProfile": "false"}, {"profile.pop", "debug.cbor"}, 0),
        ({"outputGraphProfile": "true", "outputSerializedGraph": "true"}, {"profile.pop", "serialized_graph.capnp"}, 0),
        ({"outputExecutionProfile": "true", "executionProfileProgramRunCount": "1"}, {"profile.pop"}, 1),
    ],
)
def test_automatic_reports(tmp_path, monkeypatch, options, files, runs):
    monkeypatch.setenv("POPLAR_ENGINE_OPTIONS", f'{{"autoReport.directory": "{tmp_path}"}}')
    builder, x, y = doubling()
    session = session_of(builder, [y], engineOptions={f"autoReport.{key}": value for key, value in options.items()})
    run(session, {x: X})
    run(session, {x: X})
    assert {path.name for path in (tmp_path / "inference").iterdir()} == files
    execution = pva.openReport(tmp_path / "inference" / "profile.pop").execution
    assert len(execution.runs) == runs and (execution.totalCycles.total > 0) == (runs > 0)
