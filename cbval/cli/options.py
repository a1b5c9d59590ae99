"""Options that several commands share."""

import functools
import inspect
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from cbval.cli import console
from cbval.core.errors import InputError
from cbval.metrics.families import Family, Parameter

Command = Callable[..., None]

_TASKS_FOR_LATE_WORKERS = 256
# Workers may wait in a batch system's queue, so in effect there is no limit.
_QUEUE_SECONDS = 30 * 24 * 3600


def _checked_report(context: typer.Context, parameter: typer.CallbackParam, path: Path | None) -> Path | None:
    """Check the destination while the options are parsed, and so before the work."""
    if path:
        from cbval.io.output import JUNIT, PAGE

        kind = JUNIT if parameter.name == "junit" else PAGE
        kind.check(path, overwrite=context.params["overwrite"])
    return path


def _checked_exports(context: typer.Context, paths: list[Path] | None) -> list[Path] | None:
    for path in paths or ():
        from cbval.report.export import check

        check(path, overwrite=context.params["overwrite"])
    return paths


Seed = Annotated[int, typer.Option(min=0, help="Seed of all randomness.")]
Quick = Annotated[bool, typer.Option("--quick", help="Run small, for a first look. Do not cite the results.")]
Jobs = Annotated[int, typer.Option(help="Worker processes; -1 uses every core. Results do not depend on it.")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on the Dask cluster at this address.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
# Eager, so that it is known when a destination is checked. A command that takes Html, Junit or Export needs it.
Overwrite = Annotated[
    bool, typer.Option("--overwrite", is_eager=True, help="Replace files that cbval did not write, or that you edited.")
]
Html = Annotated[
    Path | None, typer.Option("--html", metavar="FILE", callback=_checked_report, help="Write a report to this page.")
]
Junit = Annotated[
    Path | None, typer.Option("--junit", metavar="FILE", callback=_checked_report, help="Write JUnit XML to this file.")
]
Export = Annotated[
    list[Path] | None,
    typer.Option(
        "--export",
        metavar="PATH",
        callback=_checked_exports,
        help="Save the main figure (.pdf, .svg, .png), the main table (.csv, .tex), or all of both in a folder. "
        "May be repeated.",
    ),
]
Metrics = Annotated[
    list[str] | None,
    typer.Option(
        "--metrics",
        "--metric",
        metavar="NAMES",
        help="Only these metrics, separated by commas. See 'cbval metrics'.",
    ),
]
AllMetrics = Annotated[
    bool, typer.Option("--all-metrics", help="Print every metric, not only those that the studies support.")
]
Settings = Annotated[
    list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Change a parameter. May be repeated.")
]


def gather(
    into: str, options: Sequence[inspect.Parameter], command: Command, kind: Callable[..., Any] = dict
) -> Command:
    """Show Typer ``options`` in place of the parameter ``into``, which gets a ``kind`` of those that were given."""

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        values = {option.name: arguments.pop(option.name) for option in options}
        arguments[into] = kind(**{name: value for name, value in values.items() if value is not None})
        command(**arguments)

    return with_options(run, options, in_place_of=into)


def with_options(wrapper: Command, options: Sequence[inspect.Parameter], *, in_place_of: str) -> Command:
    """Show Typer the parameters of the function that ``wrapper`` wraps, with ``options`` in place of one."""
    own = [each for each in inspect.signature(wrapper).parameters.values() if each.name != in_place_of]
    shown = [*own, *options]
    wrapper.__signature__ = inspect.Signature(shown)  # type: ignore[attr-defined]
    wrapper.__annotations__ = {each.name: each.annotation for each in shown}
    return wrapper


def metric_parameters(*families: Family) -> Callable[[Command], Command]:
    """A flag for each parameter that the families declare, gathered into the command's keyword ``parameters``."""
    declared = dict.fromkeys(each for family in families for each in family.parameters)
    return functools.partial(gather, "parameters", [_flag(each) for each in declared])


def _flag(parameter: Parameter) -> inspect.Parameter:
    option = typer.Option(
        *(f"--{name.replace('_', '-')}" for name in (parameter.name, *parameter.aliases)),
        metavar="|".join(parameter.choices) or None,
        help=f"{parameter.meaning}; {parameter.default} by default.",
    )
    annotation = Annotated[type(parameter.default) | None, option]  # type: ignore[valid-type]
    return inspect.Parameter(parameter.name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


def parse_names(given: Sequence[str] | None) -> list[str] | None:
    return [name.strip() for names in given for name in names.split(",") if name.strip()] if given else None


def parse_algorithm(text: str, keyword: str) -> str | Callable[..., Any]:
    """A built-in algorithm's name or the user's function. A misspelt one is refused before a large file is read."""
    from cbval.analysis.algorithms import find_algorithm
    from cbval.verify.user_metric import NamedFunction

    algorithm = NamedFunction(text) if ":" in text or text.endswith(".py") else text
    find_algorithm(algorithm, keyword)
    return algorithm


def parse_value(text: str | None) -> Any:
    """A number, a JSON list, items separated by commas, or a word. None stands for an option that was not given."""
    if text is None:
        return None
    for candidate in (text, f"[{text}]"):
        try:
            return json.loads(candidate)
        except ValueError:
            continue
    if "," in text and "[" not in text:
        return [parse_value(item.strip()) for item in text.split(",")]
    try:
        return float(text)
    except ValueError:
        return text


def parse_settings(given: Sequence[str] | None) -> dict[str, Any]:
    settings = {}
    for setting in given or ():
        name, equals, text = setting.partition("=")
        if not equals:
            raise InputError(f"--set takes NAME=VALUE, not {setting!r}.")
        settings[name.strip()] = parse_value(text)
    return settings


@contextmanager
def cluster(address: str | None) -> Iterator[None]:
    """Send joblib's tasks to the Dask scheduler at ``address``, if one is given."""
    if address is None:
        yield
        return
    import joblib

    try:
        from distributed import Client
        from joblib._dask import DaskDistributedBackend
    except ImportError:
        raise InputError("--scheduler needs Dask. Install cbval with its 'dask' extra.") from None

    class GrowingCluster(DaskDistributedBackend):  # type: ignore[misc]
        def effective_n_jobs(self, n_jobs: int) -> int:
            # joblib counts the workers once, and with only one it runs the tasks here. Later ones need tasks too.
            return max(int(super().effective_n_jobs(n_jobs)), _TASKS_FOR_LATE_WORKERS)

    try:
        client = Client(address)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}") from None
    with client, joblib.parallel_config(GrowingCluster(client=client, wait_for_workers_timeout=_QUEUE_SECONDS)):
        if not client.nthreads():
            console.warn(f"Waiting for a worker to join {address}.")
        yield
