"""Opening a file: compression, archives, workbooks and arrays, each by its library and within the limits on size."""

import atexit
import csv
import importlib
import io
import os
import re
import sys
import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor
from functools import cache, partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, Literal

import numpy as np

from cbval.core.errors import InputError, require_memory
from cbval.core.headings import NODE_HEADINGS, named_ends, plain_name
from cbval.io.source import Source, quoted

FilePath = str | os.PathLike[str]
#: What the caller wants of the file. It is also the usual name of that member or sheet.
Role = Literal["edges", "nodes"]

MAX_BYTES = 16 * 10**9
#: A container may grow by this factor, or to `FREE_BYTES` if that is more. Graph files grow 3 to 30 times.
MAX_EXPANSION = 200
FREE_BYTES = 1 << 26
#: Containers inside one another, as in a gzipped file in a compressed tar archive.
MAX_DEPTH = 3

_BLOCK = 1 << 23
_CLUTTER = re.compile(r"(^|/)(__MACOSX/|\.[^./]|readme)", re.IGNORECASE)
#: The member that holds the graph or its labels, in the archives of Netzschleuder, KONECT and others.
_USUAL_MEMBER = {"edges": r"edges\.\w+|out\..+|.+\.(edges|gml|graphml|gexf|mtx|net)", "nodes": r"nodes\.\w+|.+\.clu"}
#: The first bytes of files that are not read, and that would pass for text in another encoding.
_NOT_READ = (
    (rb"ARROW1\0|FEA1|\xff{4}", "a Feather or Arrow file", "Save it as Parquet or CSV"),
    (rb"\x80[\x02-\x05]", "a pickle", "A pickle can run code: save it as CSV or GraphML"),
    (rb"\x89HDF", "an HDF5 file", "Open it in Python and pass what it holds, or save that as CSV"),
    (rb"MATLAB 7\.3", "a MAT-file of version 7.3", "Save it with -v7"),
    (rb"\xd0\xcf\x11\xe0", "Excel's old format", "Save it as .xlsx"),
    (rb"RD[AX][23]\n|X\n\0", "R's own format", "Save it as CSV or GraphML"),
    (rb"\xe2\x9b\xbe gt", "graph-tool's own format", "Save it as GraphML"),
    (rb"SQLite format 3\0", "an SQLite database", "Save its table as CSV"),
    (rb"\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a", "packed by Zstandard, 7-Zip or RAR", "Unpack it"),
)


def open_source(path: FilePath, role: Role, encoding: str | None) -> Source:
    """Read a file, ``-`` for standard input, or ``FILE/PART`` for one member, sheet, variable or network."""
    name = os.fspath(path)
    holder = next((parent for parent in Path(name).parents if parent.is_file()), None)
    if holder is None:
        source = Source(name, b"", encoding)
    else:
        source = Source(str(holder), b"", encoding, part=Path(name).relative_to(holder).as_posix())
    if name == "-":
        source.raw = _joined(source, _blocks(sys.stdin.buffer), MAX_BYTES)
    else:
        with Path(source.name).open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            _require_room(source, size, MAX_BYTES)
            source.raw = file.read() if size else _joined(source, _blocks(file), MAX_BYTES)  # A pipe has no size.

    _Unpacker(source, role).unpack()
    for opening, title, advice in _NOT_READ:
        if re.match(opening, source.raw):
            raise source.error(f"This is {title}, which is not read. {advice}.")
    if source.part is not None and ".paj" not in source.suffixes:
        raise source.error(f"The file has no parts, so it has no {quoted(source.part)}.")
    if source.matrix is None and (not source.raw or source.raw.isspace()):
        raise source.error("The file is empty.")
    return source


def _require_room(source: Source, size: int, limit: int) -> None:
    if size > MAX_BYTES:
        raise source.error(f"The file is too large. The limit is {MAX_BYTES // 10**9} GB.")
    if size > limit:
        raise source.error(f"The file expands more than {MAX_EXPANSION} times. If it should, save it uncompressed.")
    require_memory(6 * size, source.name)


def _blocks(stream: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(stream.read, _BLOCK), b"")


def _joined(source: Source, blocks: Iterable[bytes], limit: int) -> bytes:
    contents = io.BytesIO()
    for block in blocks:
        contents.write(block)
        _require_room(source, contents.tell(), limit)
    return contents.getvalue()


