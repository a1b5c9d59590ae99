"""What every result can do, once it describes itself."""

import os
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cbval.report.blocks import Page, Pictures, Table
from cbval.report.text import printable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LONGEST_REPR = 300


class Described(ABC):
    """A result that shows itself as text, a web page, a DataFrame, a figure or LaTeX, all from `describe`.

    Examples
    --------
    >>> import cbval
    >>> result = cbval.compare("a a b b".split(), [0, 0, 0, 1], ["purity", "rand"])
    >>> result.to_frame()["Score"].to_dict()
    {'purity': 0.75, 'rand': 0.5}
    >>> result.contents()["figures"]
    ['contingency']
    """

    def __init_subclass__(cls) -> None:
        # A dataclass writes a repr of every field, unless its class already has one. So does a dict.
        cls.__repr__ = Described.__repr__ if cls.__repr__ is dict.__repr__ else cls.__repr__  # type: ignore[method-assign]

    @abstractmethod
    def describe(self) -> Page:
        """The result as blocks. Nothing is drawn until a form of output needs it."""

    def text(self) -> str:
        """The result as a command prints it."""
        return self.describe().text()

    def html(self) -> str:
        """The result as one self-contained web page."""
        return self.describe().html()

    def contents(self) -> dict[str, list[str]]:
        """The names of the result's ``"figures"`` and ``"tables"``, each with the main one first."""
        page = self.describe()
        return {"figures": list(page.named(Pictures)), "tables": list(page.named(Table))}

    def to_frame(self, name: str | None = None) -> Any:
        """One of the result's tables, with its numbers unrounded.

        Parameters
        ----------
        name : str, optional
            The table, from `contents`. By default, the main one.

        Returns
        -------
        pandas.DataFrame
        """
        from cbval.report.frames import frame

        return frame(self.describe().find(Table, name))

    def to_latex(self, name: str | None = None) -> str:
        """One of the result's tables, for a document that uses the package booktabs.

        Parameters
        ----------
        name : str, optional
            The table, from `contents`. By default, the main one.

        Returns
        -------
        str
        """
        from cbval.report.latex import latex

        return latex(self.describe().find(Table, name))

    def plot(self, name: str | None = None, *, panels: Sequence[str] | None = None) -> "Figure":
        """One of the result's figures. It shows in a notebook, and leaves pyplot as it was.

        Parameters
        ----------
        name : str, optional
            The figure, from `contents`. By default, the main one.
        panels : list of str, optional
            The titles of the panels to draw. By default, all.

        Returns
        -------
        matplotlib.figure.Figure
        """
        return self.describe().figure(name, panels)

    def save(
        self,
        path: str | os.PathLike[str],
        name: str | None = None,
        *,
        panels: Sequence[str] | None = None,
        overwrite: bool = False,
    ) -> list[Path]:
        """Save a figure, a table or the page, as the file's ending says.

        Parameters
        ----------
        path : str or path
            A figure ends in .pdf, .svg or .png, a table in .csv or .tex, and the page in .html. A name with no
            ending is a folder, which gets every figure as PDF and SVG, and every table as CSV and LaTeX.
        name : str, optional
            The figure or table, from `contents`. By default, the main one.
        panels : list of str, optional
            As for `plot`.
        overwrite : bool
            Also replace files that cbval did not write, or that were edited since. Without it, a quick run never
            replaces the files of a full one.

        Returns
        -------
        list of pathlib.Path
            The files that were written.
        """
        from cbval.report.export import save

        quick = getattr(self, "quick", False)
        return save(self.describe(), Path(path).expanduser(), name, panels, overwrite=overwrite, quick=quick)

    def __repr__(self) -> str:
        page = self.describe()
        words = textwrap.shorten(str(page.lead or page.title), _LONGEST_REPR, placeholder=" ...")
        return f"<{type(self).__name__}: {printable(words)}>"

    def _repr_html_(self) -> str:
        from cbval.report.html import notebook_view

        return notebook_view(self.describe())
