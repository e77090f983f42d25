"""tilecheck's driver for ONNX Runtime. Usage: python3 onnxruntime_driver [PROVIDER]"""

from __future__ import annotations

import json
import os
import sys
import traceback

from protocol import Message, Refusal


def main() -> None:
    # Providers print from C++, so standard output is set aside before any is loaded.
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    driver = None
    for line in sys.stdin.buffer:
        request = json.loads(line)
        reply: Message
        try:
            if driver is None:
                from compiler import Driver

                driver = Driver(sys.argv[1] if len(sys.argv) > 1 else "CPU")
            reply = driver.answer(request)
        except ImportError as error:
            reply = {"error": f"{sys.executable}: {error}", "kind": "unavailable"}
        except Refusal as refusal:
            reply = {"error": refusal.what, "kind": refusal.kind, "fix": refusal.fix}
        except Exception as error:
            traceback.print_exc()
            reply = {"error": str(error) or type(error).__name__}
        print(json.dumps(reply), file=replies, flush=True)


if __name__ == "__main__":
    main()
