"""Serves one of the drivers for real compilers. Usage: python -m tilecheck.drivers NAME[:ARGUMENT]"""

import sys

from .built_in import open_driver
from .protocol import serve


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    serve(lambda: open_driver(sys.argv[1]))


if __name__ == "__main__":
    main()
