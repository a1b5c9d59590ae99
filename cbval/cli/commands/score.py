from typing import TYPE_CHECKING, Annotated, Any

import typer

from cbval.cli import console, options, reading
from cbval.cli.output import KEY_METRICS, Output, output_options, print_page
from cbval.core.errors import InputError
from cbval.metrics.families import GRAPHS

if TYPE_CHECKING:
    from cbval.analysis.ranking import Ranking
    from cbval.metrics import Metric

Record = dict[str, Any]


@reading.graph_options
@options.metric_parameters(GRAPHS)
@output_options
def command(
    graph: reading.GraphFile,
    partitions: reading.PartitionFiles = None,
    *,
    how: reading.How,
    truth: reading.Truth = None,
    metrics: options.Metrics = None,
    all_metrics: options.AllMetrics = False,
    parameters: dict[str, Any],
    per_cluster: Annotated[bool, typer.Option("--per-cluster", help="Give each cluster's own scores.")] = False,
    outside: Annotated[
        bool, typer.Option("--outside", help="Every partition was made without looking at the edges.")
    ] = False,
    shuffles: Annotated[
        int | None,
        typer.Option(min=0, help="Shuffles behind each chance level. By default none for a single partition."),
    ] = None,
    seed: options.Seed = 0,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV: a row per score, or per cluster.")] = False,
    output: Output,
) -> None:
    """Score and rank partitions of a graph.

    Several partitions are ranked, with each score beside its chance level, and one is recommended. The terminal
    shows a few metrics, and --json, --csv, --html and --export have all.
    """
    from cbval.analysis.ranking import rank
    from cbval.analysis.ranking.truth import against_truth
    from cbval.metrics.declaration import check_parameters

    if output.as_json and as_csv:
        raise InputError("Choose one of --json and --csv.")
    of_graphs, of_labels = _split(options.parse_names(metrics), has_truth=truth is not None)
    check_parameters(of_graphs, parameters)
    data = reading.load(graph, partitions, how, truth=truth)
    if shuffles is None and len(data.clusterings) == 1 and output.html is None:
        shuffles = 0
    with console.progress() as progress:
        ranking = rank(
            data.graph,
            data.clusterings,
            of_graphs,
            outside=outside,
            shuffles=shuffles,
            rng=seed,
            progress=progress,
            **parameters,
        )
    if (known := data.truth) is not None:
        ranking.truth = against_truth(
            known.name, known.partition, known.vertices, data.graph.n, data.clusterings, of_labels
        )
    notes = [*data.notes, *(f"The {name} is {value:g}." for name, value in parameters.items())]

    output.write_page(ranking, notes, seed)
    if output.as_json:
        console.print_json(_record(ranking, data.account, per_cluster=per_cluster))
    elif as_csv:
        for note in notes:
            console.warn(note)
        console.print_csv(_cluster_rows(ranking) if per_cluster else _score_rows(ranking))
    else:
        shown = ranking if all_metrics or metrics else ranking.only(KEY_METRICS)
        abridged = len(shown.by_metric) < len(ranking.by_metric)
        print_page(shown.describe(per_cluster=per_cluster), notes, abridged=abridged)
    output.save(ranking)


def _split(names: list[str] | None, *, has_truth: bool) -> "tuple[list[Metric], list[Metric] | None]":
    """The graph metrics and the comparison metrics to use. Where ``names`` has none of a kind, the usual ones."""
    from cbval.metrics import METRICS

    chosen = [] if names is None else METRICS.select(names)
    comparing = [metric for metric in chosen if metric.kind == "comparison"]
    if comparing and not has_truth:
        raise InputError(f"{comparing[0].name} compares {comparing[0].family.subject}, so it needs --truth.")
    return [metric for metric in chosen if metric not in comparing] or GRAPHS.select(), comparing or None


def _record(ranking: "Ranking", graph: Record, *, per_cluster: bool) -> Record:
    """Everything in the ranking. ``graph`` is the account of what was read."""
    partitions = [_candidate(ranking, name, per_cluster=per_cluster) for name in ranking.scores]
    record: Record = {"format": 1, "graph": graph, "partitions": partitions}
    if ranking.chance:
        record |= {"shuffles": ranking.shuffles, "seed": ranking.seed}
    if truth := ranking.truth:
        record["truth"] = {"name": truth.name, "items": truth.items, "left_out": truth.left_out}
    if len(partitions) > 1:
        record |= {"ranking": ranking.by_metric, "recommendation": ranking.recommendation}
    return record


def _score_rows(ranking: "Ranking") -> list[Record]:
    """A record for each candidate and metric, with the comparisons to the truth last."""
    rows = []
    for name, scores in ranking.scores.items():
        for metric, standing in ranking.by_metric.items():
            record = {"partition": name, "clusters": len(scores.clusters), "metric": metric, "score": scores[metric]}
            if ranking.chance:
                record["chance"] = ranking.chance[name][metric]
            if len(ranking.scores) > 1:
                record["rank"] = standing.ranks[name]
                record["bias"] = standing.bias if name in standing.winners else None
                record["recommended"] = name == ranking.recommended
                record["fooled"] = standing.fooled and name in standing.winners
            rows.append(record)
    if ranking.truth:
        for name, agreement in ranking.truth.scores.items():
            key = {"partition": name, "clusters": len(ranking.scores[name].clusters)}
            rows += [{**key, "metric": metric, "score": score} for metric, score in agreement.items()]
    return rows


def _cluster_rows(ranking: "Ranking") -> list[Record]:
    """A record for each cluster of each candidate."""
    return [{"partition": name, **each} for name in ranking.scores for each in _clusters(ranking, name)]


def _candidate(ranking: "Ranking", name: str, *, per_cluster: bool) -> Record:
    scores = ranking.scores[name]
    record: Record = {"name": name, "clusters": len(scores.clusters), "scores": scores.overall}
    record["left_out"] = {metric: count for metric, count in scores.left_out.items() if count}
    record["reasons"] = scores.reasons
    if ranking.chance:
        record["chance"] = ranking.chance[name]
    if ranking.truth:
        record["truth"] = ranking.truth.scores[name]
    if per_cluster:
        record["per_cluster"] = _clusters(ranking, name)
    return record


def _clusters(ranking: "Ranking", name: str) -> list[Record]:
    from cbval.core.arrays import records

    return records(ranking.cluster_columns(name))
