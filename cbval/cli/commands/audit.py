from pathlib import Path
from typing import Annotated

import typer

from cbval.cli import console, options
from cbval.cli.output import Output, output_options


@output_options
def command(
    target: Annotated[
        str, typer.Argument(metavar="MODULE:FUNCTION", help="Your metric. FILE.py:FUNCTION and FILE.py work too.")
    ],
    *,
    higher_is_better: Annotated[
        bool | None,
        typer.Option(
            "--higher-is-better/--lower-is-better",
            help="The direction. Higher by default, unless the metric prefers shuffled labels.",
        ),
    ] = None,
    kind: Annotated[str | None, typer.Option(help="global, local or comparison; detected by default.")] = None,
    form: Annotated[
        str | None,
        typer.Option(
            help="labels for f(graph, labels), networkx for f(G, communities), community for f(G, community), "
            "comparison for f(truth, predicted), or covers for two lists of sets. On directed graphs, the first three "
            "are directed_labels, directed_networkx and directed_community. Detected by default."
        ),
    ] = None,
    bounds: Annotated[
        str | None, typer.Option(metavar="LOW,HIGH", help="The range that scores should keep to.")
    ] = None,
    name: Annotated[str | None, typer.Option(help="What to call the metric.")] = None,
    metrics: Annotated[
        list[str] | None, typer.Option("--metrics", metavar="NAMES", help="The built-in metrics to show beside it.")
    ] = None,
    studies: Annotated[
        list[str] | None, typer.Option(metavar="NAMES", help="Only these studies. The properties always run.")
    ] = None,
    settings: options.Settings = None,
    quick: options.Quick = False,
    seed: options.Seed = 0,
    jobs: options.Jobs = -1,
    scheduler: options.Scheduler = None,
    output: Output,
    out: Annotated[Path | None, typer.Option(help="Write the report, every study's page and the data here.")] = None,
) -> None:
    """Find the biases of your own metric, and the axioms that it breaks.

    A flaw of the metric is a finding, and the exit status is 0. It is 3 if the metric gave no score at all.
    """
    from cbval.auditing import audit
    from cbval.io.output import PAGE
    from cbval.report.folder import FRONT_PAGE

    if quick:
        output.keep_full_page()
    with options.cluster(scheduler), console.progress() as progress:
        result = audit(
            target,
            higher_is_better,
            kind=kind,
            form=form,
            bounds=options.parse_value(bounds),
            name=name,
            beside=options.parse_names(metrics),
            studies=options.parse_names(studies),
            parameters=options.parse_settings(settings),
            quick=quick,
            rng=seed,
            jobs=jobs,
            progress=progress,
            out=out,
            overwrite=output.overwrite,
        )
    if output.as_json:
        console.print_json(result)
    else:
        console.say(result.text())
    if output.html:
        PAGE.write(output.html, result.html(), overwrite=output.overwrite)
        console.warn(f"Open {output.html}")
    output.save(result)
    if out:
        console.warn(f"Open {out / FRONT_PAGE}")
    for failed in result.failed_checks:
        console.warn(f"A check of cbval itself FAILED: {failed['name']}: {failed['detail']}")
    if not result.scored:
        console.warn(
            "The metric gave no defined score for any input. If it was misread, pass --form and --kind. In the form "
            "f(graph, labels), graph has n, the arrays edges and weights, and to_networkx(); labels is an array."
        )
    if result.failed_checks or not result.scored:
        raise typer.Exit(console.CHECK_FAILED if result.failed_checks else console.NO_VERDICT)
