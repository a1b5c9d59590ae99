"""What several studies say together: an answer to each question, and which metric to use for a task."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from cbval.report.text import listing
from cbval.studies.questions import Answer
from cbval.studies.result import AnyResult


@dataclass(frozen=True)
class Task:
    """What a metric must be shown to do. No advice is given without the first requirement, which a runner-up meets.

    A requirement is a question's key, the verdict wanted, and words that follow "must". A caution is a key, a
    verdict, and a sentence about the recommended metrics that have it.
    """

    words: str
    requirements: Sequence[tuple[str, str, str]]
    cautions: Sequence[tuple[str, str, str]] = ()
    #: Its sentence at the top of the front page, if it has one. A task with no ``words`` has only that.
    #: Its fields are best, tested, regret and cautions.
    headline: str = ""
    #: Whether the first requirement's answers have a regret, which then orders the advice and is quoted in it.
    by_regret: bool = False
    #: Its headline if no metric was shown to meet the requirements.
    otherwise: str = ""
    #: Whether it is worded as in format 1, with a list of metrics and each caution as a headline of its own.
    format_1: bool = False


_RECOVERS = ("recovery_blocks", "recovers", "find planted clusters")
_RANDOM = ("null_random", "finds_none", "find none in random graphs")
_CLOUDS = ("null_points", "finds_none", "find none in a lattice or a single cloud")
_SLICES = ("null_points", "finds_clusters", "But {} will cut a lattice or a single cloud of points into clusters.")
_OVERLAP = ("recovery_points", "misses", "But {} can miss blobs that overlap.")
_STEADY = {"cluster_count": "the number of clusters", "graph_size": "graph size", "imbalance": "imbalance"}

TASKS = (
    Task(
        "Choose among partitions of a block-like network",
        [_RECOVERS, _RANDOM],
        [_SLICES],
        "To choose among partitions of a block-like network with clear clusters, use {best}. {regret}",
        by_regret=True,
        otherwise="To choose among partitions of a block-like network, this run cleared no metric. {regret}",
    ),
    Task(
        "Search for the best partition",
        [_RECOVERS, _RANDOM, ("junk", "resists", "resist junk")],
        [_SLICES],
        "To search for the best partition of such a network, optimise {best}. Only a short search was tried. "
        "{cautions}",
        by_regret=True,
    ),
    Task(
        "Choose among partitions of a neighbour graph of well-separated blobs",
        [("recovery_apart", "recovers", "find those blobs"), _CLOUDS],
        [_OVERLAP],
        "For the nearest-neighbour graph of well-separated blobs of points, use {best}. {regret} {cautions}",
        by_regret=True,
        otherwise="For nearest-neighbour graphs of well-separated blobs, this run cleared no metric. {regret}",
    ),
    Task(
        "Check that clusters are more than noise, or slices of one cloud",
        [_RANDOM, _CLOUDS, _RECOVERS],
        [_OVERLAP],
        "To check that clusters are more than noise or slices of one cloud, use {best}. {cautions}",
    ),
    Task(
        "Describe how dense or separate given clusters are, across graphs",
        [
            *((f"{feature}_densities", "negligible", f"ignore {words}") for feature, words in _STEADY.items()),
            ("perturbation", "falls", "get worse as vertices are misplaced"),  # A constant has no drift either.
        ],
        [("recovery_blocks", "misses", "But {} must never choose a partition.")],
        "To describe how dense or separate given clusters are, across graphs, use {best}. {cautions}",
    ),
    Task(
        "Compare with known labels",
        [
            ("chance", "negligible", "stay flat on unrelated labels"),
            ("noise", "negligible", "favour neither too few nor too many clusters"),
            ("monotonicity", "holds", "be monotone"),
        ],
        headline="To compare with known labels, use {best}.",
    ),
)


@dataclass
class Advice:
    """``best`` met every requirement that the run tested, and ``near`` gives each runner-up's shortfall.

    ``evidence`` quotes the regrets, and ``questions`` are the keys of the requirements.
    """

    task: str
    requirements: list[str]
    best: list[str]
    near: dict[str, str]
    untested: list[str]
    cautions: list[str]
    evidence: list[str] = field(default_factory=list)
    questions: list[str] = field(default_factory=list)


@dataclass
class Conclusions:
    """``answers`` are over the settings of every study named in ``studies``."""

    studies: list[str]
    answers: list[Answer]
    advice: list[Advice] = field(default_factory=list)
    headlines: list[str] = field(default_factory=list)

    @classmethod
    def from_saved(cls, saved: Mapping[str, Any]) -> "Conclusions":
        answers, advice = [Answer(**each) for each in saved["answers"]], [Advice(**each) for each in saved["advice"]]
        return cls(saved["studies"], answers, advice, saved["headlines"])


#: Verdicts by question and metric.
Verdicts = Mapping[tuple[str, str], str]
#: The figures of one question's answers, by metric.
Figures = Mapping[str, Mapping[str, float | None]]


def conclude(results: Sequence[AnyResult], tasks: Sequence[Task] = TASKS) -> Conclusions:
    conclusions = Conclusions([result.name for result in results], _pooled_answers(results))
    verdicts = {(each.question, each.metric): each.verdict for each in conclusions.answers}
    families = {name: facts["family"] for result in results for name, facts in result.metrics.items()}
    for task in tasks:
        keys = [key for key, _, _ in task.requirements]
        judged = {family for name, family in families.items() if (keys[0], name) in verdicts}
        if not judged:
            continue
        names = [name for name, family in families.items() if family in judged]
        figures = {each.metric: each.figures for each in conclusions.answers if each.question == keys[0]}
        regrets = _least_first(figures, "regret") if task.by_regret else {}
        advice = _advise(task, list(dict.fromkeys([*regrets, *names])), verdicts)
        if regrets:
            advice.evidence = _evidence(advice.best, figures)
        if task.words:
            conclusions.advice.append(advice)
        headline = task.headline if advice.best or not task.words else task.otherwise
        if headline and not advice.untested:
            fields = {
                "best": listing(advice.best) if task.format_1 else " or ".join(advice.best),
                "tested": sum(all((key, name) in verdicts for key in keys) for name in names),
                "regret": _beside_the_rest(advice.best, figures) if regrets else "",
                "cautions": " ".join(advice.cautions),
            }
            conclusions.headlines.append(headline.format(**fields).strip())
            if task.format_1:
                conclusions.headlines += advice.cautions
    return conclusions


def _least_first(figures: Figures, key: str) -> dict[str, float]:
    """One figure of each metric that has it."""
    found = {name: value for name, own in figures.items() if (value := own.get(key)) is not None}
    return dict(sorted(found.items(), key=lambda each: each[1]))


def _beside_the_rest(best: Sequence[str], figures: Figures) -> str:
    """The worst regret of the recommended metrics against the least of any other, on clear clusters and faint ones."""
    sentences = []
    for key, words in (
        ("regret", "The choice lost {:.3f} of AMI"),
        ("faint_regret", "On faint clusters it lost {:.3f}"),
    ):
        regrets = _least_first(figures, key)
        rest = [f"{regret:.3f} for {name}" for name, regret in regrets.items() if name not in best]
        if not best:
            return f"The least AMI that a choice lost was {listing(rest[:2])}."
        if own := [regrets[name] for name in best if name in regrets]:
            sentences.append(words.format(max(own)) + (f", against {rest[0]}." if rest else "."))
    return " ".join(sentences)


def _evidence(best: Sequence[str], figures: Figures) -> list[str]:
    """The regrets of the recommended metrics and of the leaders, on clear clusters and on faint ones."""
    clear, faint = _least_first(figures, "regret"), _least_first(figures, "faint_regret")
    shown = [name for place, name in enumerate(clear) if name in best or place < len(best) + 2]
    intervals = (
        f"{name} {clear[name]:.3f} [{figures[name]['low']:.3f}, {figures[name]['high']:.3f}]" for name in shown
    )
    evidence = [f"Mean regret: {'; '.join(intervals)}."]
    if faint:
        shown = [name for place, name in enumerate(faint) if name in best or place < 2]
        regrets = "; ".join(f"{name} {faint[name]:.2f}" for name in shown)
        evidence.append(f"Where the clusters are faint, and this advice does not reach: {regrets}.")
    return evidence


def _pooled_answers(results: Sequence[AnyResult]) -> list[Answer]:
    """A study's own answer, unless another study asked the same of that metric."""
    pooled: dict[tuple[str, str], Answer] = {}
    settings: dict[tuple[str, str], list[Any]] = {}
    for result in results:
        for question in result.questions:
            for metric, answer in result.answered(question.key).items():
                key = question.key, metric
                settings.setdefault(key, []).extend(result.settings(question, metric))
                if key in pooled and answer.verdict != "not_judged":
                    ranges = "; and on ".join(filter(None, (pooled[key].tested, answer.tested)))
                    pooled[key] = replace(question.answer(metric, settings[key]), tested=ranges)
                else:
                    pooled[key] = replace(answer)
    return list(pooled.values())


def _advise(task: Task, names: Sequence[str], verdicts: Verdicts) -> Advice:
    tested = [each for each in task.requirements if any((each[0], name) in verdicts for name in names)]
    first_key, first_wanted, _ = task.requirements[0]
    best, near = [], {}
    for name in names:
        if verdicts.get((first_key, name)) != first_wanted:
            continue
        # An inconclusive test does not meet a requirement, and nor does missing a test that others took.
        missed = [(key, must) for key, wanted, must in tested if verdicts.get((key, name)) != wanted]
        if not missed:
            best.append(name)
        elif len(missed) == 1:
            key, must = missed[0]
            undecided = verdicts.get((key, name)) in (None, "inconclusive", "untested", "not_judged")
            near[name] = f"{'Not shown' if undecided else 'Shown not'} to {must}"
    cautions = []
    for key, flaw, caution in task.cautions:
        if flawed := [name for name in best if verdicts.get((key, name)) == flaw]:
            cautions.append(caution.format(listing(flawed)))
    untested = [each[2] for each in task.requirements if each not in tested]
    keys, _, words = zip(*task.requirements, strict=True)
    return Advice(task.words, list(words), best, near, untested, cautions, questions=list(keys))
