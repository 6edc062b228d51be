"""Small functions of the networks, in the forms that are quickest on a CPU."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import torch
from torch import Tensor, nn

from phraseloom.neural.sequences import END

SHARPNESS = 12.0  # nats between the same direction and one at right angles

_noise: ContextVar[torch.Generator | None] = ContextVar("noise", default=None)


@contextmanager
def dropout_seed(seed: int) -> Iterator[None]:
    """Give this thread's dropout a random stream of its own, so that no other thread can disturb it."""
    token = _noise.set(torch.Generator().manual_seed(seed))
    try:
        yield
    finally:
        _noise.reset(token)


def embed(embedding: nn.Embedding, ids: Tensor) -> Tensor:
    """[N] -> [N, E]. On a CPU the gradient is sparse, which spares a pass over the whole matrix."""
    if ids.is_cpu:
        return nn.functional.embedding(ids, embedding.weight, sparse=True)
    return embedding.weight.index_select(0, ids)


def tanh(x: Tensor) -> Tensor:
    """The hyperbolic tangent, by way of the sigmoid where torch computes that several times faster."""
    if x.is_cpu and x.dtype == torch.float32:
        return (2 * x).sigmoid_().mul(2).sub_(1)
    return torch.tanh(x)


def maxout(x: Tensor) -> Tensor:
    """[N, 2M] -> [N, M]: the larger of inputs `i` and `M + i`, in a form with a cheap gradient."""
    first, second = x.chunk(2, dim=1)
    return second + (first - second).relu_()


class Dropout(nn.Module):
    """Dropout that spends one random byte on each activation; on a CPU torch's own costs a matrix product."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.dropped = round(rate * 256)  # of a byte's values

    def forward(self, x: Tensor) -> Tensor:
        if not self.training or not self.dropped:
            return x
        if not x.is_cpu:
            return nn.functional.dropout(x, self.dropped / 256)
        bits = torch.empty(x.numel() // 8 + 1, dtype=torch.int64).random_(
            -(2**63), None, generator=_noise.get()
        )
        values = bits.view(torch.uint8)[: x.numel()].view(x.shape).to(x.dtype)
        return x * values.ge_(self.dropped).mul_(256 / (256 - self.dropped))


def bag_of_words(embedding: nn.Embedding, ids: Tensor) -> Tensor:
    """[B, L] -> [B, E]: the summed embeddings of each row's words, without its end and its padding."""
    vectors = embed(embedding, ids.clamp(min=END).flatten()).view(*ids.shape, -1)
    return (vectors * (ids > END)[..., None]).sum(dim=1)


def closeness(first: Tensor, second: Tensor) -> Tensor:
    """[B]: minus the cosine distance of each row's two vectors, on the scale of a log-probability."""
    return SHARPNESS * (nn.functional.cosine_similarity(first, second).float() - 1).clamp(max=0)


def matching(first: Tensor, second: Tensor) -> Tensor:
    """[B]: the log-probability, by `closeness`, that a vector picks its own row's among the other side's."""
    cosines = (
        SHARPNESS * (nn.functional.normalize(first, dim=1) @ nn.functional.normalize(second, dim=1).T).float()
    )
    return (cosines.log_softmax(dim=0).diagonal() + cosines.log_softmax(dim=1).diagonal()) / 2
