"""The stream of checks that the command line, pytest and the study of libraries all run."""

from collections.abc import Iterable, Mapping
from typing import TypedDict, Unpack

from cbval.cases.enumeration import Effort
from cbval.core.errors import unknown_name
from cbval.core.randomness import Rng, root_seed
from cbval.core.workers import Progress
from cbval.metrics import METRICS
from cbval.oracle import expected, files
from cbval.oracle.cases import all_areas, all_features
from cbval.oracle.generator_check import ATTACHMENT, MODELS, OWN_START, T0, GeneratorCheck
from cbval.oracle.metric_check import MetricCheck
from cbval.oracle.protocol import Connection, Hello, Target
from cbval.oracle.protocol.transport import Fault
from cbval.oracle.results import Finding, Report, Result
from cbval.oracle.variants import misdeclared

__all__ = ["Effort", "Options", "Suite", "check"]

TIMEOUT = 15.0

Names = str | Iterable[str] | None


class Options(TypedDict, total=False):
    """The keywords of `check`."""

    metrics: Names
    require: Names
    expected_failures: Mapping[str, str] | files.Location | None
    strict: bool
    replay: files.Location | None
    effort: Effort | None
    timeout: float
    rng: Rng


class Suite:
    """An adapter's checks, one per metric or model in ``names``. Leaving a ``with`` block stops its process.

    The arguments are those of `check`.
    """

    def __init__(
        self,
        adapter: Target,
        *,
        metrics: Names = None,
        require: Names = None,
        expected_failures: Mapping[str, str] | files.Location | None = None,
        strict: bool = False,
        replay: files.Location | None = None,
        effort: Effort | None = None,
        timeout: float = TIMEOUT,
        rng: Rng = 0,
    ) -> None:
        self.effort, self.seed = effort or Effort(), root_seed(rng)
        self.required = _known(require, "requirement", [*METRICS, *MODELS, *all_areas()])
        self.excuses, self.strict = expected.expected_failures(expected_failures), strict
        self.saved = None if replay is None else files.read_failures(replay)
        wanted = _known(metrics, "metric or model", [*METRICS, *MODELS])
        self.connection = Connection(adapter, timeout)
        self.hello, self._fault = Hello("adapter", "", [], [], [], {}), None
        try:
            self.hello = self.connection.start()
            _check_conventions(self.hello)
        except Fault as fault:
            self._fault = fault
        self.offered = [name for name in self.hello.metrics if name in METRICS]
        self.offered += [name for name in self.hello.generators if name in MODELS]
        names = wanted or (self.offered if self.saved is None else list(self.saved))
        names = names + [name for name in self.required if name not in all_areas()]
        if not names and not self._fault:
            self._fault = Fault("nothing_offered", "There is nothing to check: hello lists no known metric or model.")
        self.names = ["hello"] if self._fault else list(dict.fromkeys(names))
        #: The checks that have run and compared nothing.
        self.skipped: set[str] = set()

    def __enter__(self) -> "Suite":
        return self

    def __exit__(self, *_: object) -> None:
        self.connection.close()

    def run(self, name: str) -> Result:
        if self._fault:
            return Result(name, findings=[Finding("fault", "basic", self._fault.cause, str(self._fault))])
        result = self._check(name)
        if name in self.required and result.status == "skipped":
            result.findings.append(Finding("required", "basic", "required", "is required, but was not checked."))
        for area in self._unmet_areas(result):
            reason = result.gaps.get(area, "hello does not list that feature")
            result.findings.append(Finding("required", area, "required", f"is required, but not checked: {reason}."))
        if result.status == "skipped":
            self.skipped.add(name)
        for each in result.findings:
            if each.kind != "fault" and self.saved is None:  # Saved cases are too few to tell one cause from another.
                each.pin = f"{name}/{each.area}/{each.cause}" + (f":{each.detail}" if each.detail else "")
        expected.excuse(result, self.excuses)
        return result

    def report(self, results: list[Result]) -> Report:
        hello = self.hello
        listed = (("metric", hello.metrics, METRICS), ("model", hello.generators, MODELS))
        notes = [
            f"Hello lists a name that is not checked. {unknown_name(kind, name, known)}"
            for kind, names, known in (*listed, ("feature", hello.features, (*all_features(), T0)))
            for name in names
            if name not in known
        ]
        if self.connection.bare_constants:
            notes.append('The adapter writes bare NaN or Infinity, which is not JSON. Write "nan", "inf" and "-inf".')
        stale = [key for each in results if self.saved is None for key in expected.stale(each, self.excuses)]
        stale += [key for key in self.excuses if not self._fault and key.partition("/")[0] not in self.offered]
        return Report(hello.name, hello.version, hello.features, self.seed, results, notes, stale, self.strict)

    def _check(self, name: str) -> Result:
        if name not in self.offered:
            return Result(name, gaps={"basic": "hello does not list it"})
        saved = None if self.saved is None else self.saved.get(name)
        if self.saved is not None and not saved:
            return Result(name, gaps={"basic": "no case of it is saved"})
        if name in MODELS:
            return GeneratorCheck(name, self.connection, self.hello, self.effort.largest).run(
                saved[0] if saved else self.seed
            )
        check = MetricCheck(METRICS[name], self.connection, self.hello)
        if saved:
            return check.replay([case for case in saved if case.features <= set(self.hello.features)])
        return check.run(self.effort, self.seed)

    def _unmet_areas(self, result: Result) -> list[str]:
        metric = METRICS.get(result.name)
        if not metric or any(each.kind in ("fault", "required") for each in result.findings):
            return []
        possible = ["basic", "large", *(["parameters"] if metric.parameters else [])]
        possible += metric.family.case.possible_features
        unmet = [area for area in possible if area in result.gaps or not result.compared.get(area)]
        failed = {each.area for each in result.findings if each.kind == "wrong"}
        return [area for area in unmet if area in self.required and area not in failed]


