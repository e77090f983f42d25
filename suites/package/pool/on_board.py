"""Run a driver as if on a board, leaving files that show how the boards were used. Usage: on_board.py BOARD DRIVER"""

import os
import runpy
import sys
import time
from pathlib import Path

board, driver = sys.argv[1:]
log = Path(os.environ["BOARD_LOG"])
busy = log / f"busy-{board}"
busy.mkdir()  # Fails the test if another has this board.
try:
    (log / f"used-{board}-{os.getpid()}").touch()
    # The first test waits for another, so that the overlap does not depend on timing.
    deadline = time.monotonic() + 60
    while not (log / "both").exists() and time.monotonic() < deadline:
        if len(list(log.glob("busy-*"))) == 2:
            (log / "both").touch()
        time.sleep(0.01)
    runpy.run_path(driver, run_name="__main__")
finally:
    busy.rmdir()
