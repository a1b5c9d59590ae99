"""Each metric chooses among the candidates on graphs that have no clusters."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from statistics import median_low
from typing import Literal, NamedTuple, TypedDict

import numpy as np

from cbval.metrics import Metric
from cbval.stats.shares import bounded_mean, judge_failures
from cbval.studies.catalogue import STRUCTURELESS, Kind, Setting, check_models, grid, largest_component
from cbval.studies.contest import TRIVIAL, ContestParameters, Field, candidates, favourites, fields
from cbval.studies.context import Context
from cbval.studies.questions import VerdictRow
from cbval.studies.study import Findings

KINDS: dict[Kind, str] = {"independent": "random graphs", "geometric": "lattices and single clouds"}
#: Plain clusters. To find none in noise is no merit in a metric that finds none here either.
CONTROL, CONTROL_GRAPHS = Setting("blocks", 200, 12, clusters=4, mixing=0.2), 5


@dataclass(frozen=True)
class Parameters(ContestParameters):
    graph_models: tuple[str, ...] = tuple(STRUCTURELESS)
    vertices: tuple[int, ...] = (60, 150, 500, 1500)
    replicates: int = 2

    def __post_init__(self) -> None:
        super().__post_init__()
        check_models(self.graph_models, STRUCTURELESS)
        self.settings()

    def settings(self) -> list[Setting]:
        return grid(self.graph_models, [(n, 1) for n in self.vertices], [0.0], self.degrees, self.every)


class NullChoice(NamedTuple):
    """The clusters in a metric's choice, or 0 if none beats both trivial partitions; and whether those have a score."""

    clusters: int
    can_say_none: bool


class Found(TypedDict):
    """On how many graphs a metric preferred clusters, and their median number there."""

    found: int
    graphs: int
    clusters: int | None
    #: The graphs left out because no candidate had a score.
    undefined: int


class FoundByModel(Found):
    metric: str
    model: str


class Tables(TypedDict):
    null: list[FoundByModel]


#: Only the answer for one kind of graph can be "blind".
NullFinding = Literal["finds_none", "finds_clusters", "inconclusive", "blind"]
_VERDICTS: dict[str, NullFinding] = {"rare": "finds_none", "common": "finds_clusters", "inconclusive": "inconclusive"}


class NullVerdict(VerdictRow[NullFinding], Found):
    kind: Kind
    note: str
    #: The share of graphs with clusters found, and its 95% interval.
    share: float
    low: float
    high: float
    #: Whether it preferred no clusters on most of the control graphs too.
    blind: bool
    #: Whether one cluster, or singletons, ever had a score.
    can_say_none: bool


def run(p: Parameters, context: Context[Metric]) -> Findings[Tables, NullVerdict]:
    drawn = [(setting, replicate) for setting in p.settings() for replicate in range(p.replicates)]
    settings = [setting for setting, _ in drawn]
    drawn += [(CONTROL, replicate) for replicate in range(CONTROL_GRAPHS)]
    tasks = [(p, each, context.subjects, context.stream(*astuple(each), replicate)) for each, replicate in drawn]
    trials = context.workers.map("null: graphs", _trial, tasks)

    findings: Findings[Tables, NullVerdict] = Findings({"null": []})
    for name in [*(metric.name for metric in context.subjects), *p.beside()]:
        own = [(setting, trial[name]) for setting, trial in zip(settings, trials, strict=False)]
        blind = 2 * _found([trial[name] for trial in trials[len(settings) :]])["found"] < CONTROL_GRAPHS
        for model in dict.fromkeys(p.graph_models):
            on_model = _found([preference for setting, preference in own if setting.model == model])
            findings.tables["null"].append({"metric": name, "model": model, **on_model})
        for kind in KINDS:
            if on_kind := [(setting, preference) for setting, preference in own if setting.kind == kind]:
                findings.verdicts.append(_verdict(name, kind, on_kind, blind, p))
    return findings


def preference_in(field: Field) -> NullChoice | None:
    """None if no candidate has a score. A tie with a trivial partition is no preference."""
    first = favourites(field)
    if field[first[0]].score == -np.inf:
        return None
    clusters = 0 if set(first) & set(TRIVIAL) else int(field[first[0]].labels.max()) + 1
    return NullChoice(clusters, any(field[name].score > -np.inf for name in TRIVIAL if name in field))


def _trial(
    p: Parameters, setting: Setting, metrics: Sequence[Metric], rng: np.random.Generator
) -> dict[str, NullChoice | None]:
    graph = largest_component(setting.draw(rng).graph)  # Separate components would be real clusters.
    offered = fields(graph, candidates(graph, rng), metrics, p.effort(), rng, with_rank=p.with_rank)
    return {name: preference_in(field) for name, field in offered.items()}


def _found(preferences: Sequence[NullChoice | None]) -> Found:
    scored = [each for each in preferences if each is not None]
    clusters = [each.clusters for each in scored if each.clusters]
    return {
        "found": len(clusters),
        "graphs": len(scored),
        "clusters": median_low(clusters) if clusters else None,
        "undefined": len(preferences) - len(scored),
    }


def _verdict(
    name: str, kind: Kind, trials: Sequence[tuple[Setting, NullChoice | None]], blind: bool, p: Parameters
) -> NullVerdict:
    scored = [(setting, preference) for setting, preference in trials if preference is not None]
    found = [preference.clusters > 0 for _, preference in scored]
    failures = judge_failures(found, [setting.in_words() for setting, _ in scored], p.failure_rate, p.alpha)
    verdict = _VERDICTS[failures.verdict]
    if verdict == "finds_none" and len(scored) < len(trials):
        verdict = "inconclusive"  # Giving no score is not a way to be cleared.
    share, low, high = bounded_mean(np.array(found, float))
    return {
        "metric": name,
        "question": "null",
        "setting": KINDS[kind],
        "kind": kind,
        "verdict": verdict,
        "note": f"clusters in {failures.in_words()}",
        **_found([preference for _, preference in trials]),
        "share": share,
        "low": low,
        "high": high,
        "blind": blind,
        "can_say_none": any(preference.can_say_none for _, preference in scored),
    }
