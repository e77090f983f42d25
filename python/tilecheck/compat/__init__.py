"""Stand-ins for Graphcore's `popart`, `pva` and `poprt`, which run inference tests on tilecheck's simulator.

    python -m tilecheck.compat pytest tests/

They are never installed under those names, so they cannot hide the real SDKs. All their figures are simulated.
"""
