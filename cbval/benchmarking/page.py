"""A benchmark as blocks."""

import math
from collections.abc import Sequence

from cbval.benchmarking import pictures
from cbval.benchmarking.conclusions import ALL_GRAPHS, AUDIT_ALPHA, TOLERATED_NOISE, Accuracy, Difference, Flaw
from cbval.benchmarking.design import TIMED_GRAPHS, TIMED_MIXING
from cbval.benchmarking.result import Benchmark
from cbval.benchmarking.trials import Run
from cbval.report.blocks import Block, Bullets, Details, Page, Picture, Pictures, Section, Table, provenance
from cbval.report.text import Cell, Estimate, Text, badge, breakable, interval, lines, listing, printable, sentence
from cbval.studies.catalogue import MODELS

_INDICES = {"ami": "AMI", "omega": "omega"}
_FLAWS = {
    "noise": "Finds clusters in noise",
    "merges": "Merges cliques on a ring",
    "order": "Depends on vertex order",
    "seeds": "Varies between seeds",
    "disconnected": "Returns disconnected clusters",
}
_VERDICTS = {
    "found": badge("✗", "yes", "bad"),
    "not_shown": badge("?", "not shown", "plain"),
    "not_seen": badge("✓", "not seen", "good"),
    "untested": badge("?", "untested", "plain"),
}
_PANELS = {"order": "Two orders", "seeds": "Two seeds"}


def page(result: Benchmark) -> Page:
    sections = [
        Section("Accuracy", _accuracy(result), "accuracy"),
        Section("Failures", _failures(result.findings), "failures"),
        Section("Paired comparisons", _comparisons(result), "comparisons"),
        Section("Your networks", _networks(result), "networks"),
        Section("Audit", _audit(result), "audit"),
        Section("Numbers of clusters", _cluster_counts(result), "clusters"),
        Section("Time", _times(result), "time"),
        Section("Method", [Details("Graphs, algorithms and tests", [Bullets(_method(result))])], "method"),
    ]
    foot = provenance(printable(result.command), result.versions, result.seed)
    lead = _lead(result) + (" This is a quick run: do not cite it." if result.quick else "")
    return Page("Benchmark of clustering algorithms", lead, [each for each in sections if each.blocks], foot)


def _means(result: Benchmark) -> dict[str, float]:
    """By the index that the planted graphs are judged by, the highest first."""
    means = {name: getattr(each, f"mean_{result.index}") for name, each in result.algorithms.items()}
    return dict(sorted(means.items(), key=lambda pair: -pair[1]))


def _planted(result: Benchmark) -> int:
    return sum(plan.stage == "accuracy" for plan in result.plans.values())


def _lead(result: Benchmark) -> str:
    if len(result.findings) == len(result.runs):
        return f"No algorithm returned a clustering of any graph. The first failure: {result.findings[0].detail}"
    (best, mean), *others = _means(result).items()
    highest = "the highest" if others else "a"
    words = [
        f"On {_planted(result)} planted graphs of {result.design.vertices:,} vertices, {best} has {highest} mean "
        f"{_INDICES[result.index]}{',' if others else ' of'} {_rounded(mean):.3f}."
    ]
    own = [each for each in result.comparisons if best in (each.first, each.second)]
    beaten = {_other(each, best) for each in own if each.on == ALL_GRAPHS and each.better == best}
    if beaten:
        words.append(f"It is ahead of {listing(name for name, _ in others if name in beaten)}.")
    if level := [name for name, _ in others if name not in beaten]:
        words.append(f"Against {listing(level)}: {_undecided(own[0])} overall.")
    for name, _ in others:
        if where := [each.on for each in own if each.better == name]:
            words.append(f"{name} is ahead of it on {listing(where)}.")
    for name, each in result.algorithms.items():
        if each.failures:
            skipped = sum(run.algorithm == name and run.failure == "not run" for run in result.runs)
            rest = f", and was then not run on {skipped}" if skipped else ""
            words.append(f"{name} failed on {each.failures - skipped} of all {each.graphs} graphs{rest}.")
    return " ".join(words)


def _undecided(difference: Difference) -> str:
    return "too few graphs to tell" if math.isinf(difference.low) else "no difference shown"


def _other(difference: Difference, name: str) -> str:
    return difference.second if difference.first == name else difference.first


def _rounded(value: float) -> float:
    """To three places, with no minus sign on 0."""
    return round(value, 3) + 0.0


