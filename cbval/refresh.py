"""For contributors: rewrite the files that are derived from the declarations.

Run ``python -m cbval.refresh`` in a checkout. Name some of the files to rewrite only those.
"""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from cbval.analysis.ranking import bias
from cbval.cli.commands.metrics import metric_reference
from cbval.io.output import to_json, write_files
from cbval.metrics import FAMILIES
from cbval.oracle import vectors
from cbval.studies import run_study
from cbval.studies.questions import select
from cbval.verify.properties import COUNTEREXAMPLES, check_metrics, trial_to_store

_CHECKOUT = Path(__file__).parents[1]


def counterexamples(size: int = 5, examples: int = 400) -> str:
    """The smallest counterexamples, one a line so that a change shows in a diff.

    Prints each property whose declaration disagrees with the search.
    """
    found = {}
    for family in FAMILIES.values():
        for name in family.properties:
            for outcome in check_metrics(family.select(), name, size + family.case.headroom, examples, seed=0):
                metric = family.metrics[outcome.metric]
                if bool(outcome.holds()) != (name in metric.has):
                    change = "add {} to" if outcome.holds() else "remove {} from"
                    print(f"{metric.name}: {change.format(name)} has= ({outcome.summary()})")
                if outcome.counterexample:
                    found[outcome.metric, name] = [case.as_dict() for case in trial_to_store(metric, outcome)]
    rows = [{"metric": metric, "property": name, "inputs": found[metric, name]} for metric, name in sorted(found)]
    lines = ",\n".join(json.dumps(row, separators=(",", ":")) for row in rows)
    return f'{{"format": 1, "counterexamples": [\n{lines}\n]}}\n'


def same_graph(**options: Any) -> dict[str, Any]:
    """Each metric's verdict in each setting, and the command that repeats them. ``options`` go to `run_study`."""
    result = run_study("multi-level", **options)
    verdicts: dict[str, dict[str, str]] = {}
    for row in select(result.verdicts, question="same_graph"):
        verdicts.setdefault(row["metric"], {})[row["setting"]] = row["verdict"]
    return {"command": result.command, "verdicts": verdicts}


def junk(**options: Any) -> dict[str, list[str]]:
    """For each metric that junk fooled, the settings in which it did."""
    result = run_study("junk", **options)
    return {
        name: [row["setting"] for row in select(result.verdicts, metric=name, verdict="fooled")]
        for name in result.having("junk", "fooled")
    }


#: Each file, and the function that gives its text.
FILES: dict[str, tuple[Path, Callable[[], str]]] = {
    "reference": (_CHECKOUT / "docs" / "metrics.md", metric_reference),
    "vectors": (vectors.FILE, vectors.build),
    "counterexamples": (COUNTEREXAMPLES, counterexamples),
    "bias": (bias.MEASUREMENTS, lambda: to_json({"format": bias.FORMAT, **same_graph(), "junk": junk()})),
}


def refresh(names: Annotated[list[str] | None, typer.Argument(metavar=f"[{'|'.join(FILES)}]...")] = None) -> None:
    """Rewrite the files that are derived from the declarations, by default all of them."""
    if not (_CHECKOUT / "docs" / "extending.md").exists():
        raise typer.BadParameter("This rewrites cbval's own files, so it runs only in a checkout of cbval.")
    if unknown := set(names or ()) - set(FILES):
        raise typer.BadParameter(f"There is no file {min(unknown)!r}. Choose from: {', '.join(FILES)}.")
    for name in names or FILES:
        path, build = FILES[name]
        text = build()
        unchanged = path.exists() and path.read_text(encoding="utf-8") == text
        if not unchanged:
            write_files({path: text})
        print(f"{path.relative_to(_CHECKOUT)}: {'unchanged' if unchanged else 'rewritten'}")


if __name__ == "__main__":
    typer.run(refresh)
