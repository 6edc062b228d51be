"""From text to the examples that a network trains on."""
