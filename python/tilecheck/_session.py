"""Compiling a model, running it, and checking that compiling kept its results."""

from __future__ import annotations

import threading
import weakref
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from . import _core, _models, _settings
from ._errors import InputError, warn
from ._report import Report
from ._results import Verification
from ._settings import Dims, Options, Path

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from ._arrays import Array
    from ._live import LiveSession


_LIVE_DEVICES = ("inductor", "xla")


class _LibrarySession:
    """A model that is a graph, or that has been exported as one."""

    def __init__(self, model: object, args: tuple[object, ...], settings: _core.OpenOptions) -> None:
        self._source = _models.source_of(model, args, settings)
        if self._source.folder:
            weakref.finalize(self, self._source.folder.cleanup)
        self._args, self._settings = args, settings
        self._native = self._source.session(settings)
        self.prepare, self.report = self._native.prepare, self._native.report

    def run(self, inputs: Mapping[str, ArrayLike], name: str) -> dict[str, Array]:
        from . import _arrays

        return _arrays.run(self._native, inputs, name)

    def compare(
        self, inputs: Mapping[str, ArrayLike], expected: Mapping[str, ArrayLike], reference: object, name: str
    ) -> dict[str, Array]:
        from . import _arrays

        tensors = _arrays.to_inputs(self._native, {**self._source.example_inputs, **inputs})
        with _models.reference_model(reference, self._args, self._settings) as model:
            return _arrays.to_arrays(self._native.compare(tensors, _arrays.to_tensors(expected), model, name))

    def run_on_examples(self) -> None:
        if self._source.example_inputs:
            self.run(self._source.example_inputs, "")
        else:
            self._native.run(self._native.random_inputs(), "")


class Session:
    """One model on one device: prepare it, run it, and read its report. Several threads may share one.

    It takes what `compile()` takes. `anchors` names inner tensors that `run()` is to return with the outputs.
    """

    def __init__(
        self,
        model: object,
        *args: object,
        device: str | None = None,
        dims: Dims | None = None,
        options: Options | None = None,
        plugins: Sequence[Path] = (),
        anchors: Sequence[str] = (),
        more_args: Sequence[Sequence[object]] = (),
    ) -> None:
        __tracebackhide__ = True
        settings = _settings.open_options(device, dims, options, plugins)
        for tensor in _settings.strings(anchors):
            settings.options.add_anchor(tensor, _core.AnchorKind.ALL, 0)
        self._lock = threading.Lock()
        self._inner: _LibrarySession | LiveSession
        if callable(model) and settings.device.partition(":")[0] in _LIVE_DEVICES:
            from . import _live

            if dims or plugins or anchors:
                raise InputError(f"the device {settings.device} takes no dims, plug-ins or anchors")
            texts = {key: _settings.option_text(key, value) for key, value in (options or {}).items()}
            self._inner = _live.LiveSession(settings.device, model, [args, *map(tuple, more_args)], texts)
        elif more_args:
            raise InputError("more_args are for a torch model on the device inductor\n  fix: drop them")
        else:
            self._inner = _LibrarySession(model, args, settings)

    def prepare(self) -> None:
        """Compiles. Raises OutOfMemoryError if the model does not fit; the report can still be read then."""
        __tracebackhide__ = True
        with self._lock:
            self._inner.prepare()

    def run(self, inputs: Mapping[str, ArrayLike], name: str = "") -> dict[str, Array]:
        """Runs on arrays of exactly the model's types and shapes, and adds a run of that name to the report.

        A type that NumPy lacks, such as bfloat16 or int4, goes in and comes out as float32, int8 or uint8.
        """
        __tracebackhide__ = True
        with self._lock:
            return self._inner.run(inputs, name)

    def compare(
        self,
        inputs: Mapping[str, ArrayLike] | None = None,
        *,
        expected: Mapping[str, ArrayLike] | None = None,
        reference: object = None,
        name: str = "",
    ) -> dict[str, Array]:
        """As `run()`, and the report gains `outputs.nonfinite` and, with `expected` or `reference`, `accuracy.*`.

        `reference` is a model, such as the original of a quantised one. Inputs that are left out are the example
        arguments, or else seeded random.
        """
        __tracebackhide__ = True
        if expected is not None and not expected:
            raise InputError("expected holds no outputs\n  fix: give an array for each, by its name")
        with self._lock:
            return self._inner.compare(inputs or {}, expected or {}, reference, name)

    def report(self) -> Report:
        """What was compiled, and every run so far. Raises NotPreparedError before `prepare()`."""
        __tracebackhide__ = True
        with self._lock:
            return Report(self._inner.report())


def compile(
    model: object,
    *args: object,
    device: str | None = None,
    dims: Dims | None = None,
    options: Options | None = None,
    plugins: Sequence[Path] = (),
    more_args: Sequence[Sequence[object]] = (),
    inputs: Mapping[str, ArrayLike] | None = None,
    expected: Mapping[str, ArrayLike] | None = None,
    reference: object = None,
) -> Report:
    """Compiles a model and gives its report. Raises OutOfMemoryError, which has the report, if it does not fit.

    model: a path, bytes or an `onnx.ModelProto`; or a torch or JAX module or function, followed by example `args`.
    device: by default pytest's `--tilecheck-device`, then `TILECHECK_DEVICE`, then "ipu-model".
    dims: the sizes of open dimensions, such as `{"batch": 1}`.
    options: the command's option keys, such as `{"precision": "fp16"}`. With "repeat", the model is also run and timed.
    plugins: shared libraries with patterns or ops.
    more_args: on "inductor", the arguments of further calls, which is how recompiles show.
    inputs, expected, reference: with any of these, the model is run and its outputs judged; see `Session.compare()`.
    """
    __tracebackhide__ = True
    session = Session(model, *args, device=device, dims=dims, options=options, plugins=plugins, more_args=more_args)
    session.prepare()
    if inputs is not None or expected is not None or reference is not None:
        session.compare(inputs, expected=expected, reference=reference)
    elif options and "repeat" in options:
        session._inner.run_on_examples()
    report = session.report()
    warn(report.warnings)
    return report


def verify(
    model: object,
    *args: object,
    device: str | None = None,
    against: str | None = None,
    inputs: Mapping[str, ArrayLike] | None = None,
    rtol: float | None = None,
    atol: float | None = None,
    dims: Dims | None = None,
    options: Options | None = None,
    plugins: Sequence[Path] = (),
    suggest: bool = False,
    reference: object = None,
) -> Verification:
    """Whether compiling kept the model's results. If not, the verdict names the first pass and tensor that differ.

    It compares with the model before any pass, with the device `against`, or with the model `reference`. Inputs that
    are left out are a torch model's example arguments, or else seeded random. With `suggest`, a failure in float16
    comes with the few ops that must stay in float32.
    """
    __tracebackhide__ = True
    from . import _arrays

    settings = _settings.open_options(device, dims, options, plugins)
    source = _models.source_of(model, args, settings)
    given = {**source.example_inputs, **(inputs or {})}
    try:
        tensors = _arrays.to_tensors(given)
        with _models.reference_model(reference, args, settings) as original:
            result = _core.verify(source.model(), settings, against or "", tensors, rtol, atol, suggest, original)
    finally:
        if source.folder:
            source.folder.cleanup()
    warn(result.warnings)
    other = against or ("the model before passes" if reference is None else "the reference")
    title = f"{settings.device} against {other}"
    verdict = Verification(result.passed, f"{title}: {result.message}")
    verdict.keep_in_float32 = result.keep_in_float32
    return verdict
