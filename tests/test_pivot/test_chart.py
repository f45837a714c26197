import random
from collections import defaultdict
from itertools import combinations

import pytest

from pivot.planning.chart import Application, best_derivations


def random_application(rng, length):
    start, end = sorted(rng.sample(range(length + 1), 2))
    cuts = sorted(rng.choices(range(start, end + 1), k=2 * rng.choice([0, 0, 1, 2])))
    gaps = tuple(
        (a, b) for a, b in zip(cuts[::2], cuts[1::2], strict=True) if 0 < b - a < end - start
    )
    return Application(start, end, gaps, rng.gauss(0, 1), rng.randint(1, 3))


def compatible(a, b):
    def within(inner, outer):
        return any(start <= inner.start and inner.end <= end for start, end in outer.gaps)

    return a.end <= b.start or b.end <= a.start or within(a, b) or within(b, a)


@pytest.mark.parametrize("k", [1, 3, 10])
@pytest.mark.parametrize("seed", range(30))
def test_the_chart_holds_the_k_best_of_all_compatible_sets(seed, k):
    rng = random.Random(seed)
    length, enough = rng.randint(1, 9), rng.randint(1, 5)
    applications = [random_application(rng, length) for _ in range(9)]
    expected = defaultdict(list)
    for size in range(len(applications) + 1):
        for used in combinations(range(len(applications)), size):
            chosen = [applications[number] for number in used]
            if all(compatible(a, b) for a, b in combinations(chosen, 2)):
                changed = min(sum(a.changed for a in chosen), enough)
                expected[changed].append((round(sum(a.score for a in chosen), 9), used))
    found = {
        changed: [(round(score, 9), tuple(sorted(used))) for score, used in cell]
        for changed, cell in best_derivations(applications, length, k, enough).items()
    }
    assert found == {changed: sorted(cell, reverse=True)[:k] for changed, cell in expected.items()}
