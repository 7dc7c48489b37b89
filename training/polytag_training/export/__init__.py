"""From a PyTorch network to an int8 ONNX bundle, and back."""
