from pathlib import Path
from typing import Annotated

import typer

from cbval.cli import console, options
from cbval.cli.output import export_studies


def command(
    results: Annotated[Path, typer.Argument(help="A results.json that 'cbval validate' wrote.")],
    out: Annotated[
        Path | None, typer.Option(help="Folder for the reports: reports, or reports-quick for a quick run.")
    ] = None,
    export: options.Export = None,
    overwrite: options.Overwrite = False,
    jobs: options.Jobs = -1,
) -> None:
    """Draw the reports again from saved results."""
    from cbval.report.folder import write
    from cbval.studies.collection import default_folder, load

    saved = load(results)
    folder = out or default_folder(quick=saved.quick)
    with console.progress() as progress:
        index = write(saved, folder, overwrite=overwrite, jobs=jobs, progress=progress)
    console.say(f"Open {index}")
    export_studies(export, saved, overwrite=overwrite)
