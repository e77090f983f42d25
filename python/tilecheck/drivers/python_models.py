"""Models that are Python: FILE.py:NAME, where NAME() returns (model, args) or (model, args, more_args, ...)."""

from __future__ import annotations

import ast
import importlib.machinery
import importlib.util
import inspect
import sys
import sysconfig
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .driver import Job, Refusal
from .packages import source_line

_MODULE_NAME = "tilecheck_model"
_loaded_by_last_model: set[str] = set()


@dataclass
class PythonModel:
    name: str
    model: Any
    calls: list[tuple[Any, ...]]


def is_users_file(path: str) -> bool:
    ours = str(Path(__file__).parent)
    is_frameworks = any(f"-packages/{name}/" in path for name in ("torch", "jax"))
    is_pythons = path.startswith((sysconfig.get_path("stdlib"), "<")) and "-packages/" not in path
    return not (is_frameworks or is_pythons or path.startswith(ours))


def users_line(frames: Sequence[traceback.FrameSummary]) -> str:
    """The innermost frame that is the user's."""
    frame = next((each for each in reversed(frames) if is_users_file(each.filename)), None)
    return source_line(frame.filename, frame.lineno) if frame else ""


def describe_error(error: BaseException) -> str:
    where = users_line(traceback.extract_tb(error.__traceback__))
    return f"{where + ': ' if where else ''}{type(error).__name__}: {str(error).strip()}"


def _run_file(path: Path) -> Any:
    """As a module, so that its `if __name__ == "__main__"` does not run, and afresh, with the files that it imports."""
    for name in _loaded_by_last_model:
        sys.modules.pop(name, None)
    before = set(sys.modules)
    loader = importlib.machinery.SourceFileLoader(_MODULE_NAME, str(path))
    spec = importlib.util.spec_from_loader(_MODULE_NAME, loader)
    assert spec is not None
    module = sys.modules[_MODULE_NAME] = importlib.util.module_from_spec(spec)
    sys.path[:] = [str(path.parent), *(folder for folder in sys.path if folder != str(path.parent))]
    try:
        loader.exec_module(module)
    finally:
        files = {name: getattr(sys.modules[name], "__dict__", {}).get("__file__") for name in set(sys.modules) - before}
        _loaded_by_last_model.clear()
        _loaded_by_last_model.update(
            name
            for name, file in files.items()
            if str(file).startswith(str(path.parent)) and "-packages/" not in str(file)
        )
    return module


def load(job: Job) -> PythonModel:
    if job.live:
        model = job.live[0]
        return PythonModel(getattr(model, "__name__", type(model).__name__), model, list(job.live[1:]))
    if not job.entry:
        raise Refusal(
            "input", f"{job.model.name} names no function", "write FILE.py:NAME, where NAME() returns (model, args)"
        )
    try:
        module = _run_file(job.model)
        made = getattr(module, job.entry)() if hasattr(module, job.entry) else None
    except (Exception, SystemExit) as error:
        raise Refusal("input", describe_error(error)) from error
    if not hasattr(module, job.entry):
        own = [name for name, each in vars(module).items() if getattr(each, "__module__", "") == _MODULE_NAME]
        raise Refusal("input", f"{job.model.name} has no '{job.entry}'", "it has " + ", ".join(own) if own else "")
    is_well_formed = (
        isinstance(made, tuple) and len(made) > 1 and all(isinstance(args, tuple | list) for args in made[1:])
    )
    if not isinstance(made, tuple) or not is_well_formed or not callable(made[0]):
        raise Refusal("input", f"{job.entry}() must return (model, args)", "args is a tuple, even of one: (x,)")
    return PythonModel(job.entry, made[0], [tuple(args) for args in made[1:]])


def leaf_names(function: Callable[..., Any], args: Sequence[Any], leaves_of: Callable[[Any], list[Any]]) -> list[str]:
    """A name for each array among the arguments: its parameter's, with a number if the argument holds several."""
    try:
        parameters = inspect.signature(function).parameters.values()
        names = [each.name for each in parameters if each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD)]
    except (TypeError, ValueError):
        names = []
    names += [f"arg{index}" for index in range(len(names), len(args))]
    return [leaf for name, arg in zip(names, args, strict=False) for leaf in numbered(name, len(leaves_of(arg)))]


def numbered(name: str, count: int) -> list[str]:
    return [name] if count == 1 else [f"{name}.{index}" for index in range(count)]


def python_value(text: str) -> Any:
    """An option's text as the truth value or number that it spells, or else as it is."""
    try:
        return ast.literal_eval(text.capitalize() if text.lower() in ("true", "false") else text)
    except (ValueError, SyntaxError):
        return text
