"""Small ONNX models, and the command, for the tests of this folder."""

import subprocess
import sys

import onnx.parser


def parse(signature, body, name="net"):
    """A node is named after its first result."""
    return onnx.parser.parse_model(f'<ir_version: 9, opset_import: ["": 19]> {name} {signature} {{ {body} }}')


SQUARES = "(float[64,64] a, float[64,64] b) => (float[64,64] y)"
SMALL = parse(SQUARES, "y = MatMul(a, b)")
GROWN = parse(SQUARES, "extra = MatMul(a, a)  y = MatMul(extra, b)")
TOO_LARGE = parse("(float[1024,1024] a) => (float[1024,1024] y)", "y = Add(a, a)")


def command(*arguments):
    return subprocess.run([sys.executable, "-m", "tilecheck", *map(str, arguments)], capture_output=True, text=True)
