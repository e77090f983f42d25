import pytest
from models import GROWN, SMALL, command

import tilecheck as tc


@pytest.fixture
def history(tmp_path):
    history = tc.History(tmp_path / "perf.db")
    for day, model in enumerate([SMALL, SMALL, GROWN], 1):
        assert history.add(tc.compile(model), commit=f"c{day}", time=f"2025-01-0{day}", tags={"board": "a"}) == 1
    return history


def test_the_gate_fails_as_the_commands_does_until_the_change_is_accepted(history, tmp_path):
    verdict = history.gate()
    assert not verdict and "extra" in repr(verdict)
    assert command("history", "gate", "--db", tmp_path / "perf.db").returncode == 1
    assert history.gate(commit="c2") and history.gate(metric="ops.count", tolerances=["100%"])
    assert "c3" in history.changes()
    with pytest.raises(tc.InputError, match="commit is empty"):
        history.gate(commit="")
    assert history.accept() and history.gate()


def test_results_are_records_and_a_run_can_be_dropped(history):
    assert [(each["commit"], each["value"]) for each in history.results(metric="ops.count")] == [
        ("c1", 1),
        ("c2", 1),
        ("c3", 2),
    ]
    history.drop(commit="c3")
    assert history.gate()


def test_a_file_is_added(history, tmp_path):
    tc.compile(SMALL).save(tmp_path / "r.json")
    history.add(tmp_path / "r.json", commit="c4", time="2025-01-04", tags={"board": "a"})
    assert history.results(metric="ops.count")[-1]["value"] == 1


def test_two_nights_are_diffed_and_a_kept_report_comes_back(history):
    assert "extra" in history.diff("c1", "2025-01-03")
    with pytest.raises(tc.InputError, match="was not kept"):
        history.report("c3")
    history.add(tc.compile(GROWN), commit="c4", keep_reports=True)
    assert history.report("c4")["ops.count"] == 2


def test_a_servers_address_is_not_taken_for_a_file(tmp_path):
    with pytest.raises(tc.DeviceError) as refusal:
        tc.History(f"postgresql://me:my-word@/perf?host={tmp_path}").gate()
    assert "my-word" not in str(refusal.value)


def test_a_gate_on_nothing_is_an_error(history, tmp_path):
    for gate in (
        tc.History(tmp_path / "absent.db").gate,
        lambda: history.gate(model="x"),
        lambda: history.gate(modl="net"),
    ):
        with pytest.raises(tc.InputError):
            gate()
