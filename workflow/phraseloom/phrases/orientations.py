"""How a phrase stands to its neighbour in the source, in the order of the table's reordering columns."""

NAMES = "monotone", "swap", "discontinuous"
MONOTONE, SWAP, DISCONTINUOUS = range(len(NAMES))
