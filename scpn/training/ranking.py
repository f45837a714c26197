"""Fitting the weights that judge an edit, on edits of held-out sentences labelled by teachers."""

import math
import random
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from grammar.analysis import Analysis
from grammar.progress import log
from pivot.planning.agreement import agree
from pivot.planning.edits import Edit
from pivot.planning.features import DEFAULT_WEIGHTS
from pivot.planning.planner import PivotPlanner, make_plan
from scpn.model import Weights
from scpn.neural.shortlists import Source
from scpn.realizers import Blend, ScpnRealizer
from scpn.text.splicing import apply_edits, splice
from scpn.training import teachers

Floats = NDArray[np.float64]

_EDITS_PER_SENTENCE = 3
_TOLERATED_SURPRISE = 3.0  # nats that an edit may add and still count as half fluent
_PRIOR_STRENGTH = 2.0


class Trial(NamedTuple):
    """One edit, alone in its sentence."""

    analysis: Analysis
    edit: Edit
    source: str
    output: str


def _lot(text: str, edit: Edit) -> float:
    """An edit's place in the draw. It has a seed of its own, so other edits do not shift it."""
    return random.Random(f"{text} {edit.start} {edit.words}").expovariate(math.exp(edit.logit))


def draw_trials(sentences: Sequence[tuple[str, Analysis]], planner: PivotPlanner) -> list[Trial]:
    """A few edits of each sentence, the likelier ones more often."""
    trials = []
    for text, analysis in sentences:
        edits = sorted(planner.edits(analysis), key=partial(_lot, text))
        for edit in edits[:_EDITS_PER_SENTENCE]:
            plan = make_plan(analysis.tree, [[edit]])
            words = agree(
                plan.best_words(analysis.tree.words), plan, planner.known.lexicon, analysis.fixed
            )
            changes = splice(text, analysis, plan, words, [0])
            trials.append(Trial(analysis, edit, text, apply_edits(text, changes)))
    return trials


def ask_teachers(pairs: Sequence[tuple[str, str]], device: torch.device) -> Floats:
    """From 0 to 1: whether each pair entails both ways, and the second reads as well."""
    both_ways = teachers.entailment([*pairs, *((b, a) for a, b in pairs)], device)
    sentences = sorted({sentence for pair in pairs for sentence in pair})
    cost = dict(zip(sentences, teachers.surprisal(sentences, device), strict=True))
    added = np.array([cost[output] - cost[source] for source, output in pairs])
    labels: Floats = both_ways.reshape(2, -1).min(0) ** 2 * expit(_TOLERATED_SURPRISE - added)
    return labels


def fit_logistic(features: Floats, labels: Floats, prior: Floats) -> Floats:
    """Logistic regression on labels from 0 to 1, with weights drawn towards `prior`."""

    def cost(weights: Floats) -> tuple[float, Floats]:
        logits, drift = features @ weights, weights - prior
        loss = (
            np.logaddexp(0, logits) - labels * logits
        ).sum() + _PRIOR_STRENGTH * drift @ drift / 2
        return loss, features.T @ (expit(logits) - labels) + _PRIOR_STRENGTH * drift

    fitted: Floats = minimize(cost, prior, jac=True, method="BFGS").x
    return fitted


def fit_weights(trials: Sequence[Trial], labels: Floats, realizer: ScpnRealizer) -> Weights:
    """First the planner's weights, then how far the SCPN's verdict should move the planner's."""
    features = np.array([trial.edit.features for trial in trials])
    edit = fit_logistic(features, labels, np.array(list(DEFAULT_WEIGHTS.values())))
    jobs = [
        (
            Source(t.analysis.tree.words, t.analysis.supertags),
            make_plan(t.analysis.tree, [[t.edit]]),
        )
        for t in trials
    ]
    margins = [found[0].margins[0] for found in realizer.realize(jobs, Blend(), beam=1)]
    both = np.stack([features @ edit, margins, np.ones(len(trials))], axis=1)
    blend = fit_logistic(both, labels, np.array(Blend()))
    for name, logits in (("planner", both[:, 0]), ("planner and SCPN", both @ blend)):
        best = np.argsort(-logits)[: 1 + len(trials) // 5]
        log.info(
            "%s: mean label %.3f in the best fifth, %.3f in all",
            name,
            labels[best].mean(),
            labels.mean(),
        )
    named = dict(zip(DEFAULT_WEIGHTS, edit.round(3).tolist(), strict=True))
    return Weights(replace(Weights().planner, edit=named), Blend(*blend.round(3).tolist()))
