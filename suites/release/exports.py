"""The library exports each function that the public headers declare, and no other.

Usage: exports.py LIBRARY INCLUDE_FOLDER... Clang says what the headers declare. The status is 77 if it is absent.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

FUNCTIONS = {"FunctionDecl", "CXXMethodDecl", "CXXConstructorDecl", "CXXDestructorDecl"}


def output(*command, text=None):
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout


def demangled(names):
    """A constructor has several symbols, which all read the same."""
    return set(output("c++filt", text="\n".join(names)).splitlines())


def functions_without_a_body(node):
    children = node.get("inner", [])
    if node.get("kind") in FUNCTIONS:
        has_body = any(child.get("kind") == "CompoundStmt" for child in children)
        needs_none = any(node.get(key) for key in ("isImplicit", "explicitlyDefaulted", "explicitlyDeleted", "pure"))
        if not has_body and not needs_none and "mangledName" in node:
            yield node["mangledName"]
    elif not node.get("kind", "").endswith("TemplateDecl"):
        for child in children:
            yield from functions_without_a_body(child)


def declared(folders):
    headers = [header for folder in folders for header in sorted(Path(folder, "tilecheck").glob("*.h"))]
    flags = ["-std=c++20", "-w", "-fsyntax-only", "-Xclang", "-ast-dump=json", "-Xclang", "-ast-dump-filter=tilecheck"]
    source = "".join(f'#include "{header}"\n' for header in headers)
    dump = output("clang++-19", *flags, *(f"-I{folder}" for folder in folders), "-x", "c++", "-", text=source)
    namespaces = json.loads("[" + dump.replace("\n}\n{", "\n},\n{") + "]")
    return demangled(name for namespace in namespaces for name in functions_without_a_body(namespace))


def exported(library):
    symbols = [line.split()[-1] for line in output("nm", "--dynamic", "--defined-only", library).splitlines()]
    assert all("9tilecheck" in symbol[:16] for symbol in symbols), "it exports names from outside its namespace"
    return demangled(symbol for symbol in symbols if not symbol.startswith("_ZT"))  # Not type information.


if __name__ == "__main__":
    if not shutil.which("clang++-19"):
        print("skipped: clang++-19 is not installed")
        sys.exit(1 if "TILECHECK_REQUIRE_ALL" in os.environ else 77)
    wanted, found = declared(sys.argv[2:]), exported(sys.argv[1])
    assert len(wanted) > 50, "the headers were not read"
    for name in sorted(wanted - found):
        print("declared, but not exported:", name)
    for name in sorted(found - wanted):
        print("exported, but not declared:", name)
    print(len(wanted), "functions are declared")
    sys.exit(wanted != found)
