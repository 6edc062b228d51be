"""The training loop, with its checkpoints and its GPU path."""