def _accuracy(result: Benchmark) -> list[Block]:
    d, index = result.design, _INDICES[result.index]
    figure = Pictures(
        [Picture(pictures.accuracy(result.algorithms, model, index), model) for model in d.models],
        f"Mean {index} over {d.replicates} graphs at each point, with 95% bands. Chance scores 0, and the truth 1.",
        name="accuracy",
    )
    rows: list[list[Cell]] = []
    for name in _means(result):
        each = result.algorithms[name]
        # With one interval, the table fits a paper's page.
        by_ami = result.index == "ami"
        ami = None if each.mean_ami is None else Estimate(each.mean_ami, 3, each.ami_interval if by_ami else None)
        omega = Estimate(each.mean_omega, 3, None if by_ami else each.omega_interval)
        failures = sum(point.failures for point in each.curves)
        rows.append([breakable(name), ami, omega, Estimate(each.seconds, 2), failures])
    overlap = " Some clusters overlap, which AMI cannot score, so all are judged by omega." if index == "omega" else ""
    summary = Table(
        ["Algorithm", "Mean AMI", "Mean omega", "Seconds", "Failures"],
        rows,
        f"Means over {_planted(result)} graphs, with 95% intervals, and median seconds. "
        f"A failure on one of them scores 0. Between partitions, omega is the adjusted Rand index.{overlap}",
        name="summary",
    )
    points = [(name, point) for name, each in result.algorithms.items() for point in each.curves]
    curves = Table(
        ["Algorithm", "Model", "Mixing", "Realised", index, "Clusters", "True clusters", "Failures"],
        [[breakable(name), p.on, p.mixing, p.realised_mixing, *_point_cells(p)] for name, p in points],
        name="curves",
    )
    return [figure, summary, Details("Every point of the curves", [curves])]


def _point_cells(point: Accuracy) -> list[Cell]:
    counts = (int(each) if each.is_integer() else each for each in (point.clusters, point.true_clusters))
    return [interval(point.mean, point.low, point.high), *counts, point.failures]


def _failures(findings: Sequence[Run]) -> list[Block]:
    kinds: dict[tuple[str, str], list[Run]] = {}
    for run in findings:
        kinds.setdefault((run.algorithm, run.failure), []).append(run)
    rows: list[list[Cell]] = []
    for (name, failure), runs in kinds.items():
        smallest = min(runs, key=lambda run: run.vertices)
        rows.append([breakable(name), failure, len(runs), lines(smallest.detail, f"on {smallest.graph}")])
    columns = ["Algorithm", "Failure", "Graphs", "On the smallest"]
    return [Table(columns, rows, "The JSON lists every one.", name="failures")] if rows else []


def _comparisons(result: Benchmark) -> list[Block]:
    if not result.comparisons:
        return []
    columns = ["Pair", "On", "Graphs", "Difference", "Adjusted p", "Result"]
    rows: list[list[Cell]] = [
        [
            sentence("{} − {}", breakable(each.first), breakable(each.second)),
            each.on,
            each.graphs,
            interval(each.difference, each.low, each.high, 2),
            Estimate(each.adjusted_p, 2),
            sentence("{} is ahead", breakable(each.better)) if each.better else _undecided(each),
        ]
        for each in result.comparisons
    ]
    pairs: dict[str, list[Difference]] = {}
    for row, each in zip(rows, result.comparisons, strict=True):
        pairs.setdefault(str(row[0]), []).append(each)
    overall: list[list[Cell]] = [
        [row[0], *row[3:], _in_parts(pairs[str(row[0])])] for row in rows if row[1] == ALL_GRAPHS
    ]
    caption = (
        f"Differences in {_INDICES[result.index]} on the same graphs. An algorithm is ahead if the interval leaves out "
        f"0. All {len(rows)} intervals hold together with {100 * (1 - result.alpha):g}% confidence, by Bonferroni's "
        "correction, and widen where the lead changes with the model or the mixing. To show no difference is not to "
        "show that there is none."
    )
    return [
        Table([columns[0], *columns[3:], "Ahead in parts"], overall, caption, name="comparisons"),
        Details("By mixing, model and network", [Table(columns, rows, name="all comparisons")]),
    ]


def _in_parts(tests: Sequence[Difference]) -> str:
    """The mixings, models and networks on which each of a pair is ahead."""
    whole, *parts = tests
    ahead = {name: [each.on for each in parts if each.better == name] for name in (whole.first, whole.second)}
    places = {name: "every part" if len(on) == len(parts) else listing(on) for name, on in ahead.items() if on}
    return "; ".join(f"{name} on {where}" for name, where in places.items())


