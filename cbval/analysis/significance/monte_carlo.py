"""A score against a sample of its null distribution: effect sizes and p-values."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from cbval.core.arrays import Floats
from cbval.metrics import Metric
from cbval.stats.inference import monte_carlo_p
from cbval.stats.paired import holm
from cbval.stats.ties import at_least, oriented, tied


@dataclass(frozen=True, eq=False)
class MetricTest:
    """One metric's test. ``tested`` is the score that was compared with the ``null`` scores.

    ``effect`` is its lead over the null's mean, positive when better, and ``z`` the same in the null's
    standard deviations; both leave out null scores that are not finite. ``as_good`` counts the null
    scores that reach it, and an undefined one reaches nothing. ``null_low`` and ``null_high`` hold 95%
    of the null. ``adjusted_p_value`` is Holm's, over the metrics tested.
    """

    observed: float
    tested: float
    null_mean: float
    null_deviation: float
    null_low: float
    null_high: float
    effect: float
    z: float
    as_good: int
    p_value: float
    adjusted_p_value: float
    significant: bool
    null: Floats = field(repr=False)


def monte_carlo_tests(
    metrics: Sequence[Metric],
    observed: Mapping[str, float],
    tested: Mapping[str, float],
    null: Mapping[str, Floats],
    alpha: float,
) -> dict[str, MetricTest]:
    """Test each metric in its own direction. One that is undefined as ``observed`` gets no p-value."""
    as_good = {m.name: int(at_least(oriented(m, null[m.name]), oriented(m, tested[m.name])).sum()) for m in metrics}
    p = {name: monte_carlo_p(as_good[name], len(null[name])) for name in as_good if not math.isnan(observed[name])}
    adjusted = dict(zip(p, holm(list(p.values())), strict=True))
    tests = {}
    for metric in metrics:
        name = metric.name
        finite = null[name][np.isfinite(null[name])]
        mean = deviation = low = high = math.nan
        if len(finite):
            low, high = np.quantile(finite, [0.025, 0.975]).tolist()
            constant = tied(finite.min(), finite.max())
            mean, deviation = float(finite.mean()), 0.0 if constant else float(finite.std(ddof=1))
        effect = 0.0 if tied(tested[name], mean) else metric.sign * (tested[name] - mean)
        tests[name] = MetricTest(
            observed=observed[name],
            tested=tested[name],
            null_mean=mean,
            null_deviation=deviation,
            null_low=low,
            null_high=high,
            effect=effect,
            z=effect / deviation if deviation else math.nan,
            as_good=as_good[name],
            p_value=p.get(name, math.nan),
            adjusted_p_value=adjusted.get(name, math.nan),
            significant=bool(at_least(alpha, adjusted.get(name, math.nan))),
            null=null[name],
        )
    return tests
