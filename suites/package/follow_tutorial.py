"""Do what docs/tutorial.md says, with its own commands and files, under a home folder that is thrown away."""

import os
import re
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.DOTALL)


def type_in(commands, folder, environment):
    print("$ " + commands.strip().replace("\n", "\n$ "), flush=True)
    subprocess.run(["bash", "-e", "-c", commands], cwd=folder, env=environment, check=True)


with tempfile.TemporaryDirectory() as home:
    caches = os.environ.get("XDG_CACHE_HOME", str(Path.home() / ".cache"))
    environment = os.environ | {"HOME": home, "XDG_CACHE_HOME": caches}
    in_checkout, *in_project = blocks("sh")
    type_in(in_checkout, ROOT, environment)

    project = Path(home, "my_tests")
    project.mkdir()
    (project / "CMakeLists.txt").write_text(blocks("cmake")[0])
    (project / "ffn_test.cpp").write_text("\n".join(blocks("cpp")))
    for commands in in_project:
        type_in(commands, project, environment)
    assert len(list((project / "snapshots").iterdir())) == 1
