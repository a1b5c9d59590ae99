"""A folder of reports: saved results, a CSV file per table, and pages that link to each other."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from cbval.core.errors import InputError
from cbval.core.workers import Progress, Workers
from cbval.io.output import Folder, to_csv, to_json
from cbval.report.blocks import Page

FRONT_PAGE = "index.html"


@runtime_checkable
class FolderContents(Protocol):
    """Results that fill a folder."""

    #: The name of the JSON file, and the words by which the other pages link to the front page.
    results_file: str
    front_title: str

    def joined(self, folder: Folder) -> "FolderContents":
        """What the folder is to hold, given what it holds now. Raises if something there must not be replaced."""

    def saved(self) -> Mapping[str, Any]: ...

    def tables(self) -> Mapping[str, Sequence[Mapping[str, Any]]]: ...

    def front_page(self) -> Page: ...

    def pages(self) -> Mapping[str, Callable[[], Page]]:
        """How to make each of the other pages, by name. Workers call these."""


def write(
    results: FolderContents | Mapping[str, Any],
    out: str | os.PathLike[str],
    *,
    overwrite: bool = False,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Path:
    """Save results in a folder, and draw their pages.

    Other studies already in the folder are kept, and a quick run never replaces a full one.

    Parameters
    ----------
    results : dict of StudyResult, or Audit
        What `cbval.validate`, `cbval.studies.load` or `cbval.audit` returned, or study results by name.
    out : str or path
        The folder, which is made if need be.
    overwrite : bool
        Also replace files that cbval did not write, or that were edited since.
    jobs : int, optional
        The number of workers that draw, or -1 for every core.
    progress : callable, optional
        Called with a stage's name, its finished tasks and its total.

    Returns
    -------
    pathlib.Path
        The front page.

    Examples
    --------
    >>> import cbval, tempfile
    >>> results = cbval.validate("resolution-limit", metrics="cpm", parameters={"max_cliques": 8})
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     write(results, folder).name
    'index.html'
    """
    if isinstance(results, FolderContents):
        report = results
    elif isinstance(results, Mapping) and results and all(hasattr(each, "gather") for each in results.values()):
        report = next(iter(results.values())).gather(results)
    else:
        raise InputError("results must be what cbval.validate or cbval.audit returned, or study results by name.")
    folder = Folder(out, report.results_file, overwrite=overwrite)
    folder.check()
    folder.check(file_names(report.joined(folder)))
    return save_and_draw(report, folder, Workers(jobs, progress))


def save_and_draw(report: FolderContents, folder: Folder, workers: Workers) -> Path:
    """Write into a folder that was checked before the work. The data come first, so a failure to draw loses none."""
    with folder.locked():
        report = report.joined(folder)
        folder.write({report.results_file: to_json(report.saved(), indent=None)})
        folder.write({f"{name}.csv": to_csv(rows) for name, rows in report.tables().items() if rows})
        pages = {f"{name}.html": make for name, make in report.pages().items()}
        navigation = {FRONT_PAGE: report.front_title} | {file: Path(file).stem for file in pages}
        drawn = workers.map("pages", _html, [(make, navigation) for make in pages.values()])
        folder.write({FRONT_PAGE: _html(report.front_page, navigation), **dict(zip(pages, drawn, strict=True))})
        folder.remove_stale(file_names(report))
    return folder.path / FRONT_PAGE


def file_names(report: FolderContents) -> list[str]:
    tables = [f"{name}.csv" for name, rows in report.tables().items() if rows]
    return [FRONT_PAGE, *(f"{name}.html" for name in report.pages()), *tables]


def _html(make: Callable[[], Page], navigation: dict[str, str]) -> str:
    page = make()
    page.navigation = navigation
    return page.html()
