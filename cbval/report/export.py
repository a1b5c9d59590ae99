"""A page's figures and tables as files of their own."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from cbval.core.errors import InputError
from cbval.core.keywords import option
from cbval.io.output import Content, Folder, checksum, head, to_csv, to_json
from cbval.report.blocks import Page, Pictures, Table

_FIGURES, _TABLES = (".pdf", ".svg", ".png"), (".csv", ".tex")
_LONGEST_FILE_NAME = 80
_QUICK_RECORD = ".cbval.quick.json"


def check(path: Path, *, overwrite: bool) -> None:
    """Refuse a destination before the work, as far as the names of its files are known."""
    if is_folder(path):
        _folder(path, overwrite).check()
    elif path.suffix.lower() in (*_FIGURES, *_TABLES, ".html"):
        _folder(path.parent, overwrite).check([path.name])
    else:
        raise InputError(
            f"Cannot save as {path.name}. A figure ends in .pdf, .svg or .png, a table in .csv or .tex, and the page "
            "in .html. A name with no ending is a folder for every figure and table."
        )


def save(
    page: Page, path: Path, name: str | None, panels: Sequence[str] | None, *, overwrite: bool, quick: bool
) -> list[Path]:
    """Write one file, or fill a folder. Returns the files. A ``quick`` run replaces only those of quick runs."""
    check(path, overwrite=overwrite)
    ending = path.suffix.lower()
    files: dict[str, Content]
    if is_folder(path):
        if name or panels:
            raise InputError(f"A folder gets every figure and table. To save one, name a file, such as {path}.pdf.")
        files = dict(_all_files(page))
    elif ending in _FIGURES:
        files = {path.name: [page.figure(name, panels).content(ending[1:])]}
    else:
        files = {path.name: page.html() if ending == ".html" else _table_file(page.find(Table, name), ending)}
    folder = _folder(path if is_folder(path) else path.parent, overwrite)
    with folder.locked():
        folder.write(files | _quick_record(folder, files) if quick else files)
    return [folder.path / each for each in files]


def is_folder(path: Path) -> bool:
    return path.is_dir() or not path.suffix


def _folder(path: Path, overwrite: bool) -> Folder:
    # A CSV or PDF file has no place for its own checksum, so a hidden file beside it lists them.
    return Folder(path, ".cbval.json", overwrite=overwrite)


def _quick_record(folder: Folder, files: Mapping[str, Content]) -> dict[str, Content]:
    """The list of the files that quick runs wrote, with ``files`` added. Raises if they would replace any other."""
    folder.check([_QUICK_RECORD, *files])
    record = folder.path / _QUICK_RECORD
    known = {}
    with suppress(OSError, ValueError):
        known = json.loads(record.read_bytes())
    for name in files:
        path = folder.path / name
        if not folder.overwrite and head(path) and known.get(name) != checksum(path):
            raise InputError(
                f"{path} is not from a quick run, and this one would replace it. Choose another destination, or pass "
                f"{option('overwrite')}."
            )
    return {_QUICK_RECORD: to_json(known | {name: checksum(content) for name, content in files.items()})}


def _all_files(page: Page) -> Iterator[tuple[str, Content]]:
    for name, stem in _stems(list(page.named(Pictures))).items():
        figure = page.figure(name)
        yield from ((f"{stem}.{form}", [figure.content(form)]) for form in ("pdf", "svg"))
    tables = page.named(Table)
    for name, stem in _stems(list(tables)).items():
        yield from ((stem + ending, _table_file(tables[name], ending)) for ending in _TABLES)


def _stems(names: Sequence[str]) -> dict[str, str]:
    """A distinct file name for each, whatever a user's text has put in it."""
    stems: dict[str, str] = {}
    for name in names:
        stem = re.sub(r"[^a-z0-9_]+", "-", name.lower())[:_LONGEST_FILE_NAME].strip("-")
        stems[name] = stem if stem and stem not in stems.values() else f"{stem}--{len(stems) + 1}".lstrip("-")
    return stems


def _table_file(table: Table, ending: str) -> str:
    from cbval.report.frames import frame
    from cbval.report.latex import latex

    if ending == ".tex":
        return latex(table)
    values = frame(table).reset_index(allow_duplicates=True)
    values = values.astype(object).where(values.notna(), None)
    # Two columns may share a heading, so they go by place, and the headings are the first row.
    rows = [values.columns, *values.itertuples(index=False)]
    return to_csv([{str(place): cell for place, cell in enumerate(row)} for row in rows]).partition("\n")[2]
