"""Do the degrees of each community follow a power law with exponent 1/A + 1, and are the generators right?"""

import math
from collections.abc import Sequence

import numpy as np

from cbval.report.text import number
from cbval.stats.inference import Interval
from cbval.stats.verdicts import ALPHA
from cbval.studies.degree_law.controls import as_it_should
from cbval.studies.degree_law.experiment import Exponents, Parameters, Tables, run
from cbval.studies.degree_law.page import GROWTH, TAILS, Result, sections
from cbval.studies.questions import Claim, select
from cbval.studies.study import Study

#: An estimate this near to its prediction bears it out.
_EXPONENT_MARGIN, _GROWTH_MARGIN = 0.05, 0.02


def claims(tables: Tables) -> list[Claim]:
    rows = tables["degree_exponents"]
    growth = [_gap(row["growth"], row["growth_low"], row["growth_high"], row["predicted_growth"]) for row in rows]
    (setting,) = select(tables["degree_settings"], name="two equal")
    exponent = select(rows, setting="two equal")[0]["exponent"]
    as_printed = 2 + setting["membership"][0] / np.dot(setting["membership"], setting["affinity"])[0]
    measured = f"for two equal communities with affinities {setting['affinity'][0]} it gives {as_printed:.2f}"
    return [
        _near(
            "A community's degrees have the exponent 1/A + 1 (with each row of affinities scaled to sum to 1).",
            _exponent_gaps(rows),
            _EXPONENT_MARGIN,
        ),
        _near("A vertex that came at time t_i has expected degree m (t / t_i)^A.", growth, _GROWTH_MARGIN),
        Claim.judged(
            "The formula for A holds as printed, with the affinities unscaled.",
            [f"{measured}; measured {exponent:.2f}"],
            [bool(abs(as_printed - exponent) <= _EXPONENT_MARGIN)],
        ),
    ]


def _gap(estimate: float, low: float, high: float, predicted: float) -> Interval:
    return Interval(estimate - predicted, low - predicted, high - predicted)


def _exponent_gaps(rows: Sequence[Exponents]) -> list[Interval]:
    return [_gap(row["exponent"], row["exponent_low"], row["exponent_high"], row["predicted"]) for row in rows]


def _largest(gaps: Sequence[Interval]) -> float:
    """Rounded up, so that "within" stays true."""
    return math.ceil(1000 * max(abs(gap.estimate) for gap in gaps)) / 1000


def _near(text: str, gaps: Sequence[Interval], margin: float) -> Claim:
    def agrees(gap: Interval) -> bool | None:
        if -margin <= gap.low and gap.high <= margin:
            return True
        return False if gap.low > margin or gap.high < -margin else None

    found = [agrees(gap) for gap in gaps]
    count = f"the 95% interval lies within {margin:g} of it in {found.count(True)} of {len(gaps)} communities"
    return Claim.judged(text, [count, f"largest gap {_largest(gaps):.3f}"], found)


def summary(p: Parameters, result: Result) -> str:
    rows, broken = result.tables["degree_exponents"], select(result.tables["sampler_controls"], correct=False)
    predicted = [row["predicted"] for row in rows]
    return (
        f"In {len(rows)} communities with predicted exponents from {min(predicted):.1f} to {max(predicted):.1f}, the "
        f"exponent of the exact degree law is within {_largest(_exponent_gaps(rows)):.3f} of 1/A + 1 at "
        f"n = {p.n:,}. A pure power law fitted to the same tails is off by "
        f"{number(float(np.median([row['alpha'] - row['predicted'] for row in rows])), 2)} at the median. The sampler "
        f"tests catch {sum(map(as_it_should, broken))} of {len(broken)} broken generators."
    )


def method(p: Parameters, result: Result) -> list[str]:
    rows = result.tables["degree_exponents"]
    counts = [(row["graphs"], row["exponent_alarms"], row["growth_alarms"], row["fit_alarms"]) for row in rows]
    total, exponent, growth, fit = np.sum(counts, axis=0)
    return [
        "The exact law is P(K ≥ k) = Γ(m + a) Γ(k) / (Γ(m) Γ(k + a)) with a = 1/A. It bends below its power-law "
        "tail, which is why a pure power law reads low. The growth exponent is the slope of log mean degree on log "
        "age, over the last 99% of vertices.",
        f"Each community has {p.references} references: simulated communities with its share of the vertices that "
        "receive the share of edges which gives the predicted exponent. The bias of the tail α is measured on them, "
        "and p-values are rank tests against them. The graph is the unit throughout, since degrees within one graph "
        "are dependent.",
        f"On one graph at a time, at {ALPHA:.0%}, the exact law's exponent raised {exponent} false alarms in {total} "
        f"communities, the growth exponent {growth}, and the distance to the law {fit}.",
    ]


STUDY = Study(
    name="degree-law",
    title="The degree law, and the generators' distributions",
    families=(),
    defaults=Parameters(),
    quick={
        "n": 10_000,
        "graphs": 10,
        "references": 5,
        "sizes": (1000, 3000, 10_000),
        "resamples": 20,
        "correct_runs": 1,
        "broken_runs": 1,
    },
    run=run,
    tables=Tables,
    claims=claims,
    summary=summary,
    method=method,
    plots=[TAILS, GROWTH],
    sections=sections,
)
