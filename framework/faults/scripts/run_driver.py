import json
import shlex
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy


def run(model: str, inputs: dict[str, Any], finding: dict[str, Any]) -> dict[str, Any]:
    """Asks the compiler's driver, which must see this machine's files."""
    command = shlex.split(finding["device"].removeprefix("driver:"))
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as driver,
    ):

        def ask(request: str, **fields: object) -> Any:
            assert driver.stdin and driver.stdout
            print(json.dumps({"request": request, "folder": folder, **fields}), file=driver.stdin, flush=True)
            reply = json.loads(driver.stdout.readline() or '{"error": "the driver died"}')
            if "error" in reply:
                raise SystemExit(reply["error"])
            return reply

        capabilities = ask("describe", protocol=1).get("capabilities", [])
        unused: dict[str, object] = {"dims": {}, "shapes": {}, "anchors": []}
        ask("compile", model=model, options=finding["options"], checkOnly=False, resultsOnly=True, **unused)
        if "execution" not in capabilities:
            return {}
        files = {name: f"{folder}/in-{index}.npy" for index, name in enumerate(inputs)}
        for name, path in files.items():
            numpy.save(path, inputs[name])
        outputs = ask("run", inputs=files, warmup=0, repeat=1)["outputs"]
        return {name: numpy.load(Path(folder, path)) for name, path in outputs.items()}
