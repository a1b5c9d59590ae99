"""Run studies by name, and draw their conclusions."""

import json
import shlex
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from cbval.core.errors import InputError, unknown_name
from cbval.core.randomness import Rng, root_seed
from cbval.core.workers import Progress, Workers
from cbval.io.output import plain, revive
from cbval.metrics import METRICS, Metric
from cbval.metrics.declaration import Selection
from cbval.report.blocks import versions
from cbval.studies.collection import Results
from cbval.studies.context import Context
from cbval.studies.result import AnyResult, Facts, StudyResult
from cbval.studies.study import STUDY_NAMES, AnyStudy, P, Study, T, V, find_study


def run_study(
    name: str,
    *,
    metrics: Selection = None,
    quick: bool = False,
    rng: Rng = 0,
    jobs: int | None = None,
    progress: Progress | None = None,
    **parameters: Any,
) -> AnyResult:
    """Run one study.

    Parameters
    ----------
    name : str
        The study, such as "single-level".
    metrics : str, Metric or a list of them, optional
        The metrics to judge. By default, all that the study can.
    quick : bool
        Use small sizes, for a first look.
    rng : int or numpy.random.Generator
        The seed.
    jobs : int, optional
        The number of workers, or -1 for every core. Results do not depend on it.
    progress : callable, optional
        Called with a stage's name, its finished tasks and its total.
    **parameters
        The study's own parameters, which ``cbval validate --list`` names.

    Returns
    -------
    StudyResult

    Examples
    --------
    >>> result = run_study("resolution-limit", metrics="modularity", clique_sizes=3, max_cliques=16)
    >>> result.answers[0].verdict, result.answers[0].detail
    ('limit', 'from 10 cliques of 3')
    """
    study, seed = find_study(name), root_seed(rng)
    settings = study.parameters(parameters, quick=quick)
    chosen = _judged(study, METRICS.select(metrics))

    command = ["cbval", "validate", name, "--seed", str(seed), *(["--quick"] if quick else [])]
    for key in parameters:
        command += ["--set", f"{key}={json.dumps(getattr(settings, key), separators=(',', ':'))}"]
    if metrics is not None and chosen:
        command += ["--metrics", ",".join(metric.name for metric in chosen)]
    facts = {
        each.name: Facts(
            kind=each.kind, family=each.family.name, higher_is_better=each.higher_is_better, formula=each.formula
        )
        for each in chosen
    }
    context = Context(name, seed, chosen, Workers(jobs, progress))
    return conduct(study, settings, context, facts, quick=quick, command=shlex.join(command))


def conduct(
    study: Study[P, T, V], parameters: P, context: Context[Any], facts: dict[str, Facts], *, quick: bool, command: str
) -> StudyResult[T, V]:
    """Run a study on subjects of any sort, which ``facts`` describes by name, and draw every conclusion."""
    findings = study.run(parameters, context)
    facts = facts | (study.beside(parameters) if study.beside else {})
    declared = {key: getattr(study, key) for key in ("name", "title", "protocol", "questions", "plots")}
    run = {"parameters": parameters, "seed": context.seed, "quick": quick, "command": command, "versions": versions()}
    # Through JSON's types, so that a fresh result and a saved one are the same.
    result = StudyResult.from_saved(revive(plain(vars(findings) | declared | run)) | {"metrics": facts})
    result.tested = study.tested(parameters) if study.tested else ""
    # Verdicts on such a metric would hold by definition. Its rows keep their figures.
    unjudged = {each.name: each.degenerate for each in context.subjects if isinstance(each, Metric) and each.degenerate}
    for answer, rows in result.answer_questions():
        answer.tested = result.tested
        if study.explain:
            study.explain(answer, rows)
        if answer.metric in unjudged and not study.axiomatic:
            answer.verdict, answer.detail = "not_judged", unjudged[answer.metric]
        result.answers.append(answer)
    if study.claims:
        result.claims = [claim for claim in study.claims(result.tables) if claim.found]
    result.summary = study.summary(parameters, result)
    result.method = study.method(parameters, result)
    return result


def validate(
    studies: Iterable[str] | str | None = None,
    *,
    parameters: Mapping[str, Any] | None = None,
    metrics: Selection = None,
    quick: bool = False,
    rng: Rng = 0,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Results:
    """Run several studies. `cbval.report.write` saves and draws the results.

    Parameters
    ----------
    studies : str or list of str, optional
        By default, all that apply to ``metrics``.
    parameters : dict, optional
        Values by ``"study.name"``, or by a bare name for every chosen study that has it.
    metrics, quick, rng, jobs, progress
        As in `cbval.studies.runner.run_study`.

    Returns
    -------
    Results
        A dictionary of each study's result, with the ``conclusions`` that rest on them all.

    Examples
    --------
    >>> results = validate("resolution-limit", metrics="modularity", parameters={"max_cliques": 16})
    >>> results["resolution-limit"].having("resolution_limit", "limit")
    ['modularity']
    """
    chosen = None if metrics is None else METRICS.select(metrics)
    planned = choose_studies(studies, chosen)
    changes = changes_by_study(planned, parameters or {})
    for study in planned:  # Refuse bad input before the first study spends any time.
        study.parameters(changes[study.name], quick=quick)
        _judged(study, METRICS.select(chosen))
    seed = root_seed(rng)
    # Only drawing graphs shows that some changes are impossible, so the studies that were changed go first.
    results = {
        name: run_study(name, metrics=chosen, quick=quick, rng=seed, jobs=jobs, progress=progress, **changes[name])
        for name in sorted(changes, key=lambda name: not changes[name])
    }
    return Results(results[study.name] for study in planned)


def choose_studies(names: Iterable[str] | str | None, metrics: Selection) -> list[AnyStudy]:
    """The named studies, or else all that judge any of ``metrics``."""
    if names:
        return [find_study(name) for name in dict.fromkeys([names] if isinstance(names, str) else names)]
    studies = [find_study(name) for name in STUDY_NAMES]
    if metrics is None:
        return studies
    families = {metric.family for metric in METRICS.select(metrics)}
    return [study for study in studies if families.intersection(study.families)]


def changes_by_study(studies: Sequence[AnyStudy], parameters: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    changes: dict[str, dict[str, Any]] = {study.name: {} for study in studies}
    known = [(study.name, field) for study in studies for field in vars(study.defaults)]
    for key, value in parameters.items():
        takers = [(name, field) for name, field in known if key in (field, f"{name}.{field}")]
        if not takers:
            choices = [f"{name}.{field}" if "." in key else field for name, field in known]
            raise unknown_name("study parameter", key, dict.fromkeys(choices))
        for name, field in takers:
            changes[name][field] = value
    return changes


def _judged(study: AnyStudy, metrics: Sequence[Metric]) -> list[Metric]:
    chosen = [metric for metric in metrics if metric.family in study.families]
    if study.families and not chosen:
        subjects = " or of ".join(family.subject for family in study.families)
        raise InputError(f"The {study.name} study needs a metric of {subjects}.")
    return chosen
