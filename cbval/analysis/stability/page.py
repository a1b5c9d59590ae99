"""How stability describes itself."""

import numpy as np

from cbval.analysis.algorithms import ALGORITHMS
from cbval.analysis.stability import VERDICTS, Stability, StabilityTree, pictures
from cbval.io.source import counted
from cbval.report.blocks import Block, Details, Page, Picture, Pictures, Rows, Section, Table
from cbval.report.text import Cell, badge, interval, label, listing

_BADGES = {
    "stable": ("✓", "stable", "good"),
    "doubtful": ("?", "doubtful", "mixed"),
    "unstable": ("✗", "unstable", "bad"),
    "random": ("✗", "like random vertices", "bad"),
    "untested": ("–", "too small to test", "plain"),
}
# What fits a page of 2 MB, and a sentence.
_ROWS, _NAMED = 2000, 8
_CAUTION = (
    "Stable does not mean separate: a long continuum is cut in much the same places each time. "
    "Ranking the partitions tells whether gaps set the clusters apart."
)


def summary(result: Stability) -> str:
    stable = np.count_nonzero(result.per_cluster >= VERDICTS["stable"])
    sentences = [f"Stable under resampling: {stable:,} of {counted(len(result.clusters), 'cluster')}."]
    for verdict, words in (
        ("random", "No more tightly knit than random vertices"),
        ("unstable", "Unstable"),
        ("doubtful", "Doubtful"),
    ):
        if names := [str(result.clusters[each]) for each in _order(result) if result.verdicts[each] == verdict]:
            rest = [f"{len(names) - _NAMED:,} more"] if len(names) > _NAMED else []
            noun = "cluster" if len(names) == 1 else "clusters"
            sentences.append(f"{words}: {noun} {listing(names[:_NAMED] + rest)}.")
    if untested := result.verdicts.count("untested"):
        sentences.append(f"Too small to test: {counted(untested, 'cluster')}.")
    if not np.isnan(result.overall):
        sentences.append(f"The whole partition comes back with an adjusted Rand index of {result.overall:.2f}.")
    if result.directed and result.algorithm.replace("-", "_") in ALGORITHMS:
        sentences.append(f"The graph is directed, and {result.algorithm} ignores direction.")
    return " ".join(sentences)


def page(result: Stability) -> Page:
    caption = f"Each cluster's support, and the middle 90% of its samples, for up to {pictures.MOST_SHOWN} clusters."
    figure = Pictures([Picture(pictures.support(result), "Support")], caption, wide=True, name="support")
    blocks: list[Block] = [figure, _clusters(result, "clusters", _ROWS)]
    sections = [Section("Clusters", blocks, "clusters"), Section("Method", _method(result), "method")]
    return Page("Which clusters are stable?", result.summary, sections)


def tree_page(tree: StabilityTree) -> Page:
    rows: list[list[Cell]] = []
    for name, each in tree.results.items():
        stable = each.per_cluster >= VERDICTS["stable"]
        share = float(each.sizes[stable].sum() / each.sizes.sum())
        agreement = interval(each.overall, *each.overall_interval)
        rows.append([name, len(each.clusters), int(stable.sum()), share, agreement, each.resolution])
    columns = ["Partition", "Clusters", "Stable", "Vertices in those", "Adjusted Rand", "Resolution"]
    caption = (
        "A box is a cluster, as wide as it is large, with its support. The bands follow its vertices into the next "
        f"partition. Partitions of over {pictures.MOST_BOXES} clusters are left out."
    )
    drawn = [Picture(drawing, "How the clusters split") for drawing in pictures.tree(tree)]
    blocks: list[Block] = [Pictures(drawn, caption, wide=True, name="tree"), Table(columns, rows, name="partitions")]
    most_rows = max(_ROWS // len(tree.results), 1)
    details: list[Block] = []
    for name, each in tree.results.items():
        details += [f"{name}. {each.summary}"]
        details += [Details(f"The clusters of {name}", [_clusters(each, f"clusters of {name}", most_rows)])]
    first = next(iter(tree.results.values()))
    sections = [
        Section("Partitions", blocks, "partitions"),
        Section("Clusters", details, "clusters"),
        Section("Method", _method(first), "method"),
    ]
    return Page("Which clusters are stable?", _tree_lead(tree), sections)


def _tree_lead(tree: StabilityTree) -> str:
    sound = [
        name
        for name, each in tree.results.items()
        if np.count_nonzero(each.per_cluster >= VERDICTS["stable"]) > 1
        and not np.any(each.per_cluster < VERDICTS["stable"])
    ]
    if not sound:
        return "No partition divides the graph into clusters that are all stable."
    clusters = counted(len(tree.results[sound[-1]].clusters), "cluster")
    return f"The finest partition in which every tested cluster is stable is {sound[-1]}, with {clusters}."


def _order(result: Stability) -> list[int]:
    """The least supported first."""
    order: list[int] = np.argsort(result.per_cluster, kind="stable").tolist()
    return order


def _clusters(result: Stability, name: str, most_rows: int) -> Table:
    order = _order(result)

    def row(place: int) -> list[Cell]:
        each = order[place]
        support = interval(result.per_cluster[each], result.low[each], result.high[each])
        verdict = badge(*_BADGES[result.verdicts[each]])
        size, resolution = int(result.sizes[each]), float(result.resolutions[each])
        return [label(result.clusters[each]), size, support, verdict, resolution]

    columns = ["Cluster", "Size", "Support", "Verdict", "Resolution"]
    caption = "The least supported come first. Brackets hold the 95% confidence interval of the mean."
    return Table(columns, Rows(len(order), row), caption, name=name, most_rows=most_rows)


def _method(result: Stability) -> list[Block]:
    bands = " and ".join(f"{name} from {least}" for name, least in VERDICTS.items() if least)
    return [
        f"{result.samples:,} samples of {result.share:.0%} of the vertices were clustered again by {result.algorithm}. "
        "A cluster's support is the mean Jaccard index with its best match: the vertices that the two share, over "
        f"those in either. It is {bands}.",
        _CAUTION,
    ]
