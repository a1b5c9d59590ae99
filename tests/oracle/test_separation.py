"""One run finds each of several faults, and no error, convention or expected failure lets a wrong library pass."""

import math
import os
import random

import pytest
from plain_library import FEATURES, METRICS, local, ratio
from planted_faults import FAULTS, on_values, raising, trial

from cbval.cases.enumeration import QUICK
from cbval.oracle import Adapter, Effort, check
from cbval.testing import assert_conforms

SMALL = Effort(4, 0, 0)
ON_ONE_EDGE = raising(lambda n, edges, *_: len(edges) == 1)


def run(name, function, conventions=(), effort=SMALL, **options):
    adapter = Adapter("test", metrics={name: function}, features=FEATURES, conventions={name: conventions})
    return check(adapter, effort=effort, timeout=600, **options)


def causes(report):
    return [f"{each.area}/{each.cause}" for each in report.results[0].findings]


def planted(name, *faults):
    function = METRICS[name]
    for fault in faults:
        function = FAULTS[fault].plant(function)
    return function


@pytest.mark.parametrize("conventions", [(), ["infinite_as_undefined"]])
def test_no_convention_excuses_an_error_where_the_value_is_infinite(conventions):
    def density_ratio(t, s, i, c):
        return 1 - ratio(ratio(c, s * (t.n - s)), i / math.comb(s, 2) if s > 1 else math.nan)

    only_infinite = raising(lambda *case: -math.inf in local(density_ratio)(*case))
    assert run("local_density_ratio", local(density_ratio), conventions).passed
    for plant in (ON_ONE_EDGE, only_infinite):
        assert causes(run("local_density_ratio", plant(local(density_ratio)), conventions)) == ["basic/error"]


def test_an_error_does_not_hide_a_wrong_metric():
    report = run("max_odf", ON_ONE_EDGE(METRICS["flake_odf"]))
    assert causes(report) == ["basic/another_metric", "basic/error"]
    assert "that of flake_odf" in report.text()


def test_errors_of_two_kinds_are_two_findings():
    function = ON_ONE_EDGE(lambda *case: METRICS["expansion"](*case) if case[2] is None else {}["weight"])
    assert causes(run("expansion", function)) == ["basic/error", "weights/error"]


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("halved", "constant_factor"),
        ("four decimals", "rounded"),
        ("raises on one edge", "error"),
        ("last edge lost", "last_edge_lost"),
        ("upper triangle", "input_order"),
        ("five or more", "unknown"),
        ("size plus one", "unknown"),
    ],
)
def test_no_fault_in_basic_hides_the_weights_or_an_overflow(fault, cause):
    function = planted("average_degree", fault, "16-bit pairs", "weights ignored")
    if fault == "four decimals":
        function = planted("average_degree", "16-bit pairs", fault, "weights ignored")
    report = run("average_degree", function, effort=Effort(4, 0, 2000))
    assert causes(report) == [f"basic/{cause}", "weights/weights_ignored", "large/overflow"]
    assert "the number of pairs reaches 2^15" in report.text()


@pytest.mark.parametrize(
    ("name", "formula"),
    [
        ("expansion", lambda t, s, i, c: c / (s + 1)),
        ("expansion", lambda t, s, i, c: math.sqrt(c / s)),
        ("conductance", lambda t, s, i, c: c / (3 * i + c + 1)),
        ("conductance", lambda t, s, i, c: c / (t.m or 1)),
        ("edges_inside", lambda t, s, i, c: i + (s == 3)),
        ("separability", lambda t, s, i, c: i / (c or 1)),
    ],
)
def test_one_unknown_fault_is_one_finding_with_no_name(name, formula):
    assert causes(run(name, local(formula), effort=Effort(4, 0, 2000))) == ["basic/unknown"]


def test_an_early_overflow_is_found_in_an_unknown_formula_that_falls_steeply():
    report = run("cut_ratio", planted("cut_ratio", "all vertices", "8-bit size"), effort=Effort(4, 0, 5000))
    assert causes(report) == ["basic/unknown", "large/overflow"]
    assert "the number of vertices reaches 2^8" in report.text()


def test_an_overflow_that_moves_only_the_last_digits_is_still_an_overflow():
    def faint(*case):
        return [x * (1 + 1e-6 * (case[0] >= 256)) for x in METRICS["expansion"](*case)]

    assert causes(run("expansion", faint, effort=Effort(2, 0, 2000))) == ["large/overflow"]


def test_digits_are_named_beside_an_unknown_fault():
    for fault, cause in (("four decimals", "rounded"), ("float32", "precision")):
        report = run("average_degree", planted("average_degree", "size plus one", fault))
        assert causes(report) == ["basic/unknown", f"basic/{cause}"]


def test_random_answers_get_no_other_cause():
    rng = random.Random(0)
    assert causes(run("coverage", lambda *case: rng.random())) == ["basic/unrepeatable"]


