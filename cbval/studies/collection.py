"""The results of several studies, as results.json holds them and a folder of reports shows them."""

import json
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from cbval.core.errors import InputError
from cbval.io.output import Folder, revive
from cbval.report.blocks import Page
from cbval.report.described import Described
from cbval.report.folder import file_names
from cbval.studies import format_1
from cbval.studies.advice import Conclusions, conclude
from cbval.studies.front_page import front_page
from cbval.studies.pages import page_in_folder
from cbval.studies.result import AnyResult, StudyResult
from cbval.studies.study import STUDY_NAMES, AnyStudy

FORMAT = 2
RESULTS = "results.json"


class Results(dict[str, AnyResult], Described):
    """Each study's result by name, with the ``conclusions`` that rest on them all. Its page is index.html."""

    results_file, front_title = RESULTS, "Verdicts"

    def __init__(self, results: Iterable[AnyResult] = (), conclusions: Conclusions | None = None) -> None:
        super().__init__((result.name, result) for result in results)
        self._conclusions, self._concluded_from = conclusions, dict(self)

    @property
    def quick(self) -> bool:
        """Whether any of the studies was a quick run."""
        return any(result.quick for result in self.values())

    @property
    def conclusions(self) -> Conclusions:
        """Saved conclusions stand until the studies change. New ones leave out results of an earlier protocol."""
        if self._conclusions is None or self._concluded_from != dict(self):
            self._conclusions = conclude([result for result in self.in_order() if result.study])
            self._concluded_from = dict(self)
        return self._conclusions

    def in_order(self) -> list[AnyResult]:
        return [self[name] for name in dict.fromkeys([*STUDY_NAMES, *self]) if name in self]

    def describe(self) -> Page:
        return front_page(self.in_order(), self.conclusions)

    def front_page(self) -> Page:
        return self.describe()

    def saved(self) -> dict[str, Any]:
        studies = {result.name: result for result in self.in_order()}
        return {"format": FORMAT, "studies": studies, "conclusions": self.conclusions}

    def tables(self) -> dict[str, Sequence[Mapping[str, Any]]]:
        return {name: rows for result in self.values() for name, rows in result.tables.items()}

    def pages(self) -> dict[str, Callable[[], Page]]:
        return {result.name: partial(page_in_folder, result, RESULTS) for result in self.in_order()}

    def joined(self, folder: Folder) -> "Results":
        """These results, and those of the other studies in the folder."""
        kept = _kept(folder, [name for name, result in self.items() if result.quick])
        return Results([*kept.values(), *self.values()]) if kept.keys() - self.keys() else self

    def __repr__(self) -> str:
        return f"<Results of {', '.join(self) or 'no study'}>"


def load(path: str | os.PathLike[str]) -> Results:
    """Read saved results, of this release or an earlier one.

    Parameters
    ----------
    path : str or path
        A results.json, or the folder that holds one.

    Returns
    -------
    Results

    Examples
    --------
    >>> import cbval, tempfile
    >>> results = cbval.validate("resolution-limit", metrics="cpm", parameters={"max_cliques": 8})
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     load(cbval.report.write(results, folder).parent)
    <Results of resolution-limit>
    """
    file = Path(path) / RESULTS if Path(path).is_dir() else Path(path)
    try:
        saved = json.loads(file.read_bytes())
        version = saved["format"]
        if version == 1:
            return _whole(Results(*format_1.migrate(revive(saved))))
        if version == FORMAT:
            results = [StudyResult.from_saved(each) for each in revive(saved["studies"]).values()]
            return _whole(Results(results, Conclusions.from_saved(revive(saved["conclusions"]))))
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError(f"{file} is damaged, or is not a results file of cbval ({error!r}).") from None
    raise InputError(f"{file} has format {version!r}, and this cbval reads formats up to {FORMAT}. Upgrade cbval.")


def _whole(results: Results) -> Results:
    """Laying out the pages reads every table, so damage shows here and not halfway through writing a folder."""
    for each in (results, *results.values()):
        each.describe()
    return results


def default_folder(*, quick: bool) -> Path:
    return Path("reports-quick" if quick else "reports")


def check_folder(folder: Folder, studies: Sequence[AnyStudy], *, quick: bool) -> None:
    """Refuse, before the work, a folder that could not take the results of these studies."""
    folder.check()
    kept = _kept(folder, [study.name for study in studies if quick])
    folder.check([*file_names(kept), *(name for study in studies for name in study.file_names())])


def _kept(folder: Folder, quick: Iterable[str]) -> Results:
    """The results in the folder, unless one of the ``quick`` studies would replace a full run."""
    try:
        kept = load(folder.results) if folder.results.exists() else Results()
    except InputError:
        if not folder.overwrite:
            raise
        return Results()
    if full := [name for name in quick if name in kept and not kept[name].quick]:
        raise InputError(
            f"{folder.path} holds a full run of {full[0]}, which a quick run never replaces. Choose another folder."
        )
    return kept
