"""Do scores drift with the number of planted clusters, while the densities stay fixed?"""

import math
from collections.abc import Sequence

from cbval.report.blocks import Block, Details, Picture, Pictures, Section, Table
from cbval.report.text import Cell, Estimate, interval, lines, listing
from cbval.stats.verdicts import Verdict
from cbval.studies import drift
from cbval.studies.graph_models import NOTABLY_ISOLATED
from cbval.studies.pages import by_metric, pictures, shared_error_rate
from cbval.studies.plots import Plot
from cbval.studies.questions import Claim, select
from cbval.studies.result import StudyResult
from cbval.studies.single_level.experiment import Against, CorrelationRow, CountVerdict, Parameters, Signal, Tables, run
from cbval.studies.study import Study

Result = StudyResult[Tables, CountVerdict]

QUESTION = drift.cluster_count_question("densities", "Drift with the number of clusters", {}, "bias.cluster_count")
CURVES = Plot(
    title="Scores against the number of clusters",
    caption="Points are means, bands one standard deviation between graphs, and lines the fitted curves. Settings are "
    "p_in / p_out.",
    table="single_level_curves",
    by=["p_in", "p_out"],
    fitted="fitted",
    xlabel="clusters",
    questions=[QUESTION.key],
)
SIGNAL = Plot(
    title="Some drift is a true loss of signal",
    caption="At fixed densities, smaller clusters give each vertex fewer neighbours. A vertex that is isolated, or "
    "unattached to its own cluster, cannot be placed by any method, so a score may rightly fall as clusters are added.",
    table="single_level_signal",
    panel="p_in",
    x="clusters",
    y=["unattached", "isolated"],
    deviation=[],
    xlabel="clusters",
    ylabel="share of vertices",
    anchor=None,
)
_AGAINST: dict[Against, str] = {
    "clusters": "the number of clusters",
    "mean_size": "the mean cluster size",
    "size": "each cluster's own size",
}


def claims(tables: Tables) -> list[Claim]:
    def measured(row: CorrelationRow) -> str:
        dropped = f" ({row['dropped']:,} values not finite)" if row["dropped"] else ""
        return f"{row['metric']} at {_setting(row)}: {QUESTION.words(row['verdict'])}, r = {_r(row)}{dropped}"

    def claim(text: str, metrics: Sequence[str], expected: Verdict, against: Against = "clusters") -> Claim:
        rows = [row for name in metrics for row in select(tables["correlations"], metric=name, against=against)]
        agreements = [None if row["verdict"] == "inconclusive" else row["verdict"] == expected for row in rows]
        return Claim.judged(text, [measured(row) for row in rows], agreements)

    local = ["local_density_ratio"]
    return [
        claim(
            "Conductance and normalized cut strongly favour few, large clusters.",
            ["conductance", "normalized_cut"],
            "favours_fewer",
        ),
        claim("So does coverage.", ["coverage"], "favours_fewer"),
        claim("Modularity is only very weakly related to the number of clusters.", ["modularity"], "negligible"),
        claim("The global density ratio is unrelated to the number of clusters.", ["density_ratio"], "negligible"),
        claim("Internal density and cut ratio stay nearly constant.", ["internal_density", "cut_ratio"], "negligible"),
        claim("The local density ratio is unrelated to a cluster's own size.", local, "negligible", "size"),
        claim("Its weighted mean drifts weakly, through outliers among many clusters.", local, "favours_fewer"),
    ]


def summary(p: Parameters, result: Result) -> str:
    negligible = result.having(QUESTION.key, "negligible")
    graphs = p.graphs * (p.max_clusters - p.min_clusters + 1)
    worst = max(result.tables["single_level_signal"], key=lambda row: row["isolated"])
    lost_signal = (
        f", and not all drift is a fault of the metric: with {worst['clusters']} clusters at densities "
        f"{_setting(worst)}, {worst['isolated']:.0%} of the vertices are isolated"
    )
    return (
        f"The densities inside and between clusters stay fixed while the number of clusters goes from "
        f"{p.min_clusters} to {p.max_clusters}, over {graphs:,} graphs of {p.n:,} vertices in each setting. Drift "
        f"is negligible in every setting for {len(negligible)} of {len(result.metrics)} metrics: "
        f"{listing(negligible)}. That does not make them safe to maximise"
        f"{lost_signal if worst['isolated'] >= NOTABLY_ISOLATED else ''}."
    )


def tested(p: Parameters) -> str:
    return (
        f"the mean score of planted partitions of unweighted block models of {p.n:,} vertices in {p.min_clusters} to "
        f"{p.max_clusters} clusters, at densities {listing(f'{p_in:g} / {p_out:g}' for p_in, p_out in p.settings)}"
    )