def test_a_mean_with_another_fault_is_not_blamed_on_json():
    def mean(*case):
        return 2 * sum(METRICS["expansion"](*case)) / (max(case[-1]) + 1)

    assert causes(run("expansion", mean)) == ["basic/plain_mean", "basic/constant_factor"]
    unknown = run("expansion", lambda *case: mean(*case) ** 2)
    assert causes(unknown) == ["basic/length"]
    assert "gives one number" in unknown.text()
    assert "jsonlite" not in unknown.text()


def test_a_crash_on_some_cases_does_not_hide_the_rest():
    def crashing(n, edges, *rest):
        if len(edges) == 1:
            raise SystemExit
        return planted("expansion", "halved", "weights ignored")(n, edges, *rest)

    report = run("expansion", crashing)
    assert causes(report) == ["basic/constant_factor", "weights/weights_ignored", "basic/crash"]
    pins = {each.pin: "known" for each in report.results[0].findings if each.pin}
    assert run("expansion", crashing, expected_failures=pins | {"expansion": "all"}).verdict == "no_verdict"


def test_random_combinations_of_faults_are_reported():
    """The long form has the 100 adapters of the manual's figure."""
    found = trial(4, 100, Effort()) if os.environ.get("CBVAL_HYPOTHESIS") == "long" else trial(2, 25, QUICK)
    assert (found.wrong, found.passed) == ([], [])
    assert found.reported >= 0.95 * found.faults, found.missed


class TestPins:
    @pytest.mark.parametrize(
        ("known", "other"),
        [
            (planted("expansion", "halved"), on_values(lambda x: 42)(METRICS["expansion"])),
            (planted("expansion", "halved"), planted("expansion", "doubled")),
            (planted("expansion", "halved"), planted("expansion", "halved", "four decimals")),
            (planted("expansion", "halved"), planted("expansion", "halved", "five or more")),
            (local(lambda t, s, i, c: c / (s + 1)), local(lambda t, s, i, c: c / (s + 2))),
            (
                local(lambda t, s, i, c: c / (s + 1)),
                FAULTS["weights squared"].plant(local(lambda t, s, i, c: c / (s + 1))),
            ),
            (
                ON_ONE_EDGE(METRICS["expansion"]),
                raising(lambda n, edges, *_: len(edges) in (1, 7))(METRICS["expansion"]),
            ),
        ],
    )
    def test_excuse_their_own_fault_and_no_other(self, known, other):
        [finding] = run("expansion", known)["expansion"].findings
        assert f'pin:   "{finding.pin}"' in finding.text()
        pins = {finding.pin: "known"}
        assert run("expansion", known, expected_failures=pins, effort=Effort(4, 10, 0), rng=1, strict=True).passed
        assert run("expansion", other, expected_failures=pins).verdict == "failed"

    def test_hold_at_the_default_effort(self):
        function = local(lambda t, s, i, c: c / (s + 1))
        reports = [run("expansion", function, effort=effort) for effort in (SMALL, Effort(5, 20, 0))]
        # Users keep this in their files, so a new test vector must not change it.
        assert [each["expansion"].findings[0].pin for each in reports] == ["expansion/basic/unknown:e560e414"] * 2

    def test_are_offered_for_a_loose_key(self):
        report = run("expansion", planted("expansion", "halved"), expected_failures={"expansion/basic": "halved"})
        assert report.passed
        assert "1 expected failure, 1 not pinned" in report.summary()
        assert report.remarks()[0].endswith('Replace it by "expansion/basic/constant_factor:1/2".')

    def test_are_offered_in_a_test_suite_too(self):
        adapter = Adapter("test", metrics={"expansion": planted("expansion", "halved")})
        with pytest.warns(UserWarning, match="would excuse a new fault too"):
            assert_conforms(adapter, effort=Effort(3, 0, 0), expected_failures={"expansion": "halved"})

    def test_may_stop_at_the_cause(self):
        known = {"expansion/basic/constant_factor": "some factor"}
        assert run("expansion", planted("expansion", "doubled"), expected_failures=known).passed
        assert not run("expansion", planted("expansion", "offset"), expected_failures=known).passed

    @pytest.mark.parametrize("key", ["expansion", "expansion/weights", "expansion/basic/constant_factor:1/2", "rand"])
    def test_go_stale_and_then_fail_a_strict_run(self, key):
        reports = [
            run("expansion", METRICS["expansion"], expected_failures={key: "old"}, strict=s) for s in (False, True)
        ]
        assert [(each.verdict, each.stale) for each in reports] == [("passed", [key]), ("failed", [key])]

    def test_do_not_waive_a_requirement(self):
        function = planted("expansion", "halved")
        assert (
            run("expansion", function, expected_failures={"expansion/basic": "halved"}, require="large").verdict
            == "failed"
        )
