from pathlib import Path
from typing import Annotated

import typer

from cbval.cli import console, options, reading
from cbval.cli.output import Output, output_options
from cbval.core.errors import InputError


@reading.graph_options
@output_options
def command(
    graph: reading.GraphFile,
    partition: Annotated[
        Path | None, typer.Argument(metavar="[PARTITION]", help="Communities to fit one by one.")
    ] = None,
    *,
    how: reading.How,
    exponent: Annotated[
        str | None,
        typer.Option(metavar="VALUES", help="A predicted exponent to test, or one per community, separated by commas."),
    ] = None,
    xmin: Annotated[float | None, typer.Option(help="Where the tail starts. By default, where it fits best.")] = None,
    strengths: Annotated[
        bool, typer.Option("--strengths", help="Fit the total weight at each vertex. --weight implies it.")
    ] = False,
    resamples: Annotated[int, typer.Option(help="Resamples of the bootstrap.")] = 200,
    largest: Annotated[int, typer.Option(help="Fit this many communities, the largest first.")] = 50,
    alpha: Annotated[float, typer.Option(help="The false-alarm rate that the predictions share.")] = 0.05,
    seed: options.Seed = 0,
    jobs: options.Jobs = 1,
    output: Output,
) -> None:
    """Fit degree distributions, overall and per community.

    A degree is the number of edges at a vertex, whatever their weights.

    With --exponent, the exit status is 1 if a prediction is rejected, and 3 if none could be tested.
    """
    from cbval.verify.degrees.network import fit_degrees

    if strengths and how.get("unweighted"):
        raise InputError("--strengths and --unweighted contradict each other.")
    data = reading.load(graph, [partition] if partition else [], how, need_partition=False)
    if data.graph.directed:
        raise InputError("Degrees are fitted without direction, so leave out --direction keep.")
    if len(data.clusterings) > 1:
        raise InputError(f"Give one partition, not {len(data.clusterings)}: {', '.join(data.clusterings)}.")
    with console.progress() as progress:
        report = fit_degrees(
            data.graph,
            next(iter(data.clusterings.values()), None),
            exponent=options.parse_value(exponent),
            xmin=xmin,
            weight="weight" if strengths or "weight" in how else None,
            resamples=resamples,
            largest=largest,
            alpha=alpha,
            rng=seed,
            jobs=jobs,
            progress=progress,
        )
    communities = [{"community": label, **vars(fit)} for label, fit in report.communities.items()]
    record = {"graph": data.account, **vars(report), "communities": communities, "consistent": report.consistent}
    output.show(report, record, data.notes, seed)
    if exponent is not None and not report.consistent:
        raise typer.Exit(console.NO_VERDICT if report.consistent is None else console.CHECK_FAILED)
