"""Offline training for polytag: corpora, the PyTorch network, distillation and export."""
