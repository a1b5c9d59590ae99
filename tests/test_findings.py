"""The findings that the README and the manual quote are those of reports/results.json.

Each function gives, from the saved studies, text that its page must contain.
CBVAL_REPORTS names other results to check against.
"""

import functools
import os
import re
from pathlib import Path

import numpy as np
import pytest

import cbval
from cbval.cli.output import KEY_METRICS
from cbval.metrics import GRAPHS, LABELS
from cbval.report.text import listing
from cbval.studies.questions import select

ROOT = Path(__file__).parents[1]
FINDINGS = []
WORDS = {"map_equation": "the map equation", "pair_correlation": "the pair correlation"}


def quoted_in(page):
    return lambda finding: FINDINGS.append(pytest.param(page, finding, id=f"{page}: {finding.__name__}"))


@functools.cache
def saved():
    return cbval.studies.load(os.environ.get("CBVAL_REPORTS", ROOT / "reports"))


def rows(study, table, **where):
    found = select(saved()[study].tables[table], **where)
    if not found:
        raise KeyError(f"{table} with {where}")
    return found


def answering(study, question, verdict):
    return [name for name, answer in saved()[study].answered(question).items() if answer.verdict == verdict]


def good(study, question):
    (asked,) = (each for each in saved()[study].questions if each.key == question)
    answers = saved()[study].answered(question)
    return [name for name, answer in answers.items() if asked.badge(answer.verdict).target == "good"]


def code(names):
    return [f"`{name}`" for name in names]


def in_words(names):
    return listing(WORDS.get(name, name.replace("_", " ")) for name in names)


def row(*cells):
    return " | ".join(["", *(f"{each:.3f}" if isinstance(each, float) else each for each in cells), ""]).strip()


def pearson(metric):
    return [each["pearson"] for each in rows("single-level", "correlations", metric=metric, against="clusters")]


def plain(text):
    return re.sub(r"\s+", " ", text).replace("−", "-").lower()


@quoted_in("README.md")
def counts_of_metrics():
    yield f"{len(saved()['single-level'].metrics)} graph metrics"


@quoted_in("README.md")
def metrics_that_find_the_truth():
    def cleared(question):
        return code(name for name in good("recovery", question) if name in GRAPHS.metrics)

    yield f"use {listing(cleared('recovery_blocks'))}.** Of the {len(GRAPHS.metrics)} metrics, it alone"
    yield f"graph of points, {listing(cleared('recovery_points'), 'no metric')} was shown to find the truth"
    yield f"it finds {'none' if 'description_length' in good('null', 'null_random') else 'some'} in random graphs"


@quoted_in("docs/recovery.md")
def regrets():
    recovery, junk = saved()["recovery"], saved()["junk"].answered("junk")
    leaders = ("cbval.rank", "description_length", "modularity", "map_equation")
    for name in (*leaders, "surprise", "modularity_density", "significance", "z_modularity", "density_ratio"):
        blocks, points = (recovery.answered(key)[name].figures for key in ("recovery_blocks", "recovery_points"))
        noise = saved()["null"].answered("null_random")[name].figures
        regret = f"{blocks['regret']:.3f} | {blocks['faint_regret']:.2f} | {points['regret']:.2f}"
        verdict = junk[name].verdict if name in junk else "not tried"
        yield f"| `{name}` | {regret} | {noise['found']} of {noise['graphs']} | {verdict} |"


@quoted_in("README.md")
def clusters_in_noise():
    fooled = answering("null", "null_random", "finds_clusters")
    names = in_words(name for name in ("modularity", "map_equation", "surprise", "significance") if name in fooled)
    yield f"- {names} each find clusters in random graphs"


@quoted_in("README.md")
def drift_across_graphs():
    fewer = answering("single-level", "cluster_count_densities", "favours_fewer")
    yield f"- {in_words(name for name in ('conductance', 'normalized_cut', 'coverage') if name in fewer)} favour few"
    yield "is {:+.2f} in one of the paper's settings and {:+.2f} in the other".format(*pearson("modularity"))
    steady = "density_ratio" in good("single-level", "cluster_count_densities")
    yield f"The density ratio {'does not drift' if steady else 'drifts'}"


@quoted_in("README.md")
def constant_baselines():
    yield f"only {in_words(name for name in good('label-bias', 'chance') if name in LABELS.metrics)} have a constant"


@quoted_in("README.md")
def libraries_with_bugs():
    buggy = {each["library"] for each in rows("libraries", "library_findings") if each["contradicts"]}
    titles = [each["title"] for each in rows("libraries", "libraries") if each["library"] in buggy]
    yield f"- {listing(sorted(titles, key=str.lower))} each return"


