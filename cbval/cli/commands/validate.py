import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cbval.cli import console, options
from cbval.cli.output import export_studies

if TYPE_CHECKING:
    from cbval.studies import Results


def command(
    studies: Annotated[
        list[str] | None, typer.Argument(metavar="[STUDY...]", help="Studies to run; all by default.")
    ] = None,
    quick: options.Quick = False,
    out: Annotated[
        Path | None,
        typer.Option(help="Folder for the reports: reports, or reports-quick. Other studies already there are kept."),
    ] = None,
    export: options.Export = None,
    overwrite: options.Overwrite = False,
    seed: options.Seed = 0,
    jobs: options.Jobs = -1,
    scheduler: options.Scheduler = None,
    settings: options.Settings = None,
    metrics: options.Metrics = None,
    list_studies: Annotated[bool, typer.Option("--list", help="List the studies and their parameters.")] = False,
    as_json: options.Json = False,
) -> None:
    """Run the studies and checks, and write the HTML reports.

    Change a parameter with --set STUDY.NAME=VALUE, or with --set NAME=VALUE in every chosen study that
    has it. The exit status is 1 if a check of cbval itself fails. A biased metric is a result, not a failure.
    """
    from cbval.core.workers import Workers
    from cbval.io.output import Folder
    from cbval.report.folder import save_and_draw
    from cbval.studies import collection, runner

    chosen = runner.choose_studies(studies, options.parse_names(metrics))
    if list_studies:
        for study in chosen:
            console.say(f"{study.name}: {study.title}")
            for key, value in vars(study.parameters({}, quick=quick)).items():
                console.say(f"  {key} = {json.dumps(value, separators=(',', ':'))}")
        return
    folder = Folder(out or collection.default_folder(quick=quick), collection.RESULTS, overwrite=overwrite)
    collection.check_folder(folder, chosen, quick=quick)
    with options.cluster(scheduler), console.progress() as progress:
        results = runner.validate(
            studies,
            parameters=options.parse_settings(settings),
            metrics=options.parse_names(metrics),
            quick=quick,
            rng=seed,
            jobs=jobs,
            progress=progress,
        )
        index = save_and_draw(results, folder, Workers(jobs, progress))

    if as_json:
        console.print_json(results.saved())
    else:
        _print_verdicts(results)
        checks = [(name, each) for name, result in results.items() for each in result.checks]
        failed = [(name, each) for name, each in checks if not each["passed"]]
        for name, each in failed:
            console.say(f"FAILED in {name}: {each['name']}: {each['detail']}")
        console.say(f"{len(checks) - len(failed)} of {len(checks)} checks of cbval itself passed. Open {index}")
    export_studies(export, results, overwrite=overwrite)
    if not all(result.passed for result in results.values()):
        raise typer.Exit(console.CHECK_FAILED)


def _print_verdicts(results: "Results") -> None:
    """The answers to the main questions. The front page has the rest."""
    from cbval.report.blocks import Page, Section, Table

    questions = {each.key: each for result in results.in_order() for each in result.questions if each.main}
    verdicts: dict[str, dict[str, str]] = {}
    for answer in results.conclusions.answers:
        if answer.question in questions:
            verdicts.setdefault(answer.metric, {})[answer.question] = answer.verdict
    if verdicts:
        columns = [", ".join(filter(None, (each.heading.lower(), each.qualifier))) for each in questions.values()]
        rows = [[metric, *(own.get(key) for key in questions)] for metric, own in verdicts.items()]
        console.say(Page("", "", [Section("Verdicts", [Table(["metric", *columns], rows)])]).text() + "\n")
