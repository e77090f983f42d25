"""Watches a call for the ops that run outside any compiled graph."""

from __future__ import annotations

import contextlib
import traceback
from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode

from ..driver import Refusal
from ..python_models import users_line
from ..report import Op
from .kernels import Graph, computing_dtype

# They read a number or allocate, and launch nothing.
_NO_KERNEL = ("_local_scalar_dense", "empty", "empty_like", "empty_strided", "_unsafe_view", "is_nonzero", "item")


class EagerOps(TorchDispatchMode):  # type: ignore[misc, unused-ignore]
    """Tells `launched` of each compiled graph and each eager op, in the order in which they run."""

    supports_higher_order_operators = True

    def __init__(self, launched: Callable[[Graph | Op], None]) -> None:
        if not hasattr(TorchDispatchMode, "ignore_compile_internals"):
            raise Refusal("input", f"torch {torch.__version__} compiles nothing while it is watched", "upgrade torch")
        super().__init__()
        self._launched, self._depth, self._is_watching = launched, 0, False

    @classmethod
    def ignore_compile_internals(cls) -> bool:
        return True

    def __enter__(self) -> Any:
        self._is_watching = True
        return super().__enter__()

    def __exit__(self, *details: Any) -> None:
        self._is_watching = False
        super().__exit__(*details)

    @contextlib.contextmanager
    def inside(self, graph: Graph) -> Iterator[None]:
        if self._is_watching:
            self._launched(graph)
        self._depth += 1
        try:
            yield
        finally:
            self._depth -= 1

    @torch.compiler.disable  # type: ignore[untyped-decorator, unused-ignore]
    def __torch_dispatch__(self, operator: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = operator(*args, **(kwargs or {}))
        kind = operator.__name__.partition(".")[0]
        is_free = getattr(operator, "is_view", False) or kind in _NO_KERNEL or operator.namespace == "profiler"
        if self._depth == 0 and not is_free:
            op = Op(f"eager_{kind}", kind, [kind], kernel=str(operator), device="eager")
            op.location, op.fallback = users_line(traceback.extract_stack()), "ran eagerly, outside any compiled graph"
            op.dtype = computing_dtype([result], list(args))
            self._launched(op)
        return result
