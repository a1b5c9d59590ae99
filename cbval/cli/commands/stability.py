from typing import TYPE_CHECKING, Annotated, Any

import typer

from cbval.cli import console, options, reading
from cbval.cli.output import Output, output_options

if TYPE_CHECKING:
    from cbval.analysis.stability import Stability


@reading.graph_options
@output_options
def command(
    graph: reading.GraphFile,
    partitions: reading.PartitionFiles = None,
    *,
    how: reading.How,
    algorithm: Annotated[
        str, typer.Option(metavar="NAME", help="leiden, louvain, label_propagation, or your own as MODULE:FUNCTION.")
    ] = "leiden",
    resolution: Annotated[
        float | None, typer.Option(min=0, help="For Leiden and Louvain. By default, the one that suits each cluster.")
    ] = None,
    samples: Annotated[int, typer.Option(min=2, help="Samples to cluster again.")] = 50,
    share: Annotated[float, typer.Option(help="The share of the vertices in each sample.")] = 0.8,
    seed: options.Seed = 0,
    jobs: options.Jobs = -1,
    scheduler: options.Scheduler = None,
    output: Output,
) -> None:
    """Find which clusters come back under resampling.

    Samples of the vertices are clustered again, and each cluster's support is the mean Jaccard index with its
    best match. With several partitions, --html draws how the clusters split from one to the next.
    """
    from cbval.analysis.stability import stability_tree

    source = options.parse_algorithm(algorithm, "algorithm")
    data = reading.load(graph, partitions, how)
    with options.cluster(scheduler), console.progress() as progress:
        tree = stability_tree(
            data.graph,
            data.clusterings,
            algorithm=source,
            resolution=resolution,
            samples=samples,
            share=share,
            rng=seed,
            jobs=jobs,
            progress=progress,
        )
    first, *others = tree.results.values()
    record = {"format": 1, "graph": data.account, "algorithm": first.algorithm, "samples": samples, "share": share}
    record |= {"seed": seed, "partitions": [_record(name, each) for name, each in tree.results.items()]}
    output.show(tree if others else first, record, data.notes, seed)


def _record(name: str, result: "Stability") -> dict[str, Any]:
    from cbval.core.arrays import records

    columns = {
        "cluster": result.clusters,
        "size": result.sizes,
        "support": result.per_cluster,
        "low": result.low,
        "high": result.high,
        "verdict": result.verdicts,
        "resolution": result.resolutions,
    }
    return {
        "name": name,
        "summary": result.summary,
        "overall": result.overall,
        "overall_interval": result.overall_interval,
        "resolution": result.resolution,
        "per_cluster": records(columns),
    }
