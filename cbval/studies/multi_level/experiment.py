"""The paper's second experiment: both levels of a nested model, as the coarse one gets stronger."""

import math
from dataclasses import dataclass, replace
from functools import partial
from typing import TypedDict, cast

import numpy as np
from scipy import optimize, stats

from cbval import theory
from cbval.core.arrays import Floats
from cbval.core.errors import InputError, unknown_name
from cbval.core.partition import Partition
from cbval.generators import multilevel_attachment
from cbval.generators.attachment import RULES, Rule
from cbval.generators.blocks import nested_sbm
from cbval.generators.hierarchy import flatten, nested_matrix
from cbval.metrics import GRAPHS, Metric
from cbval.metrics.graph.counts import ClusterCounts, Counts
from cbval.metrics.graph.scoring import evaluate
from cbval.report.text import interval
from cbval.stats.inference import t_critical
from cbval.stats.levels import EDGE, Choice, Preference, Shift, Winner, preference, shift
from cbval.stats.verdicts import ALPHA, MARGIN, Standard
from cbval.studies.checks import CHECK_ALPHA, SelfCheck, check, exactness_check
from cbval.studies.context import Batch, Condition, Context
from cbval.studies.questions import VerdictRow, columns_of
from cbval.studies.study import Findings, check_counts, check_shares

_VERTICES_PER_BATCH = 20_000
_MODELS = ("sbm", *RULES)
#: The values of lambda in the further block models, which are too large for every step.
_FEWER_STRENGTHS = np.array([0, EDGE, *np.arange(1, 10) / 10, 1 - EDGE, 1])


@dataclass(frozen=True)
class Parameters:
    models: tuple[str, ...] = _MODELS
    #: Coarse communities, and the fine ones in each.
    communities: int = 4
    splits: int = 2
    #: Vertices in a fine block of the block model.
    block_size: int = 25
    attachment_sizes: tuple[int, ...] = (300, 10_000)
    m: int = 4
    #: The probability or affinity inside fine communities, and between coarse ones.
    inside: float = 0.2
    between: float = 0.01
    #: Values of lambda, evenly spaced over [0, 1].
    steps: int = 21
    #: Graphs at each lambda for the block model, for attachment, and for attachment above 1,000 vertices.
    graphs: int = 300
    attachment_graphs: int = 100
    large_graphs: int = 12
    #: The further numbers of coarse communities in the block model, and the graphs at each lambda for the largest.
    community_counts: tuple[int, ...] = (2, 8, 16, 32)
    count_graphs: int = 24
    resamples: int = 1000
    margin: float = MARGIN
    alpha: float = ALPHA

    def __post_init__(self) -> None:
        for model in self.models:
            if model not in _MODELS:
                raise unknown_name("model", model, _MODELS)
        check_counts(self, communities=2, splits=2, block_size=2, m=1, attachment_sizes=2 * self.m + 1)
        check_counts(self, steps=5, community_counts=2, resamples=100)
        check_counts(self, graphs=5, attachment_graphs=5, large_graphs=5, count_graphs=5)
        check_shares(self, "inside", "between")
        if self.inside <= self.between:
            raise InputError(f"inside must exceed between, but they are {self.inside} and {self.between}.")
        Standard(self.margin, self.alpha)


class ModelKey(TypedDict):
    model: str
    n: int
    metric: str


class Tipping(TypedDict):
    """The level that is never beaten, or the tipping point with its 95% interval."""

    winner: Winner
    estimate: float
    low: float
    high: float


class TippingPoint(ModelKey, Tipping):
    """The figures of a `Preference`, and the tipping point that theory predicts."""

    predicted: float
    graphs: int
    dropped: int
    verdict: Choice
    margin: float
    at_fine: float
    at_fine_low: float
    at_fine_high: float
    at_coarse: float
    at_coarse_low: float
    at_coarse_high: float
    fine_share: float
    coarse_share: float
    slack: float


class CountRow(TippingPoint):
    communities: int


_Strength = TypedDict("_Strength", {"lambda": float})


class LevelCurveRow(ModelKey, _Strength):
    """Each level's mean score, its standard deviation, and the number of graphs on which it is finite."""

    fine: float
    fine_deviation: float
    fine_graphs: int
    coarse: float
    coarse_deviation: float
    coarse_graphs: int


class Tables(TypedDict):
    tipping_points: list[TippingPoint]
    multi_level_curves: list[LevelCurveRow]
    tipping_by_communities: list[CountRow]


class LevelVerdict(VerdictRow[Choice], Tipping):
    communities: int
    note: str


class ShiftVerdict(VerdictRow[Shift]):
    note: str


