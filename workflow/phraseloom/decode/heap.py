"""A binary max-heap of integers, in an array whose size the caller keeps."""

import numpy as np

from phraseloom.arrays import Records
from phraseloom.kernels import inline

ENTRY = np.dtype([("priority", np.float64), ("number", np.int64)])


@inline
def push(heap: Records, size: int, priority: float, number: int) -> int:
    """Add `number`, and return the new size."""
    place = size
    while place and heap[(place - 1) >> 1].priority < priority:
        heap[place] = heap[(place - 1) >> 1]
        place = (place - 1) >> 1
    heap[place].priority, heap[place].number = priority, number
    return size + 1


@inline
def pop(heap: Records, size: int) -> int:
    """Remove `heap[0]`, and return the new size."""
    size -= 1
    place, child = 0, 1
    while child < size:
        child += heap[child + 1].priority > heap[child].priority
        if heap[child].priority <= heap[size].priority:
            break
        heap[place] = heap[child]
        place, child = child, 2 * child + 1
    heap[place] = heap[size]
    return size
