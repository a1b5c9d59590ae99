from typing import Annotated, Any

import typer

from cbval.cli import console, options, reading
from cbval.cli.output import Output, output_options
from cbval.core.errors import InputError
from cbval.metrics.families import GRAPHS

_ORIGINS = (
    "'outside' if the labels were made without looking at the edges, or else the algorithm that found them: "
    "louvain, label_propagation, leiden, or your own as MODULE:FUNCTION."
)


@reading.graph_options
@options.metric_parameters(GRAPHS)
@output_options
def command(
    graph: reading.GraphFile,
    partition: reading.PartitionFiles = None,
    *,
    how: reading.How,
    origin: Annotated[
        str | None, typer.Option(metavar="SOURCE", help=f"Required. Where the partition came from: {_ORIGINS}")
    ] = None,
    metrics: options.Metrics = None,
    parameters: dict[str, Any],
    samples: Annotated[
        int | None,
        typer.Option(
            min=1, help="Null samples: by default 999 shuffles, or 199 rewired graphs, or what the level needs."
        ),
    ] = None,
    alpha: Annotated[float, typer.Option(help="The level of the test.")] = 0.05,
    seed: options.Seed = 0,
    jobs: options.Jobs = -1,
    scheduler: options.Scheduler = None,
    output: Output,
) -> None:
    """Test whether a partition is more than chance.

    Labels from outside are shuffled. For a partition that an algorithm found, the graph is rewired with its
    degrees kept and clustered again; with no partition, the algorithm's own is tested. The metric is modularity
    unless --metrics names others. Louvain and Leiden also run at --resolution. The exit status is 0 whether
    or not the result is significant, and 3 if there is no verdict.
    """
    from cbval.analysis.significance import OUTSIDE, significance

    if origin is None:
        raise InputError(f"The right test depends on where the partition came from. Give --origin: {_ORIGINS}")
    source = origin if origin == OUTSIDE else options.parse_algorithm(origin, "origin")
    data = reading.load(graph, partition, how, need_partition=origin == OUTSIDE)
    if len(data.clusterings) > 1:
        raise InputError(f"Test one partition at a time. These were given: {', '.join(data.clusterings)}.")
    name, labels = next(iter(data.clusterings.items()), (None, None))
    with options.cluster(scheduler), console.progress() as progress:
        result = significance(
            data.graph,
            labels,
            options.parse_names(metrics),
            origin=source,
            samples=samples,
            alpha=alpha,
            rng=seed,
            jobs=jobs,
            progress=progress,
            **parameters,
        )

    verdict = {key: getattr(result, key) for key in ("p_value", "significant", "summary", "has_verdict")}
    record = {"format": 1, "graph": data.account, "partition": name, **verdict, **vars(result)}
    output.show(result, record, data.notes, seed)
    if not result.has_verdict:
        raise typer.Exit(console.NO_VERDICT)
