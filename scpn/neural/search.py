"""Batched beam search over short lists. Nothing leaves the device until it ends."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import logsigmoid

from scpn.neural.batching import Batch
from scpn.neural.network import Encoded, Scpn, take
from scpn.neural.shortlists import Kind


class Beams(NamedTuple):
    scores: Tensor  # (batch, beam), best first; -inf where there are too few paths
    picks: Tensor  # (batch, beam, slots) the option taken at each slot
    margins: Tensor  # (batch, beam, slots) its score less that of the slot's first option


def beam_search(network: Scpn, batch: Batch, odds: Tensor, trust: float, beam: int) -> Beams:
    """Find the best ways to fill each plan's slots.

    Where a choice opens, an arc scores ln sigmoid(`odds` + `trust` * its margin over rejecting
    them all), so that even a lone arc has a price. Other slots score their log probability, and
    a choice's later slots keep to the arc that opened it. `odds` is (batch, slots, options).
    """
    plans, length, width = batch.word.shape
    device = batch.word.device
    words, *states = network.encode(batch)
    encoded = Encoded(words, *(tensor.repeat_interleave(beam, 0) for tensor in states))
    wide = Batch(*batch[:2], *(tensor.repeat_interleave(beam, 0) for tensor in batch[2:]))
    odds = odds.repeat_interleave(beam, 0)
    rows = plans * beam
    totals = torch.full((plans, beam), -torch.inf, device=device)
    totals[:, 0] = 0
    previous, reached = torch.zeros(2, rows, 1, dtype=torch.long, device=device)
    used = torch.zeros(rows, encoded.source.shape[1], device=device)
    arcs = torch.zeros(rows, length + 1, dtype=torch.long, device=device)  # taken, by choice
    picks = torch.zeros(rows, length, dtype=torch.long, device=device)
    margins = torch.zeros(rows, length, device=device)
    first_row = torch.arange(plans, device=device)[:, None] * beam
    state = None
    for t in range(length):
        scores, state = network(
            wide, encoded, slice(t, t + 1), previous, reached, used[:, None], state
        )
        scores, choice = scores[:, 0], wide.choice[:, t, None]  # (rows, options), (rows, 1)
        rejects = wide.kind[:, t] == Kind.REJECT
        opens, margin = rejects[:, :1], scores - scores[:, :1]
        allowed = (
            wide.offered[:, t] & ~rejects & (opens | (wide.arc[:, t] == arcs.gather(1, choice)))
        )
        within = scores.masked_fill(~allowed, -1e9).log_softmax(-1)
        gain = torch.where(opens, logsigmoid(odds[:, t] + trust * margin), within)
        paths = totals.view(rows, 1) + gain.masked_fill(~allowed, -torch.inf)
        totals, best = paths.view(plans, beam * width).topk(beam)
        parent, pick = (first_row + best // width).view(rows), (best % width).view(rows, 1)
        state, used, arcs = state[:, parent], used[parent], arcs[parent]
        picks, margins = picks[parent], margins[parent]
        picks[:, t], margins[:, t] = pick[:, 0], margin[parent].gather(1, pick)[:, 0]
        options = torch.stack([wide.word[:, t], wide.origin[:, t], wide.arc[:, t]], -1)
        previous, origin, arc = take(options, pick).unbind(-1)  # each (rows, 1)
        arcs.scatter_(1, choice, arc)
        used.scatter_add_(1, origin, torch.ones_like(used[:, :1]))
        reached = torch.where(origin > 0, origin, reached[parent])
    return Beams(totals, picks.view(plans, beam, length), margins.view(plans, beam, length))
