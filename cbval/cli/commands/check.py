from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cbval.cli import console, options
from cbval.cli.output import Output, output_options
from cbval.core.errors import InputError

if TYPE_CHECKING:
    from cbval.oracle.protocol import Target

_DEFAULT_SAVE = Path("cbval-failures.json")


@output_options
def command(
    adapter: Annotated[list[str], typer.Argument(metavar="ADAPTER | -- COMMAND...", help="What to test.")],
    *,
    metrics: options.Metrics = None,
    require: Annotated[
        list[str] | None,
        typer.Option(metavar="NAMES", help="Fail unless these metrics, models or areas are checked."),
    ] = None,
    expected_failures: Annotated[
        Path | None, typer.Option(metavar="FILE", help='TOML lines like "PIN" = "why". Each finding gives its pin.')
    ] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Fail if an expected failure does not happen.")] = False,
    save: Annotated[Path, typer.Option(metavar="FILE", help="Where failing cases are saved.")] = _DEFAULT_SAVE,
    replay: Annotated[Path | None, typer.Option(metavar="FILE", help="Run only the cases saved in this file.")] = None,
    quick: Annotated[bool, typer.Option("--quick", help="Fewer cases, and none over 5,000 vertices.")] = False,
    examples: Annotated[int | None, typer.Option(min=0, help="Cases from Hypothesis; 200 by default.")] = None,
    timeout: Annotated[
        float, typer.Option(metavar="SECONDS", help="Per reply. Hello gets twice this, a large case four times.")
    ] = 15,
    in_process: Annotated[
        bool, typer.Option("--in-process", help="Run a Python adapter in cbval's own process, as for a profiler.")
    ] = False,
    seed: options.Seed = 0,
    junit: options.Junit = None,
    output: Output,
) -> None:
    """Test another implementation against the exact definitions, and name what it gets wrong.

    ADAPTER is MODULE[:NAME] or FILE.py[:NAME] of a cbval.oracle.Adapter, or one of networkx, igraph, cdlib,
    networkit, scikit-network, scikit-learn, leidenalg, infomap, clusim and clustering-mi. COMMAND is any program that
    speaks the protocol in docs/adapters.md.
    """
    import dataclasses

    from cbval.cases.enumeration import QUICK, Effort
    from cbval.io.output import FAILURES, JUNIT
    from cbval.oracle import files
    from cbval.oracle.run import check

    if save != _DEFAULT_SAVE and not replay:  # The default must not stop a run in a read-only folder.
        FAILURES.check(save, overwrite=output.overwrite)
    effort = QUICK if quick else Effort()
    with console.progress() as progress:
        report = check(
            _target(adapter, in_process),
            metrics=options.parse_names(metrics),
            require=options.parse_names(require),
            expected_failures=expected_failures,
            strict=strict,
            replay=replay,
            effort=effort if examples is None else dataclasses.replace(effort, examples=examples),
            timeout=timeout,
            rng=seed,
            progress=progress,
        )

    if output.as_json:
        console.print_json(report.as_dict())
    else:
        console.say(report.text())
    if junit:
        JUNIT.write(junit, files.junit(report), overwrite=output.overwrite)
    output.write_page(report, seed=seed)
    if not replay and (failures := files.saved_failures(report)):
        try:
            FAILURES.write(save, failures, overwrite=output.overwrite)
            console.warn(f"The failing cases are saved. To run only those, add --replay {save}")
        except OSError as error:  # The verdict matters more than the file.
            console.warn(f"The failing cases could not be saved to {save}: {error.strerror}.")
        except InputError as error:
            console.warn(f"The failing cases are not saved: name another file with --save. {error}")
    output.save(report)
    if not report.passed:
        raise typer.Exit(console.CHECK_FAILED if report.verdict == "failed" else console.NO_VERDICT)


def _target(words: list[str], in_process: bool) -> "Target":
    """The parser drops the "--", so one word is a command only if it names a program."""
    import shutil

    from cbval.oracle.peers import PEERS
    from cbval.oracle.protocol.adapter import load_adapter

    first = words[0]
    module = first.rpartition(":")[0] or first
    python = module.endswith(".py") or all(part.isidentifier() for part in module.split("."))
    program = shutil.which(first)
    if program and first.endswith(".py") and not Path(program).read_bytes().startswith(b"#!"):
        program = None  # Some file systems mark every file as executable.
    if len(words) == 1 and (first in PEERS or (python and not program)):
        return load_adapter(first) if in_process else first
    if in_process:
        raise InputError("--in-process needs a Python adapter, not a command.")
    return words