@dataclass(frozen=True)
class NestedModel:
    """One two-level model at one size. ``strength`` is the paper's lambda. A ``further`` model is not the paper's."""

    name: str
    n: int
    graphs: int
    p: Parameters
    further: bool = False

    def __str__(self) -> str:
        return f"{self.name}, {self.p.communities} communities" if self.further else f"{self.name}, n = {self.n:,}"

    @property
    def strengths(self) -> Floats:
        return _FEWER_STRENGTHS if self.further else np.arange(self.p.steps) / (self.p.steps - 1)

    def per_depth(self, strength: float) -> Floats:
        p = self.p
        return np.array([p.inside, p.between + strength * (p.inside - p.between), p.between])

    def sample(self, strength: float, graphs: int, rng: np.random.Generator) -> list[Counts]:
        """A batch of graphs, counted at the fine level and at the coarse one."""
        p, per_depth = self.p, self.per_depth(strength)
        shape = (p.communities, p.splits)
        if self.name == "sbm":
            sizes, levels = flatten("sizes", np.full((graphs, *shape), p.block_size).tolist())
            union = nested_sbm(np.array(sizes), levels, np.append(per_depth, 0), rng)
            owners = [np.repeat(np.arange(graphs), k) for k in (math.prod(shape), p.communities)]
            return [
                Counts(union.graph, Partition(labels, range(len(owner))), owner)
                for labels, owner in zip(union.levels, owners, strict=False)
            ]
        shares = np.full(shape, 1 / math.prod(shape)).tolist()
        rule = cast(Rule, self.name)
        samples = [multilevel_attachment(self.n, p.m, shares, per_depth, rule, rng=rng) for _ in range(graphs)]
        return [Counts.of_batch([(each.graph, each.levels[level]) for each in samples]) for level in (0, 1)]

    def expected(self, strength: float) -> list[ClusterCounts]:
        """The counts that theory expects, at the fine level and at the coarse one."""
        p = self.p
        blocks, levels = flatten("sizes", [[1] * p.splits] * p.communities)
        shares, matrix = np.array(blocks) / len(blocks), nested_matrix(levels, self.per_depth(strength))
        if self.name == "sbm":
            return [theory.expected_sbm_counts(self.n * shares, matrix, level) for level in levels]
        rule = cast(Rule, self.name)
        return [theory.expected_attachment_counts(self.n, p.m, shares, matrix, rule, level) for level in levels]

    def predicted_tipping_point(self, metric: Metric) -> float:
        """Where the metric of the expected counts changes its preference. NaN if it does not, or needs more."""

        def advantage(strength: float) -> float:
            fine, coarse = (evaluate(counts, [metric])[0][metric.name].item() for counts in self.expected(strength))
            # Tighter than a tie, whose width would blur the root.
            return 0.0 if math.isclose(fine, coarse, rel_tol=1e-12) else metric.sign * (fine - coarse)

        if metric.needs != "clusters" or not advantage(0) > 0 > advantage(1):
            return math.nan
        return float(optimize.brentq(advantage, 0, 1))


def run(p: Parameters, context: Context[Metric]) -> Findings[Tables, LevelVerdict | ShiftVerdict]:
    tables = Tables(tipping_points=[], multi_level_curves=[], tipping_by_communities=[])
    verdicts: list[LevelVerdict | ShiftVerdict] = []
    checks, inexact = [], []
    by_count: dict[str, dict[int, Preference]] = {}
    models = _models(p)
    standard = Standard(p.margin, p.alpha, len(context.subjects) * (len(models) + ("sbm" in p.models)))
    for model in models:
        strengths, communities = model.strengths, model.p.communities
        scored = context.score(str(model), _conditions(model))
        inexact += scored.inexact
        for metric in context.subjects:
            fine, coarse = (scores.reshape(len(strengths), -1) for scores in scored.overall[metric.name])
            rng = context.stream(str(model), "bootstrap", metric.name)
            found = preference(
                strengths, fine, coarse, sign=metric.sign, standard=standard, rng=rng, resamples=p.resamples
            )
            key = ModelKey(model=model.name, n=model.n, metric=metric.name)
            first = {"estimate": found.estimate, "low": found.low, "high": found.high}
            row = {**key, **first, "predicted": model.predicted_tipping_point(metric), **vars(found)}
            if not model.further:
                tables["tipping_points"].append(cast(TippingPoint, row))
                tables["multi_level_curves"] += map(partial(_curve_row, key), strengths, fine, coarse)
            if model.name == "sbm":
                tables["tipping_by_communities"].append(cast(CountRow, {"communities": communities, **row}))
                by_count.setdefault(metric.name, {})[communities] = found
            asked = VerdictRow(metric=metric.name, question="same_graph", setting=str(model), verdict=found.verdict)
            tipping = columns_of(found, Tipping)
            verdicts.append({**asked, **tipping, "communities": communities, "note": preference_words(tipping)})
        checks.append(coverage_check(model, strengths, scored.facts.reshape(2, len(strengths), -1)))
    tables["tipping_by_communities"].sort(key=lambda row: row["communities"])
    verdicts += [_shift_verdict(name, dict(sorted(own.items()))) for name, own in by_count.items()]
    if inexact:
        checks.append(exactness_check(inexact))
    return Findings(tables, checks, verdicts)