@quoted_in("docs/bias-studies.md")
def correlations():
    for metric in ("conductance", "normalized_cut", "coverage", "expansion", "modularity", "density_ratio"):
        yield row(f"`{metric}`", *pearson(metric))
    yield row("`local_density_ratio`, finite values", *pearson("local_density_ratio"))
    yield from (row(f"`{metric}`", *pearson(metric)) for metric in ("internal_density", "cut_ratio"))


@quoted_in("docs/bias-studies.md")
def tipping_points():
    for model, n in (("sbm", 200), ("block_first", 10_000), ("weighted", 10_000)):
        for metric in ("modularity", "density_ratio"):
            (found,) = rows("multi-level", "tipping_points", metric=metric, model=model, n=n)
            yield row("{estimate:.3f} [{low:.3f}, {high:.3f}]".format(**found))


@quoted_in("docs/bias-studies.md")
def tipping_points_by_communities():
    for metric in ("modularity", "density_ratio", "surprise", "description_length"):
        found = rows("multi-level", "tipping_by_communities", metric=metric)
        yield row(f"`{metric}`", *(each["estimate"] for each in sorted(found, key=lambda each: each["communities"])))


@quoted_in("docs/drift.md")
def metrics_without_drift():
    for held in ("densities", "mixing"):
        by_size = [good("size-bias", f"{question}_{held}") for question in ("graph_size", "imbalance")]
        steady = [name for name in good("heavy-tailed", f"cluster_count_{held}") if all(name in x for x in by_size)]
        yield row(", ".join(code(steady)))


@quoted_in("docs/resolution-limit.md")
def shortest_rings():
    def limits(metric):
        found = rows("resolution-limit", "resolution_limits", metric=metric)
        return [f"{each['limit']:,}" if each["verdict"] == "limit" else "none found" for each in found]

    yield from (
        row("`modularity`, `erdos_renyi_modularity`", *limits(x)) for x in ("modularity", "erdos_renyi_modularity")
    )
    yield from (row(f"`{metric}`", *limits(metric)) for metric in ("map_equation", "surprise"))


@quoted_in("docs/sensitivity.md")
def largest_redundant_group():
    groups = {}
    for each in rows("redundancy", "redundancy_groups"):
        groups.setdefault(each["group"], []).append(each["metric"])
    yield f"ranks alike is {listing(code(sorted(max(groups.values(), key=len))))}."


@quoted_in("docs/trade-off.md")
def cliques_against_noise():
    for metric in ("density_ratio", "modularity"):
        (cliques,), (pairs,) = (rows("trade-off", "trade_off_cliques", metric=metric, size=size) for size in (50, 2))
        yield row(f"`{metric}`", cliques["planted"], pairs["planted"], pairs["noise"])


@quoted_in("docs/degree-laws.md")
def degree_exponents():
    found = rows("degree-law", "degree_exponents")
    for estimate, predicted, words in (("exponent", "predicted", "1/A + 1"), ("growth", "predicted_growth", "A")):
        worst = max(abs(each[estimate] - each[predicted]) for each in found)
        yield row(f"within {np.ceil(1000 * worst) / 1000} of {words}")
    shortfalls = [each["predicted"] - each["alpha"] for each in found]
    yield f"{np.median(shortfalls):.2f} low at the median, and {max(shortfalls):.2f} low"
    yield row(", ".join(f"{each['alpha']:.2f}" for each in rows("degree-law", "degree_convergence", community=1)))
    yield "alpha " + ", ".join(f"{each['alpha']:.2f}" for each in rows("degree-law", "published_fits"))


@quoted_in("docs/testing-generators.md")
def sampler_controls():
    for each in rows("degree-law", "sampler_controls"):
        yield f"each rejected in {each['rejected']} of {each['runs']} runs"


@quoted_in("docs/scoring.md")
def metrics_in_the_terminal():
    answers = saved()["recovery"].answered("recovery")
    choosers = sorted(GRAPHS.metrics.keys() & answers, key=lambda name: answers[name].figures.get("regret", np.inf))[:4]
    constant = [name for name in good("label-bias", "chance") if name in LABELS.metrics]
    yield from (row(", ".join(code(names))) for names in (sorted(choosers), constant))
    assert set(KEY_METRICS) == {*choosers, *constant, "density_ratio"}, "Bring cli.output.KEY_METRICS up to date."


@pytest.mark.parametrize(("page", "finding"), FINDINGS)
def test_the_page_says_what_the_reports_say(page, finding):
    try:
        expected = list(finding())
    except KeyError as missing:
        raise pytest.fail.Exception(f"The reports have no {missing}. Run: cbval validate", pytrace=False) from None
    text = plain((ROOT / page).read_text(encoding="utf-8"))
    if absent := [each for each in expected if plain(each) not in text]:
        pytest.fail("\n".join([f"By reports/results.json, {page} should say:", *absent]), pytrace=False)
