"""The gated unit over a whole batch, with its gradient written out.

Sentences have many steps and few rows in each. Autograd would form every recurrent matrix's gradient once a
step. Here the steps pass on only the state's gradient, and each matrix gets one large product at the end.

With `unroll` in its place, a training step of the default attention model on Multi30k takes 1.09 times the
CPU time (one thread of an AMD EPYC; the same 32 batches each way, in turn). A GPU in bfloat16 uses `unroll`.
"""

from typing import Any

import torch
from torch import Tensor

from phraseloom.neural.models.prefixes import Prefixes, unroll
from phraseloom.neural.models.units import GatedUnit


class _GatedScan(torch.autograd.Function):
    """N nodes in levels; H hidden units. Every node of the first level starts from zeros."""

    @staticmethod
    def forward(
        ctx: Any, inputs: Tensor, u_gates: Tensor, u_candidate: Tensor, parents: tuple[Tensor, ...]
    ) -> Tensor:
        size, counts = len(u_gates), [len(level) for level in parents]
        gates, candidate = (part.contiguous() for part in inputs.split(2 * size, dim=1))
        before, reset_state, h = (torch.zeros_like(candidate) for _ in range(3))
        arrays = gates, *gates.chunk(2, dim=1), candidate, before, reset_state, h
        previous = None
        for parent, rz, r, z, n, old, rh, new in zip(
            parents, *(a.split(counts) for a in arrays), strict=True
        ):
            if previous is None:
                rz.sigmoid_()
            else:
                rz.addmm_(torch.index_select(previous, 0, parent, out=old), u_gates).sigmoid_()
                n.addmm_(torch.mul(r, old, out=rh), u_candidate)
            previous = torch.lerp(n.mul_(2).sigmoid_().mul_(2).sub_(1), old, z, out=new)  # tanh; see layers
        ctx.save_for_backward(u_gates, u_candidate, gates, candidate, before, reset_state)
        ctx.parents, ctx.counts = parents, counts
        return h

    @staticmethod
    def backward(ctx: Any, d_h: Tensor) -> tuple[Tensor, Tensor, Tensor, None]:
        u_gates, u_candidate, gates, candidate, before, reset_state = ctx.saved_tensors
        reset, update = gates.chunk(2, dim=1)
        # Each sum's own derivative, for all nodes at once. The loop multiplies in what comes from above.
        d_sums = gates.new_empty(len(gates), 3 * len(u_gates))
        d_gates, d_candidate = d_sums.split(gates.shape[1], dim=1)
        d_reset, d_update = d_gates.chunk(2, dim=1)
        admitted = 1 - update
        torch.addcmul(reset_state, reset_state, reset, value=-1, out=d_reset)
        torch.mul((before - candidate).mul_(update), admitted, out=d_update)
        torch.addcmul(admitted, admitted * candidate, candidate, value=-1, out=d_candidate)
        arrays = d_h.clone(), reset, update, d_gates, d_reset, d_update, d_candidate
        levels = list(zip(*(array.split(ctx.counts) for array in arrays), strict=True))
        back_gates, back_candidate = u_gates.T.contiguous(), u_candidate.T.contiguous()
        for depth in reversed(range(len(levels))):
            d_new, r, z, d_rz, d_r, d_z, d_n = levels[depth]
            d_z.mul_(d_new)
            d_n.mul_(d_new)
            if depth:
                d_rh = d_n @ back_candidate
                d_r.mul_(d_rh)
                d_old = d_rh.mul_(r).addcmul_(d_new, z).addmm_(d_rz, back_gates)
                levels[depth - 1][0].index_add_(0, ctx.parents[depth], d_old)
        return d_sums, before.T @ d_gates, reset_state.T @ d_candidate, None


def scan(unit: GatedUnit, prefixes: Prefixes, inputs: Tensor) -> Tensor:
    """What `unroll` gives from first states of zeros: [N, H]."""
    if torch.is_autocast_enabled(inputs.device.type):  # products in place need one type throughout
        at_zero = prefixes._replace(parents=(prefixes.parents[0] * 0, *prefixes.parents[1:]))
        return unroll(unit, at_zero, inputs, inputs.new_zeros(1, unit.size))
    return _GatedScan.apply(inputs, unit.u_gates, unit.u_candidate, prefixes.parents)
