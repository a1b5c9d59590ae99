"""The powerlaw package's fit above a given xmin, and its likelihood ratios against other tails."""

import math
import warnings
from typing import Any

import numpy as np
import powerlaw
from scipy.special import log_ndtr, zeta

from cbval.core.arrays import Floats
from cbval.verify.degrees.histogram import TABLE, Histogram
from cbval.verify.degrees.tail import Ratio, Tail

_LOG_STEPS, _LOG_WEIGHTS = np.polynomial.legendre.leggauss(96)


def package_fit(data: Histogram, tail: Tail) -> tuple[float, float, float, dict[str, Ratio]]:
    """Alpha, its standard error, the Kolmogorov-Smirnov distance, and a ratio per alternative."""
    _, above = data.split(tail.xmin)
    # The package's optimiser has absolute tolerances, so continuous data are brought to a unit scale.
    scale = 1 if tail.discrete else tail.xmin
    above = Histogram(above.values / scale, above.counts)
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        values = np.repeat(above.values, above.counts)
        fit = powerlaw.Fit(values, tail.discrete, tail.xmin / scale, estimate_discrete=False, verbose=0)
        fit.histogram, fit.supported_distributions = above, {each.name: each for each in _DISTRIBUTIONS}
        ratios = {}
        for other in _DISTRIBUTIONS[1:]:
            log_ratio, p = map(float, fit.distribution_compare("power_law", other.name))
            # The truncated law contains the pure one, so it loses only when its optimiser stops short.
            ratios[other.name] = Ratio(0.0, 1.0) if other is _Truncated and log_ratio > 0 else Ratio(log_ratio, p)
        law = fit.power_law
        return float(law.alpha), float(law.standard_err), float(law.D), ratios


class _OnDistinctValues:
    """Computes each distinct value's likelihood once."""

    parent_Fit: Any

    def loglikelihoods(self, data: Any = None) -> Floats:
        histogram = self.parent_Fit.histogram
        return np.repeat(self.log_pdf(histogram.values), histogram.counts)

    def log_pdf(self: Any, x: Floats) -> Any:
        return np.log(self.pdf(x))


class _PowerLaw(_OnDistinctValues, powerlaw.Power_Law):  # type: ignore[misc]
    """The package caps alpha at 3, and loses steep discrete tails by normalising with 1 - (1 - zeta)."""

    DEFAULT_PARAMETER_RANGES = {"alpha": (1, 20)}  # noqa: RUF012

    def _cdf_base_function(self, x: Any) -> Any:
        return 1 - Tail(self.xmin, self.alpha, 0, 0, self.discrete).survival(x)

    @property
    def _pdf_discrete_normalizer(self) -> Any:
        return 1 / zeta(self.alpha, self.xmin)


class _Lognormal(_OnDistinctValues, powerlaw.Lognormal):  # type: ignore[misc]
    """A power law draws mu far down. There the package's terms underflow, and its optimiser fits the rounding."""

    DEFAULT_PARAMETER_RANGES = {"mu": (-1e5, None), "sigma": (1e-9, 100)}  # noqa: RUF012

    def log_pdf(self, x: Floats) -> Any:
        def beyond(point: Any) -> Any:
            return log_ndtr((self.mu - np.log(point)) / self.sigma)

        if self.discrete:
            lower = beyond(x - 0.5)
            return lower + np.log(-np.expm1(beyond(x + 0.5) - lower)) - beyond(self.xmin - 0.5)
        z = (np.log(x) - self.mu) / self.sigma
        return -(z**2) / 2 - np.log(x * self.sigma * math.sqrt(2 * math.pi)) - beyond(self.xmin)


class _Exponential(_OnDistinctValues, powerlaw.Exponential):  # type: ignore[misc]
    """In the package, a hub's likelihood underflows."""

    def log_pdf(self, x: Floats) -> Any:
        return np.log(-np.expm1(-self.Lambda) if self.discrete else self.Lambda) - self.Lambda * (x - self.xmin)


class _Truncated(_OnDistinctValues, powerlaw.Truncated_Power_Law):  # type: ignore[misc]
    """The package caps this alpha too, and its arbitrary-precision normalisers take seconds per fit."""

    DEFAULT_PARAMETER_RANGES = {"alpha": (0, 20), "Lambda": (0, None)}  # noqa: RUF012

    def compute_distance_metrics(self, data: Any = None) -> None:
        """Only the likelihood is used."""

    @property
    def _pdf_continuous_normalizer(self) -> Any:
        return 1 / self._integral(self.xmin)

    @property
    def _pdf_discrete_normalizer(self) -> Any:
        head = self._pdf_base_function(self.xmin + np.arange(TABLE)).sum()
        return 1 / (head + self._integral(self.xmin + TABLE - 0.5))

    def _integral(self, start: float) -> Any:
        """By quadrature in log x, as far as either factor has fallen by e^-40."""
        log_range = min(math.log1p(40 / max(self.Lambda * start, 1e-200)), 40 / max(self.alpha - 1, 1e-9))
        x = start * np.exp(log_range * (_LOG_STEPS + 1) / 2)
        return log_range / 2 * np.sum(_LOG_WEIGHTS * x * self._pdf_base_function(x))


_DISTRIBUTIONS = (_PowerLaw, _Lognormal, _Exponential, _Truncated)
