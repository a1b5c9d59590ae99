"""The algorithms that a user names, made ready to travel to other processes."""

import functools
import hashlib
import importlib.util
import inspect
import sys
from collections.abc import Callable, Iterable, Mapping
from importlib.metadata import version
from itertools import chain, count
from pathlib import Path
from typing import Any

import cloudpickle

from cbval.analysis.algorithms import BENCHMARKED
from cbval.benchmarking.isolation import Entrant
from cbval.core.errors import InputError, type_name, unknown_name
from cbval.verify.user_metric import NamedFunction

Origin = str | Callable[..., Any]
Algorithms = Origin | Iterable[Origin] | Mapping[str, Origin] | None

# These may be installed below the user's folder, and the options decide which of their modules are loaded.
_NOT_THE_USERS = {"cbval", *sys.stdlib_module_names}
_LIBRARIES = {
    "leiden": ("graspologic-native", "modularity, two iterations"),
    "louvain": ("networkx", "modularity"),
    "label_propagation": ("networkx", "asynchronous"),
    "infomap": ("infomap", "two levels, one trial"),
}


def entrants(algorithms: Algorithms) -> list[Entrant]:
    """By default, the built-in algorithms that are installed. A name that repeats is numbered."""
    if algorithms is None:
        algorithms = [name for name in BENCHMARKED if _installed(name)]
    if isinstance(algorithms, Mapping):
        named = {str(name): _resolved(each) for name, each in algorithms.items()}
    else:
        named = {}
        several = isinstance(algorithms, Iterable) and not isinstance(algorithms, str)
        for origin in map(_resolved, algorithms if several else [algorithms]):  # type: ignore[arg-type]
            own = origin if isinstance(origin, str) else _name(origin)
            numbered = (f"{own}_{number}" for number in count(2))
            named[next(name for name in chain([own], numbered) if name not in named)] = origin
    if not named:
        raise InputError(f"There is no algorithm to benchmark. Give a function, or one of: {', '.join(BENCHMARKED)}.")
    return [_entrant(name, origin) for name, origin in named.items()]


def _installed(name: str) -> bool:
    return name != "infomap" or importlib.util.find_spec("infomap") is not None


def _resolved(origin: Any) -> Origin:
    if isinstance(origin, str) and ":" not in origin and not origin.endswith(".py"):
        name = origin.replace("-", "_").lower()
        if name not in BENCHMARKED:
            raise unknown_name("algorithm", origin, [*BENCHMARKED, "FILE.py:FUNCTION"])
        if not _installed(name):
            raise InputError("Infomap is not installed. Run: pip install infomap")
        return name
    function: Callable[..., Any] = NamedFunction(origin) if isinstance(origin, str) else origin
    if not callable(function):
        raise InputError(f"An algorithm is a name or a function of a NetworkX graph, not a {type_name(origin)}.")
    return function


def _innermost(function: Any) -> Any:
    function = inspect.unwrap(function)
    return _innermost(function.func) if isinstance(function, functools.partial) else function


def _name(function: Any) -> str:
    return str(
        getattr(function, "__name__", None) or getattr(_innermost(function), "__name__", type(function).__name__)
    )


def _entrant(name: str, origin: Origin) -> Entrant:
    if isinstance(origin, str):
        library, settings = _LIBRARIES[origin]
        source = f"{library} {version(library)}: {settings}"
        return Entrant(name, cloudpickle.dumps(origin), (), origin, source, f"{origin} {source}")
    module = inspect.getmodule(_innermost(origin))
    pickled = _pickled(name, origin, module)
    digest = hashlib.sha256(pickled)
    for each in _files_beside(module):
        digest.update(each.read_bytes())
    source = f"{getattr(module, '__name__', '')}:{_name(origin)}"
    file = Path(origin.target.rpartition(":")[0] if isinstance(origin, NamedFunction) else "")
    folder = str(file.parent) if file.suffix == ".py" else ""
    return Entrant(name, pickled, tuple(sys.path), source, source, digest.hexdigest(), folder)


def _pickled(name: str, function: Callable[..., Any], module: Any) -> bytes:
    """A function goes by its name if another process can import it, and otherwise whole."""
    package = "__main__" if module is None else module.__name__.partition(".")[0]
    whole = package != "__main__" and not any(finder.find_spec(package, None) for finder in sys.meta_path)
    if whole:
        cloudpickle.register_pickle_by_value(module)
    try:
        return bytes(cloudpickle.dumps(function))
    except Exception as error:
        raise InputError(
            f"{name} cannot be sent to another process: {error}. Define it in a file, and pass 'FILE.py:FUNCTION'."
        ) from None
    finally:
        if whole:
            cloudpickle.unregister_pickle_by_value(module)


def _files_beside(module: Any) -> list[Path]:
    """The module's file, and the files in or below its folder that are imported, installed packages apart."""
    if not getattr(module, "__file__", None):
        return []
    folder, files = Path(module.__file__).parent, {Path(module.__file__)}
    for name, each in list(sys.modules.items()):
        file = Path(inspect.getattr_static(each, "__file__", None) or "")
        beside = file.is_relative_to(folder) and "site-packages" not in file.relative_to(folder).parts
        if beside and name.partition(".")[0] not in _NOT_THE_USERS:
            files.add(file)
    return sorted(filter(Path.is_file, files))
