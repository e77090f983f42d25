import pytest
from support import assert_counts_are_the_compilers, assert_passes_the_protocol_test, follow_page, shared

import tilecheck as tc
from tilecheck.drivers.vela import relu_model


def test_the_protocol():
    assert_passes_the_protocol_test("vela:ethos-u85-256")


def test_the_page_catches_ops_sent_to_the_cpu(tmp_path):
    follow_page("vela", tmp_path, [shared("data/tflite/toycar_float_io.tflite")])


@pytest.mark.parametrize("name", ["kws_int8", "toycar_float_io", "kws_float"])
def test_its_counts_are_velas_own(name):
    report = assert_counts_are_the_compilers("vela", shared(f"data/tflite/{name}.tflite"))
    assert report.label == "vela:ethos-u55-256, simulated"
    assert ("cycles.total" in report) == (name == "kws_int8")
    assert ("model.macs" in report) == (name != "kws_float")  # Only there are products on the CPU.


def test_a_total_without_the_cpus_ops_is_an_error_but_the_npus_part_is_not():
    report = tc.compile(shared("data/tflite/toycar_float_io.tflite"), device="vela")
    for rule in ("cycles.total < 1M", "time.total < 1 s", "cycles.total[op=*] < 1M"):
        with pytest.raises(tc.InputError, match="incomplete"):
            report.check(rule)
    assert report["cycles.total[device=npu]"] > 0


def test_its_older_core_says_the_same_in_other_words():
    options = {"driver.flags": "--debug-force-legacy-core"}
    report = tc.compile(shared("data/tflite/toycar_float_io.tflite"), device="vela", options=options)
    assert report["fallbacks.count"] == 2 and "input_1_int8" in repr(report.meets("fallbacks.count == 0"))
    assert "cycles.total" not in report


def test_options_reach_vela():
    small, large = (tc.compile(relu_model(), device=f"vela:ethos-u55-{macs}") for macs in (32, 256))
    assert small["cycles.total"] > large["cycles.total"] > 0
    with pytest.raises(tc.CompileError, match="ethos-u55-128"):
        tc.compile(relu_model(), device="vela:ethos-u99")
    with pytest.raises(tc.CompileError, match="Smallest"):
        tc.compile(relu_model(), device="vela", options={"driver.optimise": "Smallest"})