def method(p: Parameters, result: Result) -> list[str]:
    return [
        f"Cluster weights follow a Pareto law of exponent {p.size_exponent:g} on [1, 10], and vertices join "
        "clusters in proportion to them. Empty clusters do not count. The planted partition is scored; a local "
        "metric gives its size-weighted mean.",
        "The graph is the unit of analysis. A score that is undefined or infinite is dropped for that metric "
        "alone, and counted. Dropping is not neutral: infinite scores are the most extreme ones, so a verdict "
        "describes only the finite ones. No verdict is given when more than half are dropped.",
        "The curve is a cubic in the logarithm of the number of clusters, fitted by least squares with HC3 errors. "
        "The p-value tests that it is flat, and decides nothing.",
        f"The margin is {p.margin:g} standard deviations of the score between graphs with the same number of "
        "clusters. A metric favours fewer or more clusters when a move is shown to exceed the margin, and is "
        "non-monotone when the raw means also move back, significantly and by over half the margin.",
        f"{drift.negligible_rule()} Otherwise the result is inconclusive.",
        shared_error_rate(p.alpha, len(result.verdicts)),
    ]


def sections(p: Parameters, result: Result) -> list[Section]:
    def cell(row: CorrelationRow) -> Cell:
        effect, margin, dropped = drift.effect_lines(row)
        return lines(QUESTION.badge(row["verdict"]), effect, f"{margin}; r = {_r(row)}", dropped)

    caption = (
        "The effect is the change in the mean score from the fewest clusters to the most, in the metric's own units, "
        "with its 95% interval. It is oriented: positive favours more clusters. Pearson's r is of the raw score."
    )
    by_feature = {against: select(result.tables["correlations"], against=against) for against in _AGAINST}
    table = by_metric(
        by_feature["clusters"], lambda row: f"p_in {row['p_in']:g}, p_out {row['p_out']:g}", cell, caption
    )
    regressions = [_regressions(against, rows, list(result.metrics)) for against, rows in by_feature.items() if rows]
    return [
        Section("Verdicts", [table]),
        Section(CURVES.title, [pictures(result, CURVES), *_signal(p, result)]),
        Section("Correlations and regressions", regressions),
    ]


def _signal(p: Parameters, result: Result) -> list[Block]:
    """Protocol 1 did not measure it."""
    table = result.tables.get("single_level_signal", [])
    by_setting = [select(table, p_in=p_in, p_out=p_out) for p_in, p_out in p.settings]
    drawn = [Picture(SIGNAL.drawing(rows), f"Densities {_setting(rows[0])}") for rows in by_setting if rows]
    return [Details(SIGNAL.title, [Pictures(drawn, SIGNAL.caption)], unfolded=True)] if drawn else []


def _regressions(against: Against, rows: Sequence[CorrelationRow], metrics: list[str]) -> Details:
    cells: list[list[Cell]] = [
        [
            row["metric"],
            _setting(row),
            interval(row["pearson"], row["pearson_low"], row["pearson_high"]),
            interval(row["spearman"], row["spearman_low"], row["spearman_high"]),
            interval(row["slope"], row["slope_low"], row["slope_high"]),
            "< 1e−10" if row["p_adjusted"] < 1e-10 else Estimate(row["p_adjusted"], 2),
            QUESTION.badge(row["verdict"]),
            row["rows"],
            row["dropped"],
        ]
        for row in sorted(rows, key=lambda row: metrics.index(row["metric"]))
    ]
    unit, caption = "Graphs", ""
    if against == "size":
        unit, caption = (
            "Clusters",
            "Errors are clustered by graph. A metric that favours larger clusters favours fewer.",
        )
    columns = ["Metric", "Setting", "Pearson", "Spearman", "Slope", "Adjusted p", "Verdict", unit, "Dropped"]
    return Details(f"Against {_AGAINST[against]}", [Table(columns, cells, caption)])


def _setting(row: CorrelationRow | Signal) -> str:
    return f"{row['p_in']:g} / {row['p_out']:g}"


def _r(row: CorrelationRow) -> str:
    return "–" if math.isnan(row["pearson"]) else f"{row['pearson']:.3f}".replace("-", "−")


STUDY = Study(
    name="single-level",
    title="Bias with the number of clusters",
    protocol=2,
    also_draws=[1],
    defaults=Parameters(),
    quick={"graphs": 40},
    audit={"graphs": 350},
    quick_audit={"graphs": 15},
    run=run,
    tables=Tables,
    questions=[QUESTION],
    claims=claims,
    tested=tested,
    summary=summary,
    method=method,
    plots=[CURVES, SIGNAL],
    sections=sections,
)