def check(adapter: Target, *, progress: Progress | None = None, **options: Unpack[Options]) -> Report:
    """Test an implementation against the exact definitions.

    Parameters
    ----------
    adapter : Adapter, str or list of str
        An `Adapter`, which runs in this process; the name of one, such as "igraph" or "mymodule:adapter", which
        runs in a process of its own; or a command.
    progress : callable, optional
        Called with the name of each check, the number done and the number in all.
    metrics : str or list of str, optional
        Check only these metrics and models.
    require : str or list of str, optional
        The metrics, models and areas that must be checked.
    expected_failures : mapping or path, optional
        A reason for each key, or a TOML file of those. A key is a finding's ``pin``, or more loosely "NAME/AREA".
    strict : bool
        Fail if an expected failure does not happen.
    replay : path, optional
        A file of saved failures to run, in place of all else.
    effort : Effort, optional
    timeout : float
        Seconds per reply, 15 by default.
    rng : int or numpy.random.Generator
        The seed of Hypothesis's examples and of the sampler tests, 0 by default.

    Returns
    -------
    Report

    Examples
    --------
    >>> from cbval.oracle import Adapter
    >>> def doubled(n, edges, weights, labels):
    ...     return 2 * sum(labels[u] == labels[v] for u, v in edges) / len(edges)
    >>> report = check(Adapter("mine", metrics={"coverage": doubled}), effort=Effort(3, 0, 0))
    >>> report.passed, report["coverage"].findings[0].cause
    (False, 'constant_factor')
    """
    results: list[Result] = []
    with Suite(adapter, **options) as suite:
        for name in suite.names:
            if progress:
                progress(name, len(results), len(suite.names))
            results.append(suite.run(name))
    return suite.report(results)


def _known(names: Names, kind: str, known: list[str]) -> list[str]:
    chosen = [names] if isinstance(names, str) else list(names or ())
    for name in chosen:
        if name not in known:
            raise unknown_name(kind, name, known)
    return chosen


def _check_conventions(hello: Hello) -> None:
    conventions = dict(hello.conventions)
    if conventions.pop(ATTACHMENT, []) not in ([], [OWN_START]):
        raise Fault("protocol", f"The only convention for {ATTACHMENT} is {OWN_START}.")
    if problem := misdeclared(conventions):
        raise Fault("protocol", problem)
