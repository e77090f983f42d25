"""`poprt.compiler`"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from ... import _core, _settings
from .._coverage import Settings, StandIn


@dataclass
class CompilerOptions(Settings):
    ipu_version: str = "ipu2"
    num_ipus: int = 1
    batches_per_step: int = 1
    partials_type: str = "half"
    available_memory_proportion: float = 0.6
    num_io_tiles: int = 0


@dataclass
class Executable(StandIn):
    _session: _core.Session


class Compiler(StandIn):
    @staticmethod
    def compile(model: bytes | str, outputs: Sequence[str], options: CompilerOptions | None = None) -> Executable:
        options = options or CompilerOptions()
        settings = _settings.open_options(
            "ipu-model",
            options={
                "ipuVersion": options.ipu_version,
                "numIPUs": options.num_ipus,
                "numIOTiles": options.num_io_tiles,
                "batchesPerStep": options.batches_per_step,
                "partialsType": options.partials_type,
                "availableMemoryProportion": options.available_memory_proportion,
            },
        )
        for name in outputs:
            settings.options.add_anchor(name, _core.AnchorKind.ALL, 0)
        source = _core.Model.from_bytes(model) if isinstance(model, bytes) else _core.Model.load(model)
        session = _core.Session.of_model(source, settings)
        session.prepare()
        return Executable(session)

    @staticmethod
    def compile_and_export(
        model: bytes | str, outputs: Sequence[str], filename: str, options: CompilerOptions | None = None
    ) -> None:
        Compiler.compile(model, outputs, options)._session.save_executable(filename)