class _Unpacker:
    """Replaces a source's contents by what they contain, until that is text or a matrix."""

    def __init__(self, source: Source, role: Role) -> None:
        self.source, self.role = source, role
        self.limit = max(FREE_BYTES, MAX_EXPANSION * len(source.raw))

    def unpack(self) -> None:
        containers: list[tuple[str, bytes, Callable[[IO[bytes]], None]]] = [
            ("gzip", rb"\x1f\x8b", partial(self._compressed, "gzip")),
            ("bzip2", rb"BZh[1-9](1AY&SY|\x17rE8P)", partial(self._compressed, "bz2")),
            ("xz", rb"\xfd7zXZ", partial(self._compressed, "lzma")),
            ("zip", rb"PK(\x03\x04|\x05\x06)", self._zip),
            ("tar", rb"(?s).{257}ustar(\x00|  \x00)", self._tar),
            ("Parquet", rb"PAR1\x15", self._parquet),
            ("NumPy", rb"\x93NUMPY", lambda file: self._array(np.load(file, allow_pickle=False))),
            ("MATLAB", rb"MATLAB 5\.0 MAT-file", self._matlab),
        ]
        for depth in range(MAX_DEPTH + 1):
            found = [(title, read) for title, start, read in containers if re.match(start, self.source.raw)]
            if not found or self.source.is_csv or self.source.matrix is not None:
                return
            if depth == MAX_DEPTH:
                raise self.source.error(f"The file is packed more than {MAX_DEPTH} times over. Unpack it.")
            title, read = found[0]
            try:
                with warnings.catch_warnings(action="ignore"):  # They are about styles and the like.
                    read(io.BytesIO(self.source.raw))
            except InputError:
                raise
            except Exception as error:  # No library lists what a damaged file can make it raise.
                raise self.source.error(f"The {title} data cannot be read: {str(error)[:200].rstrip('.')}.") from None

    def _require_room(self, size: int) -> None:
        _require_room(self.source, size, self.limit)

    def _keep(self, blocks: Iterable[bytes]) -> None:
        self.source.raw = _joined(self.source, blocks, self.limit)

    def _compressed(self, module: str, file: IO[bytes]) -> None:
        self._keep(_blocks(importlib.import_module(module).open(file)))

    def _member(self, names: list[str], open_member: Callable[[str], Any]) -> None:
        names = [name for name in names if not _CLUTTER.search(name)]
        usual = [name for name in names if re.fullmatch(_USUAL_MEMBER[self.role], PurePosixPath(name).name)]
        name = self.source.choose("file", names, usual)
        self._keep(_blocks(open_member(name)))
        self.source.name += f"/{name}"

    def _tar(self, file: IO[bytes]) -> None:
        import tarfile

        with tarfile.open(fileobj=file, mode="r:") as archive:
            members = {str(PurePosixPath(each.name)): each for each in archive if each.isfile()}
            self._member(list(members), lambda name: archive.extractfile(members[name]))

    def _zip(self, file: IO[bytes]) -> None:
        archive = zipfile.ZipFile(file)
        sizes = {each.filename: each.file_size for each in archive.infolist() if not each.is_dir()}
        if "xl/workbook.xml" in sizes:
            self._require_room(sum(sizes.values()))
            self._workbook(file)
        elif {"format.npy", "shape.npy", "data.npy"} <= sizes.keys():
            import scipy.sparse

            self._require_room(sum(sizes.values()))
            file.seek(0)
            self._array(scipy.sparse.load_npz(file))  # It never unpickles.
        else:
            self._member(list(sizes), archive.open)

    def _workbook(self, file: IO[bytes]) -> None:
        import openpyxl

        book = openpyxl.load_workbook(file, read_only=True, data_only=True)
        sheets = {sheet.title: sheet for sheet in book.worksheets}
        for sheet in sheets.values():
            sheet.reset_dimensions()  # Some programs state them wrongly, which would cut the table short.
        first_rows = {title: next(filter(_is_filled, sheet.values), None) for title, sheet in sheets.items()}
        headers = {title: list(map(str, row)) for title, row in first_rows.items() if row}
        by_title = [title for title in headers if title.lower() == self.role]
        by_header = [title for title, header in headers.items() if _is_header_of(self.role, header)]
        title = self.source.choose("sheet", list(headers), by_title or by_header)
        self._keep_csv(map(_csv_row, sheets[title].values), has_header=None)

    def _parquet(self, file: IO[bytes]) -> None:
        import pyarrow as pa
        import pyarrow.compute as pc
        import pyarrow.parquet

        about = pyarrow.parquet.read_metadata(file)
        self._require_room(about.num_rows * about.num_columns)
        self._require_room(sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups)))
        # Text stays in its dictionary until its full length is known.
        table = pyarrow.parquet.ParquetFile(file, read_dictionary=about.schema.names).read()
        texts = [chunk for column in table.columns if pa.types.is_dictionary(column.type) for chunk in column.chunks]
        lengths = (pc.binary_length(chunk.dictionary).take(chunk.indices) for chunk in texts)
        self._require_room(sum(pc.sum(each, min_count=0).as_py() for each in lengths))

        # pandas stores its index last, where CSV has it first, and an evenly spaced one only as a rule in the metadata.
        index = []
        for each in (table.schema.pandas_metadata or {}).get("index_columns", ()):
            if each in about.schema.names:
                index.append(each)
            elif isinstance(each, dict):
                ids, name = range(each["start"], each["stop"], each["step"]), each["name"]
                is_default = name is None and ids == range(len(table))
                if not is_default and len(ids) == len(table):
                    index.append("__index_level_0__" if name is None or str(name) in table.column_names else str(name))
                    table = table.append_column(index[-1], pa.array(ids))
        names = [*index, *(name for name in table.column_names if name not in index)]
        self._keep_table(table.select(names).columns, [re.sub(r"__index_level_\d+__", "", name) for name in names])

    def _matlab(self, file: IO[bytes]) -> None:
        import scipy.io

        self._require_room(sum(_inflated_sizes(self.source.raw, self.limit)))
        try:
            variables = _matlab_reader().submit(scipy.io.loadmat, file, simplify_cells=True).result()
        except BrokenExecutor:
            _matlab_reader.cache_clear()
            raise self.source.error("The MATLAB data cannot be read: the file is damaged.") from None
        arrays = dict(_variables(variables))
        if self.role == "edges":
            likely = [name for name, each in arrays.items() if each.ndim == 2 and each.shape[0] == each.shape[1]]
        else:
            likely = [name for name, each in arrays.items() if each.ndim == 1]
        array = arrays[self.source.choose("variable", list(arrays), likely)]
        self._array(array.astype(str) if array.dtype == object else array)

    def _array(self, array: Any) -> None:
        """A square or sparse array of edges is a matrix. Any other is a table with no header."""
        dense = isinstance(array, np.ndarray)
        if self.role == "edges" and (not dense or (array.ndim == 2 and array.shape[0] == array.shape[1])):
            self.source.matrix = array
        elif not dense or array.ndim not in (1, 2) or array.dtype.kind not in "biufSU" or not array.size:
            raise self.source.error(f"This array of {array.dtype}, of shape {array.shape}, is no list of {self.role}.")
        else:
            rows = array.reshape(-1, 1) if self.role == "nodes" and 1 in (array.ndim, len(array)) else array
            if rows.ndim == 1 or rows.shape[1] > max(len(rows), 4) or (len(rows) == 2 < rows.shape[1]):
                raise self.source.error(f"Expected a row for each of the {self.role}, but the shape is {array.shape}.")
            self._keep_table(list(rows.astype(rows.dtype.newbyteorder("=")).T), None)

    def _keep_table(self, columns: list[Any], header: list[str] | None) -> None:
        import pyarrow as pa
        import pyarrow.csv

        table = pa.table(columns, names=header or [""] * len(columns))
        # In its shortest digits, a single-precision weight would read back as another number.
        fields = [each.with_type(pa.float64()) if pa.types.is_floating(each.type) else each for each in table.schema]
        text = io.BytesIO()
        pyarrow.csv.write_csv(
            table.cast(pa.schema(fields)), text, pyarrow.csv.WriteOptions(include_header=header is not None)
        )
        self._keep_csv([text.getvalue()], has_header=header is not None)

    def _keep_csv(self, blocks: Iterable[bytes], has_header: bool | None) -> None:
        self._keep(blocks)
        self.source.is_csv, self.source.has_header, self.source.encoding = True, has_header, None


