"""Does a score drift with a variable that should not matter, such as the number of clusters?"""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse, stats
from statsmodels.regression.linear_model import OLS

from cbval.core.arrays import Array, Bools, Floats, Ints
from cbval.stats.inference import bonferroni, pearson, spearman, t_critical, t_interval
from cbval.stats.verdicts import Standard, Verdict

#: The graphs that keep a finite score are no random sample, so drift is not cleared where a larger share has none.
MOST_DROPPED = 0.1
_MOST_LEVELS = 30
_FEWEST_PER_LEVEL = 5
_ROUNDING = 1e-12


@dataclass(frozen=True)
class CurvePoint:
    """One level of x: the mean score with its 95% interval, the scores' standard deviation, and the fitted curve."""

    x: float
    rows: int
    mean: float
    low: float
    high: float
    deviation: float
    fitted: float


@dataclass
class Trend:
    """A score's dependence on x. Every ``low`` and ``high`` bounds a 95% interval.

    ``effect`` is the mean score's change from the lowest x to the highest, in the metric's units,
    oriented so that a positive effect favours more clusters. ``rise`` and ``fall`` are the fitted
    curve's largest changes for and against more clusters. Correlations, ``slope`` and ``curve`` are not oriented.
    """

    rows: int
    dropped: int
    verdict: Verdict = "inconclusive"
    effect: float = math.nan
    low: float = math.nan
    high: float = math.nan
    margin: float = math.nan
    rise: float = math.nan
    fall: float = math.nan
    pearson: float = math.nan
    pearson_low: float = math.nan
    pearson_high: float = math.nan
    spearman: float = math.nan
    spearman_low: float = math.nan
    spearman_high: float = math.nan
    slope: float = math.nan
    slope_low: float = math.nan
    slope_high: float = math.nan
    #: That the curve is flat, after the correction for multiplicity.
    p_adjusted: float = math.nan
    curve: list[CurvePoint] = field(default_factory=list)


def trend(
    x: Array,
    scores: Floats,
    *,
    sign: int,
    standard: Standard,
    groups: Array | None = None,
    reverse: bool = False,
    ceiling: float = math.inf,
) -> Trend:
    """Judge ``scores`` against ``x``. ``sign`` is the metric's; ``reverse`` says a larger x is coarser.

    Rows of one graph share a value of ``groups``, and errors are then clustered by it. Scores that are
    not finite are dropped and counted, and no verdict rests on fewer than half of the rows. Drift is negligible only if
    it is also shown to stay under ``ceiling``, so that a score cannot hide it in noise of its own.
    """
    finite = np.isfinite(scores)
    # The rows of one graph are its clusters or its damage, where a score may be undefined for all of one size.
    has_gap = groups is None and _often_dropped_somewhere(x, finite)
    result = Trend(rows=int(finite.sum()), dropped=int((~finite).sum()))
    x, y = np.asarray(x, np.float64)[finite], scores[finite]
    group = None if groups is None else np.unique(groups[finite], return_inverse=True)[1]
    units = len(y) if group is None else int(group.max(initial=-1)) + 1
    if units < _FEWEST_PER_LEVEL:
        return result
    levels = _Levels(x, y, group)
    if len(levels.x) < 2:
        return result

    # A floor keeps rounding from convicting. It must not acquit, or a large constant would hide any drift.
    margin = standard.margin * levels.pooled_deviation
    result.margin = max(margin, 1e-9 * float(np.abs(y).max()), 1e-12)
    ceiling = min(ceiling, margin)
    if np.ptp(y) <= _ROUNDING * np.abs(y).max(initial=1):
        result.effect = result.low = result.high = result.rise = result.fall = 0.0
        result.verdict = "negligible"
        result.curve = levels.curve(fitted=levels.mean)
    else:
        result.pearson, result.pearson_low, result.pearson_high = pearson(x, y, group)
        result.spearman, result.spearman_low, result.spearman_high = spearman(x, y, group)
        line = _regress(np.column_stack([np.ones_like(x), x - x.mean()]), y, group)
        result.slope = float(line.params[1])
        result.slope_low, result.slope_high = line.conf_int()[1].tolist()
        cubic = _Cubic(x, y, group, levels)
        result.p_adjusted = bonferroni(cubic.p_flat, standard.family)
        result.curve = levels.curve(fitted=cubic.fitted)
        _judge(result, levels, cubic, -sign if reverse else sign, standard.level, ceiling)
    if result.dropped > result.rows or (has_gap and result.verdict == "negligible"):
        result.verdict = "inconclusive"
    return result


def _often_dropped_somewhere(x: Array, finite: Bools) -> bool:
    """Whether many scores are missing at some value of x, which a verdict on the whole range would then pass over."""
    _, level, rows = np.unique(x, return_inverse=True, return_counts=True)
    return bool(np.any((rows >= _FEWEST_PER_LEVEL) & (np.bincount(level, ~finite) > MOST_DROPPED * rows)))


