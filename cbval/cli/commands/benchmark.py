import os
from pathlib import Path
from typing import Annotated, Any

import typer

from cbval.cli import console, options, reading
from cbval.cli.output import Output, output_options
from cbval.core.errors import InputError


@reading.graph_options
@output_options
def command(
    algorithms: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[ALGORITHM...]",
            help="leiden, louvain, label_propagation, infomap, or your own as FILE.py:FUNCTION or MODULE:FUNCTION. "
            "By default, the built-in ones.",
        ),
    ] = None,
    *,
    networks: Annotated[
        list[Path] | None, typer.Option("--network", metavar="GRAPH", help="A network of your own. May be repeated.")
    ] = None,
    truths: Annotated[
        list[str] | None,
        typer.Option(
            "--truth", metavar="SOURCE", help="For each network, its classes: FILE, FILE:COLUMN or attribute."
        ),
    ] = None,
    how: reading.How,
    models: Annotated[
        list[str] | None,
        typer.Option(metavar="NAMES", help="From LFR, blocks, attachment, weighted, '8-D blobs' and '2-D blobs'."),
    ] = None,
    mixings: Annotated[str | None, typer.Option(metavar="X,Y,...", help="Shares of edges between clusters.")] = None,
    vertices: Annotated[int | None, typer.Option(help="Of each planted graph; 1000 by default.")] = None,
    clusters: Annotated[int | None, typer.Option(help="By default one for every 50 vertices, and at least 10.")] = None,
    degree: Annotated[int | None, typer.Option(help="The mean degree; 16 by default.")] = None,
    replicates: Annotated[int | None, typer.Option(help="Graphs of each model and mixing; 6 by default.")] = None,
    sizes: Annotated[str | None, typer.Option(metavar="N,M,...", help="Vertices of the graphs that are timed.")] = None,
    timeout: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="For one call; 60 by default, and 10 with --quick.")
    ] = None,
    alpha: Annotated[float, typer.Option(help="The chance of any false difference.")] = 0.05,
    quick: options.Quick = False,
    seed: options.Seed = 0,
    jobs: options.Jobs = -1,
    scheduler: options.Scheduler = None,
    output: Output,
    out: Annotated[Path | None, typer.Option(help="Write the page, the JSON and every run here.")] = None,
) -> None:
    """Compare clustering algorithms on the same graphs, and audit each.

    A function takes a NetworkX graph, and a seed if it has that parameter. One that raises, hangs or returns no
    clustering scores 0 on that graph. After an interruption, the same command resumes. The exit status is 0, or 3
    if no algorithm returned any clustering.
    """
    from cbval.benchmarking.run import benchmark

    if quick:
        output.keep_full_page()
    own, notes = _read(networks or [], truths or [], how)
    with options.cluster(scheduler), console.progress() as progress:
        result = benchmark(
            algorithms or None,
            networks=own,
            models=options.parse_names(models),
            mixings=options.parse_value(mixings),
            vertices=vertices,
            clusters=clusters,
            degree=degree,
            replicates=replicates,
            sizes=options.parse_value(sizes),
            timeout=timeout,
            alpha=alpha,
            quick=quick,
            rng=seed,
            jobs=jobs,
            progress=progress,
            out=out,
            checkpoint=out or (Path.cwd() if os.access(".", os.W_OK) else None),
            overwrite=output.overwrite,
        )
    if result.resumed:
        console.warn(f"Resumed: {result.resumed:,} of the {len(result.runs):,} runs were made before an interruption.")
    output.show(result, result.saved(), notes, seed)
    if out:
        console.warn(f"Open {out / 'index.html'}")
    if len(result.findings) == len(result.runs):
        raise typer.Exit(console.NO_VERDICT)


def _read(networks: list[Path], truths: list[str], how: reading.How) -> tuple[dict[str, Any], list[str]]:
    """Each network under its file's name, or its path if two share that; and the account of what was read."""
    if len(networks) != len(truths):
        raise InputError(f"Each --network needs one --truth, but there are {len(networks)} and {len(truths)}.")
    stems = [path.stem for path in networks]
    found, notes = {}, []
    for path, truth in zip(networks, truths, strict=True):
        name = path.stem if stems.count(path.stem) == 1 else f"{path} with {truth}"
        found[name] = reading.load(path, None, how, truth=truth, need_partition=False)
        notes += found[name].notes
    return found, notes
