"""Runs a command with the stand-ins importable, and `poprt` on the path."""

import os
import sys

from ..__main__ import become

_STAND_INS = os.path.join(os.path.dirname(__file__), "stand_ins")
_USAGE = "usage: python -m tilecheck.compat COMMAND [ARGUMENT...]"


def main(command: list[str]) -> int:
    if not command or command[0] in ("-h", "--help"):
        print(f"{_USAGE}\n{__doc__}", file=sys.stdout if command else sys.stderr)
        return 0 if command else 2
    # With this interpreter's folder on the path, `pytest` and `python` are those that have tilecheck.
    for variable, folders in (("PYTHONPATH", [_STAND_INS]), ("PATH", [_STAND_INS, os.path.dirname(sys.executable)])):
        os.environ[variable] = os.pathsep.join(filter(None, [*folders, os.environ.get(variable)]))
    try:
        become(command[0], command[1:])
    except OSError as error:
        print(f"cannot run {command[0]}: {error.strerror}\n{_USAGE}", file=sys.stderr)
        return 2


sys.exit(main(sys.argv[1:]))
