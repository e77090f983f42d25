"""What the drivers that take ONNX share. It needs no onnx package."""