def _networks(result: Benchmark) -> list[Block]:
    points = [(name, point) for name, each in result.algorithms.items() for point in each.networks]
    points.sort(key=lambda pair: (pair[1].on, -pair[1].mean))
    table = Table(
        ["Network", "Algorithm", "Index", "Mean", "Clusters", "True clusters", "Failures"],
        [[p.on, breakable(name), _INDICES[p.index], *_point_cells(p)] for name, p in points],
        f"Means of {result.design.network_runs} runs, each with a new order and seed, with 95% intervals. They speak "
        "of that network alone, and are no part of the means above.",
        name="networks",
    )
    return [table] if points else []


def _audit(result: Benchmark) -> list[Block]:
    algorithms = result.algorithms
    table = Table(
        ["Algorithm", *_FLAWS.values()],
        [[breakable(name), *(_flaw(flaw, each.audit[flaw]) for flaw in _FLAWS)] for name, each in algorithms.items()],
        f"Counts are of graphs. Noise is a flaw if clusters are shown to appear in over {TOLERATED_NOISE:.0%} "
        "of random graphs, and order if a new one is shown to change more than a new seed does.",
        name="audit",
    )
    blocks: list[Block] = [table]
    for flaw, title in _FLAWS.items():
        drawn = []
        for name, each in algorithms.items():
            if shown := each.audit[flaw].case:
                cropped = "One cluster alone" if pictures.is_cropped(flaw, shown) else ""
                what = _PANELS.get(flaw, cropped or ("One cluster" if flaw == "disconnected" else "Its clusters"))
                drawn.append(
                    Picture(pictures.case(flaw, shown), name, f"{what}, on {shown.vertices} vertices ({shown.graph}).")
                )
        if drawn:
            caption = "The smallest graph that showed it. Each cluster has a colour and a shape."
            blocks.append(Details(f"{title}: the smallest cases", [Pictures(drawn, caption, name=flaw)]))
    return blocks


def _flaw(name: str, flaw: Flaw) -> Text:
    # Under a random algorithm, the count for the order is about half whatever the verdict.
    count = f"{flaw.graphs} graphs" if name == "order" else f"{flaw.count} of {flaw.graphs}"
    return lines(_VERDICTS[flaw.verdict], count if flaw.graphs else "")


def _cluster_counts(result: Benchmark) -> list[Block]:
    curves = [point for each in result.algorithms.values() for point in each.curves]
    models = dict.fromkeys(point.on for point in curves if not math.isnan(point.clusters))
    drawn = [Picture(pictures.cluster_counts(result.algorithms, model), model) for model in models]
    caption = "The median number of clusters found, over the true number. Failures are left out."
    return [Pictures(drawn, caption, name="clusters")] if drawn else []


def _times(result: Benchmark) -> list[Block]:
    algorithms = result.algorithms
    if not any(timing.graphs for each in algorithms.values() for timing in each.times):
        return []
    caption = (
        f"Median seconds on the clock, over {TIMED_GRAPHS} LFR graphs of mixing {TIMED_MIXING}. They measure an "
        "implementation on this machine, with whatever else it was running. There is none if most calls timed out."
    )
    rows: list[list[Cell]] = [
        [breakable(name), *(Estimate(timing.seconds, 2) for timing in each.times)] for name, each in algorithms.items()
    ]
    return [
        Pictures([Picture(pictures.times(algorithms), "Time against size")], "Bands span the runs.", name="time"),
        Table(["Algorithm", *(f"{size:,} vertices" for size in result.design.sizes)], rows, caption, name="time"),
    ]


def _method(result: Benchmark) -> list[str]:
    d = result.design
    return [
        f"Each planted graph has {d.vertices:,} vertices in {d.clusters} clusters, and a mean degree of about "
        f"{d.degree}. The mixing is the share of the edges, or of the weight, that joins two clusters, as drawn. "
        "For blobs of points it is how far they have moved together.",
        *(f"{model}: {MODELS[model].description}." for model in d.models),
        *(f"{name}: {each.source}." for name, each in result.algorithms.items()),
        "Every algorithm gets the same graphs and seeds. Vertices are numbered at random, and edges follow those "
        f"numbers. A call may take {d.timeout:g} s. A vertex that is left out counts as a cluster of its own.",
        "A mean's interval is Student's t, from the spread between graphs of one model and mixing. A comparison flips "
        "the signs of the paired differences at random, with the graph as the unit, and its interval holds the "
        "differences that this test does not reject.",
        "The audit uses connected random graphs and block models of up to 320 vertices, and rings of up to "
        f"{max(d.rings)} cliques of 3 and of 5. Noise and order are tested at level {AUDIT_ALPHA} for each algorithm. "
        "For the other flaws, one case is proof.",
    ]
