"""From token sequences to ranked n-best lists."""
