"""Where a command's result goes: the terminal or JSON, a page, and figures and tables on disk."""

import inspect
import shlex
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cbval.cli import console, options
from cbval.core.errors import InputError
from cbval.report.text import printable

if TYPE_CHECKING:
    from cbval.report.blocks import Page
    from cbval.report.described import Described
    from cbval.studies import Results

#: What a terminal shows by default. docs/scoring.md gives the finding behind each.
KEY_METRICS = (
    *("description_length", "modularity", "erdos_renyi_modularity", "map_equation", "density_ratio"),
    *("ami", "adjusted_rand", "pair_correlation"),
)


@dataclass(frozen=True, kw_only=True)
class Output:
    """The options of the commands that have one result. ``notes`` are always the account of what was read."""

    as_json: options.Json = False
    html: options.Html = None
    export: options.Export = None
    overwrite: options.Overwrite = False

    def keep_full_page(self) -> None:
        """Call it before a quick run, whose page replaces only another that warns against citing it."""
        text = self.html.read_bytes() if self.html and self.html.is_file() and not self.overwrite else b""
        if text and b"quick run: do not cite it" not in text:
            raise InputError(
                f"{self.html} is not from a quick run, and this one would replace it. Choose another file, or pass "
                "--overwrite."
            )

    def show(self, result: "Described", record: Any, notes: Sequence[str], seed: int) -> None:
        """Write the page, print the result or its ``record``, and save the figures and tables."""
        self.write_page(result, notes, seed)
        if self.as_json:
            console.print_json(record)
        else:
            print_page(result.describe(), notes)
        self.save(result)

    def write_page(self, result: "Described", notes: Sequence[str] = (), seed: int | None = None) -> None:
        if self.html:
            from cbval.io.output import PAGE

            PAGE.write(self.html, _with_provenance(result.describe(), notes, seed).html(), overwrite=self.overwrite)
            console.warn(f"Wrote {self.html}")

    def save(self, result: "Described") -> None:
        """Call it after printing, so that a refused file loses no result."""
        export(self.export, result, overwrite=self.overwrite)


def output_options(command: options.Command) -> options.Command:
    """Give the command the fields of `Output` as options, gathered into its keyword ``output``."""
    return options.gather("output", list(inspect.signature(Output).parameters.values()), command, kind=Output)


def _with_provenance(page: "Page", notes: Sequence[str], seed: int | None) -> "Page":
    """``page`` with the ``notes`` as its last section, and this command, its seed and the versions at its foot."""
    from importlib.metadata import version

    from cbval.report.blocks import Bullets, Section, provenance, versions

    algorithms = {name: version(name) for name in ("networkx", "graspologic-native")}
    foot = provenance(printable(shlex.join(["cbval", *sys.argv[1:]])), versions() | algorithms, seed)
    account = [Section("What was read", [Bullets(notes)], "input")] if notes else []
    return replace(page, sections=[*page.sections, *account], foot=foot)


def export(paths: Sequence[Path] | None, result: "Described", *, overwrite: bool) -> None:
    for path in paths or ():
        files = result.save(path, overwrite=overwrite)
        console.warn(f"Wrote {path}" if files == [path] else f"Wrote {len(files)} files in {path}")


def export_studies(paths: Sequence[Path] | None, results: "Results", *, overwrite: bool) -> None:
    """A file is of the only study, or else of the front page. A folder gets a folder for each study."""
    from cbval.report.export import is_folder

    for path in paths or ():
        folders = {path / name: result for name, result in results.items()} if is_folder(path) else {}
        export([path], results if folders or len(results) > 1 else next(iter(results.values())), overwrite=overwrite)
        for folder, result in folders.items():
            export([folder], result, overwrite=overwrite)


def print_page(page: "Page", notes: Sequence[str], *, abridged: bool = False) -> None:
    """Print the account of what was read, then the result, which leaves out some metrics if ``abridged``."""
    for note in notes:
        console.say(note)
    console.say(f"\n{page.text()}")
    if abridged:
        console.say("\n--all-metrics adds the other metrics.")
