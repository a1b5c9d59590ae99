"""The cliques of a ring against their pairs, on longer and longer rings."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypedDict

import numpy as np

from cbval.core.errors import require_memory
from cbval.core.partition import Partition
from cbval.generators import ring_of_cliques
from cbval.metrics import GRAPHS, Metric
from cbval.metrics.exact import graph as exact
from cbval.metrics.graph.counts import Counts
from cbval.metrics.graph.scoring import evaluate
from cbval.stats.ties import at_least, tied
from cbval.studies.checks import SelfCheck, check
from cbval.studies.context import Context
from cbval.studies.questions import select
from cbval.studies.study import Findings, check_counts

_SHORTEST = 4
_MOST_EXACT_VERTICES = 300


@dataclass(frozen=True)
class Parameters:
    clique_sizes: tuple[int, ...] = (3, 4, 5, 6)
    #: Every even length is tried up to the first. Then it doubles up to the second, and a change is bisected.
    scan_to: int = 64
    max_cliques: int = 16_384

    def __post_init__(self) -> None:
        check_counts(self, clique_sizes=3, scan_to=_SHORTEST, max_cliques=_SHORTEST)
        require_memory(200 * self.max_cliques * max(self.clique_sizes) ** 2, "The longest ring")

    @property
    def longest(self) -> int:
        return self.max_cliques // 2 * 2

    def lengths(self) -> list[int]:
        lengths = list(range(_SHORTEST, min(self.scan_to, self.longest) + 1, 2))
        while lengths[-1] < self.longest:
            lengths.append(min(2 * lengths[-1], self.longest))
        return lengths


Behaviour = Literal["limit", "no_limit", "always_merges", "splits_cliques", "ties", "irregular", "undefined"]
RingWinner = Literal["cliques", "pairs", "tie", "undefined"]


class RingKey(TypedDict):
    metric: str
    clique_size: int


class RingLimit(TypedDict):
    """The shortest ring on which pairs win, and the one on which they tie."""

    verdict: Behaviour
    limit: int | None
    tie: int | None


class LimitRow(RingKey, RingLimit):
    longest: int


class RingCurveRow(RingKey):
    length: int
    cliques: float
    pairs: float


class Tables(TypedDict):
    resolution_limits: list[LimitRow]
    resolution_curves: list[RingCurveRow]


class LimitVerdict(LimitRow):
    question: str
    setting: str


def run(p: Parameters, context: Context[Metric]) -> Findings[Tables, LimitVerdict]:
    tasks = [(p, size, context.subjects) for size in sorted(set(p.clique_sizes))]
    outcomes = context.workers.map("resolution-limit", _search, tasks)
    limits = [row for rows, _, _ in outcomes for row in rows]
    curves = [row for _, rows, _ in outcomes for row in rows]
    findings: Findings[Tables, LimitVerdict] = Findings({"resolution_limits": limits, "resolution_curves": curves})
    findings.verdicts = [
        {"question": "resolution_limit", "setting": f"cliques of {row['clique_size']}", **row} for row in limits
    ]
    if confirmations := [each for _, _, found in outcomes for each in found]:
        wrong = sorted({name for name, agrees in confirmations if not agrees})
        detail = f"{len(confirmations)} comparisons: " + (f"{', '.join(wrong)} differ" if wrong else "all agree")
        findings.checks.append(check("Wins and ties are the same in exact arithmetic", not wrong, detail))
    if GRAPHS.metrics["modularity"] in context.subjects:
        findings.checks.append(theory_check(select(limits, metric="modularity")))
    return findings


def theory_check(rows: Sequence[LimitRow]) -> SelfCheck:
    """Modularity ties on q(q - 1) + 2 cliques of size q, and prefers pairs from the next even length on."""
    ties = [row["clique_size"] * (row["clique_size"] - 1) + 2 for row in rows]
    passed = all(
        (row["tie"], row["limit"]) == (tie, tie + 2) if tie + 2 <= row["longest"] else row["limit"] is None
        for row, tie in zip(rows, ties, strict=True)
    )
    found = ", ".join(str(row["tie"] or "none") for row in rows)
    detail = f"ties on [{found}] cliques, against {ties} in theory"
    return check("Modularity's limit is where Fortunato and Barthelemy put it", passed, detail)


def winner(metric: Metric, cliques: Any, pairs: Any, *, tie: bool) -> RingWinner:
    """Which of two scores is better, unless they ``tie``."""
    if math.isnan(cliques) or math.isnan(pairs):
        return "undefined"
    if tie:
        return "tie"
    return "cliques" if (cliques > pairs) == metric.higher_is_better else "pairs"


def _rounded_winner(metric: Metric, cliques: float, pairs: float) -> RingWinner:
    return winner(metric, cliques, pairs, tie=bool(tied(cliques, pairs)))


def _scores(length: int, size: int, metrics: Sequence[Metric]) -> dict[str, list[float]]:
    ring = ring_of_cliques(length, size)
    both = [evaluate(Counts(ring.graph, Partition.from_labels(ring.labels // each)), metrics)[0] for each in (1, 2)]
    return {metric.name: [scores[metric.name].item() for scores in both] for metric in metrics}


def _search(
    p: Parameters, size: int, metrics: Sequence[Metric]
) -> tuple[list[LimitRow], list[RingCurveRow], list[tuple[str, bool]]]:
    """The rows for one size of clique, and whether exact arithmetic confirms each decisive comparison."""
    scores = {length: _scores(length, size, metrics) for length in p.lengths()}
    limits: list[LimitRow] = []
    curves: list[RingCurveRow] = []
    confirmations = []
    for metric in metrics:
        key = RingKey(metric=metric.name, clique_size=size)
        own = {length: each[metric.name] for length, each in scores.items()}
        winners = {length: _rounded_winner(metric, *both) for length, both in own.items()}
        found = _limit(metric, size, winners)
        # A metric that would as soon break the cliques up keeps them apart for no good reason.
        if found["verdict"] == "no_limit" and _prefers_singletons(metric, size):
            found["verdict"] = "splits_cliques"
        limits.append({**key, **found, "longest": p.longest})
        for length, (cliques, pairs) in own.items():
            if length.bit_count() <= 2:  # These are spread evenly enough on a logarithmic axis.
                curves.append({**key, "length": length, "cliques": cliques, "pairs": pairs})
        decisive = {_SHORTEST}
        if found["verdict"] == "limit" and found["limit"]:
            decisive |= {found["limit"] - 2, found["limit"]}
        if metric.built_in:
            confirmations += [
                (metric.name, _exact_winner(metric, length, size) == winners[length])
                for length in decisive
                if length * size <= _MOST_EXACT_VERTICES
            ]
    return limits, curves, confirmations


def _prefers_singletons(metric: Metric, size: int) -> bool:
    """Whether, on the shortest ring, they score at least as well as the cliques."""
    ring = ring_of_cliques(_SHORTEST, size)
    both = Counts.of_batch([(ring.graph, np.arange(ring.graph.n)), (ring.graph, ring.labels)])
    singletons, cliques = metric.sign * evaluate(both, [metric])[0][metric.name]
    return bool(at_least(singletons, cliques))


def _limit(metric: Metric, size: int, winners: dict[int, RingWinner]) -> RingLimit:
    """The verdict from the winner at each length. Lengths tried in bisection are added to ``winners``."""

    def pairs_win(length: int) -> bool:
        if length not in winners:
            winners[length] = _rounded_winner(metric, *_scores(length, size, [metric])[metric.name])
        return winners[length] == "pairs"

    lengths, seen = list(winners), set(winners.values())
    uniform: dict[RingWinner, Behaviour] = {
        "cliques": "no_limit",
        "pairs": "always_merges",
        "tie": "ties",
        "undefined": "undefined",
    }
    if len(seen) == 1:
        return {"verdict": uniform[seen.pop()], "limit": _SHORTEST if pairs_win(_SHORTEST) else None, "tie": None}
    wins = np.array([pairs_win(length) for length in lengths])
    first = int(wins.argmax())
    if not wins.any():
        ends_on_tie = [winners[length] for length in lengths[:-1]].count("cliques") == len(lengths) - 1
        verdict: Behaviour = "no_limit" if ends_on_tie and "tie" in seen else "irregular"
        return {"verdict": verdict, "limit": None, "tie": next((r for r in lengths if winners[r] == "tie"), None)}
    between = range(lengths[first - 1] + 2 if first else _SHORTEST, lengths[first] + 1, 2)
    limit = between[bisect_left(between, True, key=pairs_win)]
    verdict = "limit" if wins[first:].all() and "undefined" not in seen else "irregular"
    return {"verdict": verdict, "limit": limit, "tie": limit - 2 if winners.get(limit - 2) == "tie" else None}


def _exact_winner(metric: Metric, length: int, size: int) -> RingWinner:
    ring = ring_of_cliques(length, size)
    edges = ring.graph.edges.tolist()
    graphs = (exact.ExactGraph(ring.graph.n, edges, None, (ring.labels // each).tolist()) for each in (1, 2))
    cliques, pairs = (exact.overall(metric.name, graph) for graph in graphs)
    # Logarithms and roots are exact to 50 digits.
    return winner(metric, cliques, pairs, tie=cliques == pairs or math.fabs(cliques - pairs) < 1e-40)
