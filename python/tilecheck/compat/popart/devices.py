"""PopART's devices. Every IPU among them is tilecheck's simulator, and there is never any hardware."""

from __future__ import annotations

import enum
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NoReturn

from .._coverage import StandIn
from .errors import popart_exception

DeviceType = enum.Enum("DeviceType", "IpuModel Cpu Ipu OfflineIpu Sim")
DeviceConnectionType = enum.Enum("DeviceConnectionType", "Always OnDemand Never")
DeviceSelectionCriterion = enum.Enum("DeviceSelectionCriterion", "First Random")
SyncPattern = enum.Enum("SyncPattern", "Full SinglePipeline ReplicaAndLadder")

DeviceOptions = Mapping[str, int | bool | str]

_WHOLE_CHIP = 1472
_VALID_KEYS = ("compileIPUCode", "ipuVersion", "numIPUs", "tilesPerIPU")


@dataclass
class DeviceInfo(StandIn):
    type: DeviceType
    version: str = "cpu"
    numIpus: int = 1
    tilesPerIPU: int = 1
    compileIPUCode: bool = True
    isAttached: bool = True

    def attach(self) -> bool:
        self.isAttached = True
        return True

    def detach(self) -> None:
        self.isAttached = False

    def __enter__(self) -> DeviceInfo:
        return self

    def __exit__(self, *details: object) -> None:
        self.detach()


def _simulated(kind: DeviceType, options: DeviceOptions, tiles: int) -> DeviceInfo:
    if unknown := sorted(set(options) - set(_VALID_KEYS)):
        raise popart_exception(
            f"Invalid option `{unknown[0]}` for this device. Valid options: {', '.join(_VALID_KEYS)}"
        )
    return DeviceInfo(
        kind,
        version=str(options.get("ipuVersion", "ipu2")),
        numIpus=int(options.get("numIPUs", 1)),
        tilesPerIPU=int(options.get("tilesPerIPU", tiles)),
        compileIPUCode=str(options.get("compileIPUCode", True)).lower() in ("true", "1"),
    )


class DeviceManager(StandIn):
    def createCpuDevice(self) -> DeviceInfo:
        return DeviceInfo(DeviceType.Cpu)

    def createIpuModelDevice(self, options: DeviceOptions) -> DeviceInfo:
        return _simulated(DeviceType.IpuModel, options, tiles=4)

    def createSimDevice(self, options: DeviceOptions) -> DeviceInfo:
        return _simulated(DeviceType.Sim, options, tiles=4)

    def createOfflineIPUDevice(self, opts: DeviceOptions) -> DeviceInfo:
        return _simulated(DeviceType.OfflineIpu, opts, tiles=_WHOLE_CHIP)

    def setOnDemandAttachTimeout(self, attachTimeout: int) -> None:
        """There is no hardware to wait for."""

    def enumerateDevices(self, *args: object, **kwargs: object) -> list[DeviceInfo]:
        return []

    def tryAcquireAvailableDevice(self, *args: object, **kwargs: object) -> None:
        return None

    def acquireAvailableDevice(self, *args: object, **kwargs: object) -> NoReturn:
        raise popart_exception("Failed to acquire device: tilecheck has no IPU hardware. Use createIpuModelDevice.")
