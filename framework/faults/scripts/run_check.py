import subprocess
from typing import Any


def run(model: str, _inputs: dict[str, Any], finding: dict[str, Any]) -> dict[str, Any]:
    command = finding["check"].replace("'{}'", "{}").replace('"{}"', "{}").replace("{}", '"$1"')
    subprocess.run(["sh", "-c", command, "check", model], check=True)
    return {}