def _is_filled(cells: Iterable[object]) -> bool:
    return any(cell is not None for cell in cells)


def _is_header_of(role: Role, cells: list[str]) -> bool:
    if named_ends(cells):
        return role == "edges"
    return role == "nodes" and not NODE_HEADINGS.isdisjoint(map(plain_name, cells))


def _csv_row(cells: Iterable[object]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerow(cells)
    return text.getvalue().encode()


@cache
def _matlab_reader() -> Any:
    """A process that ends when idle. A damaged file can crash SciPy's compiled reader, and must not take us along."""
    from joblib.externals import loky

    atexit.register(_matlab_reader.cache_clear)  # loky cannot clean up once the modules are gone.
    return loky.ProcessPoolExecutor(1, timeout=10, env={"PYTHONFAULTHANDLER": ""})


def _variables(values: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """The arrays of a MAT-file, with those in structures, such as SuiteSparse's Problem.A."""
    for name, value in values.items():
        if isinstance(value, dict):
            yield from _variables(value, f"{prefix}{name}.")
        elif getattr(value, "ndim", 0) and 0 not in value.shape:
            yield prefix + name, value


def _inflated_sizes(mat_file: bytes, limit: int) -> Iterator[int]:
    """The size of each compressed variable. SciPy would inflate them with no bound."""
    order: Literal["little", "big"] = "little" if mat_file[126:128] == b"IM" else "big"
    header_size, compressed = 128, 15
    place = header_size
    while place < len(mat_file) and limit > 0:
        kind, size = (int.from_bytes(mat_file[start : start + 4], order) for start in (place, place + 4))
        if kind == compressed:
            inflated = len(zlib.decompressobj().decompress(mat_file[place + 8 : place + 8 + size], limit + 1))
            limit -= inflated
            yield inflated
        place += 8 + size
