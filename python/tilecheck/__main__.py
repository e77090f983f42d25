"""The `tilecheck` command. The package carries the program, and this becomes it."""

import os
import signal
import sys
from collections.abc import Sequence
from typing import NoReturn

PROGRAM = os.path.join(os.path.dirname(__file__), "bin", "tilecheck")


def become(program: str, arguments: Sequence[str]) -> NoReturn:
    """Replaces this process, so that signals and the exit status are the program's own."""
    os.environ["TILECHECK_HOST_PYTHON"] = sys.executable
    # The loader finds the program's libraries from its folder, which in a chroot without /proc it cannot work out.
    os.environ["LD_ORIGIN_PATH"] = os.path.dirname(PROGRAM)
    # Python ignores these, and a program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execvp(program, [program, *arguments])


def main() -> NoReturn:
    become(PROGRAM, sys.argv[1:])


if __name__ == "__main__":
    main()