class _Levels:
    """The mean score at each value of x, or in each quantile bin if there are many. No shape is assumed."""

    def __init__(self, x: Floats, y: Floats, group: Ints | None) -> None:
        values, level = np.unique(x, return_inverse=True)
        if len(values) > _MOST_LEVELS:
            bins = int(np.clip(len(x) // (4 * _FEWEST_PER_LEVEL), 2, _MOST_LEVELS))
            cuts = np.quantile(x, np.linspace(0, 1, bins + 1)[1:-1])
            level = np.unique(np.searchsorted(cuts, values), return_inverse=True)[1][level]
        rows = np.bincount(level)
        mean = np.bincount(level, y) / rows
        residual = y - mean[level]
        squares = np.bincount(level, residual**2)
        unit = np.arange(len(y)) if group is None else group
        influence = sparse.csr_array((residual / rows[level], (unit, level)))
        units = np.bincount(influence.indices, minlength=len(rows))
        kept = units >= max(_FEWEST_PER_LEVEL, np.median(units) / 5)

        self.rows, self.mean, self.x = rows[kept], mean[kept], (np.bincount(level, x) / rows)[kept]
        self.df = units[kept] - 1
        self.deviations = np.sqrt(squares[kept] / (self.rows - 1))
        self.pooled_deviation = math.sqrt(squares.sum() / max(len(y) - len(rows), 1))
        correction = np.sqrt(1 + 1 / self.df)
        self.covariance = (influence.T @ influence).toarray()[np.ix_(kept, kept)] * np.outer(correction, correction)

    def curve(self, fitted: Floats) -> list[CurvePoint]:
        half_width = t_critical(0.025, self.df) * np.sqrt(np.diag(self.covariance))
        columns = self.x, self.rows, self.mean, self.mean - half_width, self.mean + half_width, self.deviations, fitted
        return [CurvePoint(*point) for point in zip(*(each.tolist() for each in columns), strict=True)]


class _Cubic:
    """A polynomial of degree 3 or less, at the levels. ``p_flat`` is that of Wald's test that it is constant."""

    def __init__(self, x: Floats, y: Floats, group: Ints | None, levels: _Levels) -> None:
        self.degree = min(3, len(levels.x) - 1)
        # Scores tend to change fastest at few clusters, which a cubic follows better on a log scale.
        scale = np.log if x.min() > 0 else np.asarray

        def powers(values: Floats) -> Floats:
            return np.polynomial.polynomial.polyvander((scale(values) - scale(x).mean()) / scale(x).std(), self.degree)

        fit, grid = _regress(powers(x), y, group), powers(levels.x)
        self.df = fit.df_resid if group is None else group.max()
        self.fitted: Floats = grid @ fit.params
        self.covariance = grid @ fit.cov_params() @ grid.T
        slopes, covariance = fit.params[1:], fit.cov_params()[1:, 1:]
        wald = slopes @ np.linalg.pinv(covariance) @ slopes if levels.pooled_deviation else math.inf
        self.p_flat = float(stats.f.sf(wald / self.degree, self.degree, self.df))


def _judge(result: Trend, levels: _Levels, cubic: _Cubic, orientation: int, alpha: float, ceiling: float) -> None:
    """Fill in the effect and the verdict, which is wrong with a chance of at most ``alpha``."""
    fitted = _changes(orientation * cubic.fitted, cubic.covariance)
    raw = _changes(orientation * levels.mean, levels.covariance)
    result.rise = max(float(fitted.size.max()), 0.0)
    result.fall = max(float(-fitted.size.min()), 0.0)
    # From the raw means: where a cubic misses the shape, its narrow interval misses the truth.
    first_to_last = len(levels.x) - 2
    df = min(levels.df[0], levels.df[-1])
    result.effect, result.low, result.high = t_interval(raw.size[first_to_last], raw.error[first_to_last], df)

    # The curve (Scheffe) and the raw means (Bonferroni) each get half of the error rate.
    fitted_slack = fitted.error * math.sqrt(cubic.degree * stats.f.isf(alpha / 2, cubic.degree, cubic.df))
    raw_slack = raw.error * t_critical(alpha / (4 * len(raw.size)), levels.df.min())
    shown_rise = max(np.max(fitted.size - fitted_slack), np.max(raw.size - raw_slack))
    shown_fall = max(np.max(-fitted.size - fitted_slack), np.max(-raw.size - raw_slack))
    # Of the raw means, since a cubic smooths a spike away. Every pair must pass, so no correction is needed.
    largest_possible = np.max(np.abs(raw.size) + raw.error * t_critical(alpha, levels.df.min()))

    if max(shown_rise, shown_fall) > result.margin:
        rises = shown_rise >= shown_fall
        # A cubic can wiggle where the truth does not, so only the raw means can show a reversal.
        backwards = -raw.size if rises else raw.size
        if np.any(backwards > np.maximum(raw_slack, result.margin / 2)):
            result.verdict = "non_monotone"
        else:
            result.verdict = "favours_more" if rises else "favours_fewer"
    elif largest_possible < ceiling:
        result.verdict = "negligible"


class _Changes(NamedTuple):
    """The change from each level to each later one, those from the first level first, and its standard error."""

    size: Floats
    error: Floats


def _changes(values: Floats, covariance: Floats) -> _Changes:
    start, stop = np.triu_indices(len(values), 1)
    variance = covariance[start, start] + covariance[stop, stop] - 2 * covariance[start, stop]
    return _Changes(values[stop] - values[start], np.sqrt(variance.clip(min=0)))


def _regress(design: Floats, y: Floats, group: Ints | None) -> Any:
    if group is None:
        return OLS(y, design, hasconst=True).fit(cov_type="HC3", use_t=True)
    return OLS(y, design, hasconst=True).fit(cov_type="cluster", cov_kwds={"groups": group}, use_t=True)
