from collections.abc import Collection
from itertools import combinations, product
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer

from cbval.cli import console, options, reading
from cbval.cli.output import KEY_METRICS, Output, output_options, print_page
from cbval.core.errors import InputError
from cbval.metrics.families import COVERS, LABELS

if TYPE_CHECKING:
    from cbval.metrics.labels.comparing import Comparison


@reading.label_options
@options.metric_parameters(LABELS)
@output_options
def command(
    truth: Annotated[Path, typer.Argument(metavar="TRUTH", help="The true classes. They may cover only some items.")],
    predicted: Annotated[
        list[Path] | None, typer.Argument(metavar="[PREDICTED...]", help="The clusterings to judge.")
    ] = None,
    *,
    how: reading.How,
    metrics: options.Metrics = None,
    all_metrics: options.AllMetrics = False,
    all_pairs: Annotated[bool, typer.Option("--all-pairs", help="Compare each labeling with every later one.")] = False,
    parameters: dict[str, Any],
    per_cluster: Annotated[
        bool, typer.Option("--per-cluster", help="Give the best match of each cluster and of each class.")
    ] = False,
    all_items: Annotated[
        bool, typer.Option("--all-items", help="For covers: also count the items that are in no true community.")
    ] = False,
    output: Output,
) -> None:
    """Compare clusterings with the true classes, or with each other.

    Items are matched by id where the files have ids, and otherwise by line. Communities that overlap are
    compared by the indices of covers. For the columns of one table, name it once, and give --column for each.
    """
    from cbval.analysis.comparisons import Comparisons, PairwiseComparisons

    sources = _sources([truth, *(predicted or ())], how.get("columns") or [])
    pairs = list(combinations(sources, 2) if all_pairs else product(sources[:1], sources[1:]))
    alone = len(pairs) == 1 and not all_pairs
    if per_cluster and not (alone or output.as_json):
        raise InputError("--per-cluster prints one comparison. For several, add --json.")
    names = options.parse_names(metrics)
    runs = {(a.name, b.name): _compare(a, b, how, names, parameters, all_items=all_items) for a, b in pairs}
    first = next(iter(runs.values()))

    def several(kept: Collection[str]) -> Comparisons | PairwiseComparisons:
        scores = {pair: run.scores.only(kept) for pair, run in runs.items()}
        return PairwiseComparisons(scores) if all_pairs else Comparisons({b: each for (_, b), each in scores.items()})

    notes = list(dict.fromkeys(note for run in runs.values() for note in run.notes))
    if not all_pairs:
        prediction = f", and the prediction {sources[1].name}" if alone else ""
        notes.insert(0, f"The truth is {sources[0].name}{prediction}.")
    result = first.scores if alone else several(())
    output.write_page(result, notes)
    if output.as_json:
        records = [{"names": pair, **run.record(per_cluster)} for pair, run in runs.items()]
        console.print_json(first.record(per_cluster) if alone else {"format": 1, "comparisons": records})
    else:
        kept = () if all_metrics or names else KEY_METRICS
        shown = first.scores.only(kept)
        page = shown.describe(per_cluster=per_cluster) if alone else several(kept).describe()
        print_page(page, notes, abridged=len(shown) < len(first.scores))
    output.save(result)


class _Source(NamedTuple):
    name: str
    path: Path
    column: str | None


class _Run(NamedTuple):
    scores: "Comparison"
    account: dict[str, Any]
    notes: list[str]

    def record(self, per_cluster: bool) -> dict[str, Any]:
        groups = {"classes": len(self.scores.classes), "clusters": len(self.scores.clusters)}
        found = {"scores": self.scores.overall, "reasons": self.scores.reasons}
        return self.account | groups | found | (self.scores.breakdown() if per_cluster else {})


def _sources(paths: list[Path], columns: list[str]) -> list[_Source]:
    """A labeling for each file, or for each column of a single file."""
    if len(paths) == 1:
        paths = paths * len(columns)
    if len(paths) < 2:
        raise InputError("Name a truth and a prediction: two files, or one table and --column for each.")
    if len(columns) not in (0, 1, 2, len(paths)):
        raise InputError("Give --column once for all files, twice for the truth and the rest, or once for each file.")
    sources = []
    for place, path in enumerate(paths):
        column = columns[min(place, len(columns) - 1)] if columns else None
        name = f"{path}:{column}" if len(columns) > 1 else str(path)
        sources.append(_Source(column if column and len(set(paths)) == 1 else name, path, column))
    if len({each.name for each in sources[1:]}) < len(paths) - 1:
        raise InputError("A prediction is named twice.")
    return sources


def _compare(
    truth: _Source,
    predicted: _Source,
    how: reading.How,
    names: list[str] | None,
    parameters: dict[str, Any],
    *,
    all_items: bool,
) -> _Run:
    from cbval.core.partition import Cover
    from cbval.metrics.declaration import check_parameters
    from cbval.metrics.labels.comparing import compare, comparison_metrics

    chosen = comparison_metrics(names) if names else (COVERS if all_items else LABELS).select()
    check_parameters(chosen, parameters)
    if len(how.get("columns") or ()) > 1:
        how = {**how, "columns": [truth.column, predicted.column]}
    pair = reading.load_pair(truth.path, predicted.path, how, covers=all(metric.family is COVERS for metric in chosen))
    account, notes = pair.account, pair.notes
    items = None
    if isinstance(pair.truth, Cover):
        chosen = chosen if names else COVERS.select()
        if all_items:
            items = range(account["items"] + pair.left_out)
            account = account | {"items": len(items), "left_out": 0}
        elif pair.left_out:
            notes.append(f"Items in no true community are left out ({pair.left_out:,}); --all-items would count them.")
    elif all_items:
        raise InputError("--all-items is for files of communities, and these files give each item one label.")
    parameters = {name: default for metric in chosen for name, default in metric.parameters.items()} | parameters
    scores = compare(pair.truth, pair.predicted, chosen, items=items, **parameters)
    notes += [f"The {name} is {value}." for name, value in parameters.items()]
    return _Run(scores, account | {"parameters": parameters}, notes)
