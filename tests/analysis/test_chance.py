from collections import Counter

import numpy as np
import pytest
from scipy import stats

from cbval.analysis import chance
from cbval.analysis.chance import Shuffler


@pytest.mark.parametrize("spare", [0, 0.7])
def test_lots_give_every_order_the_same_chance(monkeypatch, spare):
    monkeypatch.setattr(chance, "_SPARE", spare)
    monkeypatch.setattr(chance, "_WORTHWHILE", 0)
    shuffler, rng = Shuffler(np.array([0, 0, 0, 1, 1, 2])), np.random.default_rng(0)
    assert shuffler.lots is not None
    seen = Counter(tuple(shuffler.draw(rng).tolist()) for _ in range(3000))
    assert len(seen) == 60
    assert stats.chisquare(list(seen.values())).pvalue > 1e-6


def test_large_and_tiny_clusters_keep_their_sizes():
    sizes = [20_000, 1, 5000, 3]
    shuffler = Shuffler(np.repeat(range(4), sizes))
    assert shuffler.lots is not None
    drawn = shuffler.draw(np.random.default_rng(0))
    assert np.bincount(drawn).tolist() == sizes
    assert np.mean(drawn[:5000] == 2) == pytest.approx(0.2, abs=0.03)
