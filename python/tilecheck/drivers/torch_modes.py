"""Holds a torch model in evaluation mode for a while."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any


@contextlib.contextmanager
def for_inference(model: Any) -> Iterator[None]:
    """Each submodule then gets its own mode back. A function has no mode."""
    modes = [(each, each.training) for each in model.modules()] if hasattr(model, "modules") else []
    if modes:
        model.eval()
    try:
        yield
    finally:
        for each, training in modes:
            each.training = training