def _conditions(model: NestedModel) -> list[Condition[Batch]]:
    return [
        Condition(
            (str(model), step),
            partial(_draw, model, strength),
            model.graphs,
            _VERTICES_PER_BATCH // model.n,
            verify=model.n <= 1000 and step == 1 and not model.further,
        )
        for step, strength in enumerate(model.strengths)
    ]


def _shift_verdict(metric: str, by_count: dict[int, Preference]) -> ShiftVerdict:
    tips = [f"{each.estimate:.2f} with {count}" for count, each in by_count.items() if each.winner == "crosses"]
    return ShiftVerdict(
        metric=metric,
        question="tipping_point_shift",
        setting=f"sbm, {min(by_count)} to {max(by_count)} communities",
        verdict=shift(list(by_count.values())),
        note=f"λ = {tips[0]} communities, and {tips[-1]}" if len(tips) > 1 else "",
    )


def preference_words(row: Tipping) -> str:
    return {
        "crosses": f"tips at λ = {interval(row['estimate'], row['low'], row['high'])}",
        "fine": "the fine level wins",
        "coarse": "the coarse level wins",
        "neither": "the levels tie",
        "unclear": "no clear pattern",
    }[row["winner"]]


def coverage_check(model: NestedModel, strengths: Floats, coverage: Floats, alpha: float = CHECK_ALPHA) -> SelfCheck:
    """Test the share of edges inside each level, of shape (2, strengths, graphs), against theory.

    Theory is the limit for large n. Attachment gets an allowance for its start, which follows another law.
    """
    expected = np.array([[each.total_inside[0] / each.m[0] for each in model.expected(s)] for s in strengths]).T
    gaps = (coverage - expected[:, :, None]).reshape(2, -1)
    gaps = gaps[:, np.isfinite(gaps).all(axis=0)]
    blocks, edges = model.p.communities * model.p.splits, model.expected(0)[0].m[0]
    allowance = 1 / edges if model.name == "sbm" else (5 * model.p.m + blocks * math.log(model.n)) / model.n
    limits = allowance + t_critical(alpha / 4, gaps.shape[1] - 1) * stats.sem(gaps, axis=1)
    off = np.abs(gaps.mean(axis=1))
    detail = f"mean gaps {off[0]:.2g} (fine) and {off[1]:.2g} (coarse); limits {limits[0]:.2g} and {limits[1]:.2g}"
    return check(f"The share of edges inside each level follows theory: {model}", np.all(off <= limits), detail)


def _models(p: Parameters) -> list[NestedModel]:
    models = [NestedModel("sbm", p.communities * p.splits * p.block_size, p.graphs, p)]
    for rule in RULES:
        for n in dict.fromkeys(p.attachment_sizes):
            models.append(NestedModel(rule, n, p.attachment_graphs if n <= 1000 else p.large_graphs, p))
    for count in sorted(set(p.community_counts) - {p.communities}):
        # Smaller graphs are noisier, and cheaper.
        graphs = min(p.graphs, round(p.count_graphs * math.sqrt(max(p.community_counts) / count)))
        models.append(
            NestedModel("sbm", count * p.splits * p.block_size, graphs, replace(p, communities=count), further=True)
        )
    return [model for model in models if model.name in p.models]


def _draw(model: NestedModel, strength: float, graphs: int, rng: np.random.Generator) -> Batch:
    """The facts are the share of the edges that lies inside each level."""
    levels = model.sample(strength, graphs, rng)
    coverage = [evaluate(counts, [GRAPHS.metrics["coverage"]])[0]["coverage"] for counts in levels]
    return Batch(levels, np.array(coverage))


def _curve_row(key: ModelKey, strength: float, fine: Floats, coarse: Floats) -> LevelCurveRow:
    row: dict[str, object] = {**key, "lambda": strength}
    for level, scores in (("fine", fine), ("coarse", coarse)):
        finite = scores[np.isfinite(scores)]
        mean, deviation = (finite.mean(), finite.std(ddof=1)) if len(finite) > 1 else (math.nan, math.nan)
        row |= {level: mean, f"{level}_deviation": deviation, f"{level}_graphs": len(finite)}
    return cast(LevelCurveRow, row)
