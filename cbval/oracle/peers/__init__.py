"""Adapters for public libraries. Each is a thin call, and corrects nothing in the library's result.

A module's ``adapter`` declares the conventions that the library follows.
"""

import importlib.util
import tomllib
from pathlib import Path

#: The module that each library is imported as, which is also the name of its adapter's module here.
PEERS = {
    "networkx": "networkx",
    "igraph": "igraph",
    "cdlib": "cdlib",
    "networkit": "networkit",
    "scikit-network": "sknetwork",
    "scikit-learn": "sklearn",
    "leidenalg": "leidenalg",
    "infomap": "infomap",
    "clusim": "clusim",
    "clustering-mi": "clustering_mi",
}

HOW_TO_INSTALL = "To add the peer libraries, run pip install '.[peers]' in a clone of cbval."


def bugs(name: str) -> dict[str, dict[str, str]]:
    """A library's known bugs, each by "CHECK/AREA/CAUSE"."""
    return dict(tomllib.loads(Path(__file__).with_name("bugs.toml").read_text(encoding="utf-8")).get(name, {}))


def installed(name: str) -> bool:
    return importlib.util.find_spec(PEERS[name]) is not None
