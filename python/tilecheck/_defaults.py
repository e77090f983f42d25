"""The device that a call uses if it names none. This needs no compiled library, so the pytest plug-in can set it."""

import os

chosen_device: str | None = None


def device() -> str:
    return chosen_device or os.environ.get("TILECHECK_DEVICE") or "ipu-model"
