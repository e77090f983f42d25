"""Where snapshots are kept: snapshots/MODULE/TEST[.NAME].DEVICE.TARGET.json, beside the test's module."""

import hashlib
import re
from pathlib import Path

import pytest

_LONGEST_PART = 80


def file_name_part(text: str) -> str:
    """Safe in a file's name, and without a dot. Text that had to change gains a hash, so that no two collide."""
    safe = re.sub(r"[^A-Za-z0-9_-]", "_", text)[:_LONGEST_PART]
    return safe if safe == text else f"{safe.rstrip('_')}-{hashlib.sha256(text.encode()).hexdigest()[:6]}"


def folder_of(module: Path) -> Path:
    return module.parent / "snapshots" / module.stem


def owner_of_test(item: pytest.Item) -> str:
    """The path of the test's snapshots, up to the first dot of their names."""
    classes = [node.name for node in item.listchain() if isinstance(node, pytest.Class)]
    return str(folder_of(item.path) / file_name_part("-".join([*classes, item.name])))


def owner_of_file(snapshot: Path) -> str:
    return str(snapshot.with_name(snapshot.name.partition(".")[0]))
