"""The page of the degree-law study."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from cbval.report.blocks import Details, Picture, Pictures, Section, Table
from cbval.report.charts import Series, chart
from cbval.report.text import Cell, Estimate, interval, lines, number, outcome
from cbval.studies.degree_law import controls
from cbval.studies.degree_law.experiment import Convergence, Exponents, Parameters, Tables
from cbval.studies.pages import plotted
from cbval.studies.plots import Plot
from cbval.studies.questions import select
from cbval.studies.result import StudyResult
from cbval.verify.degrees.description import p_value, power_law_badge, tail_tables
from cbval.verify.degrees_fit import DegreeFit

Result = StudyResult[Tables, Any]

TAILS = Plot(
    title="Tails against theory",
    caption="One graph per setting, by community. Points are measured. Lines are theory, with nothing fitted.",
    table="degree_tails",
    panel="setting",
    by=["community"],
    x="degree",
    y=["seen"],
    deviation=[],
    fitted="theory",
    xlabel="degree",
    ylabel="share at or above",
    log="xy",
    labels={name: f"Control: {name}" for name in controls.IMPOSTORS},
    anchor=None,
)
GROWTH = replace(
    TAILS, title="Growth against theory", table="degree_growth", x="age", xlabel="age t / t_i", ylabel="mean degree"
)
_BLACK = 6


def sections(p: Parameters, result: Result) -> list[Section]:
    tables = result.tables
    settings: list[list[Cell]] = [
        [row["name"], row["rule"], row["m"], str(row["membership"]), str(row["affinity"])]
        for row in tables["degree_settings"]
    ]
    fits = {_name(row): DegreeFit.from_row(row) for row in tables["degree_fits"]}
    details = [
        Details("Settings", [Table(["Setting", "Rule", "m", "Membership", "Affinity"], settings)]),
        Details("The full tail fit of one graph per setting", tail_tables("Setting: community", fits)),
    ]
    return [
        Section(
            "Predicted and fitted exponents", [_exponents(tables["degree_exponents"]), _overview(tables), *details]
        ),
        plotted(result, TAILS),
        plotted(result, GROWTH),
        Section("Degrees that are not the law", [_impostors(tables["degree_controls"])]),
        Section("Right and broken generators", [_samplers(tables["sampler_controls"])], "samplers"),
        Section("Published fits", [_published(tables["published_fits"])]),
    ]


def _name(row: controls.CommunityKey) -> str:
    return f"{row['setting']}: {row['community']}"


def _exponents(rows: Sequence[Exponents]) -> Table:
    def cells(row: Exponents) -> list[Cell]:
        corrected = interval(row["corrected_alpha"], row["corrected_alpha_low"], row["corrected_alpha_high"])
        growth = interval(row["growth"], row["growth_low"], row["growth_high"])
        return [
            lines(_name(row), f"share {row['share']:g}, m = {row['m']}"),
            Estimate(row["predicted"], 4),
            interval(row["exponent"], row["exponent_low"], row["exponent_high"], 4),
            row["alpha"],
            lines(corrected, p_value(row["corrected_alpha_p"])),
            lines(growth, f"A = {number(row['predicted_growth'])}"),
            lines(
                Estimate(row["distance"], 2),
                f"reference {number(row['reference_distance'], 2)}, {p_value(row['fit_p'])}",
            ),
        ]

    estimates = ["Exact law", "Tail α", "Tail α, bias removed", "Growth exponent", "Distance to the law"]
    caption = (
        f"Means over {rows[0]['graphs']} graphs, with 95% intervals. Intervals and p-values are not adjusted for the "
        "number of rows, so about one in twenty misses. The distance is Kolmogorov-Smirnov's, times the square root "
        "of the community's size."
    )
    return Table(["Setting: community", "1/A + 1", *estimates], [cells(row) for row in rows], caption)


def _overview(tables: Tables) -> Pictures:
    rows, steps = tables["degree_exponents"], tables["degree_convergence"]
    predicted = [row["predicted"] for row in rows]
    series = [
        Series("1/A + 1", sorted(predicted), sorted(predicted), tone=_BLACK),
        Series("exact law", predicted, [row["exponent"] for row in rows], style="points", tone=0),
        Series("tail α", predicted, [row["alpha"] for row in rows], style="points", tone=1),
    ]
    pictures = [Picture(chart(series, "predicted exponent", "fitted exponent"), "Predicted against fitted")]
    for community in dict.fromkeys(row["community"] for row in steps):
        pictures.append(_convergence(select(steps, community=community)))
    return Pictures(pictures, "Bands are 95% intervals of the mean over graphs.")


def _convergence(steps: Sequence[Convergence]) -> Picture:
    sizes = [row["n"] for row in steps]
    exponents = zip(*((row["exponent"], row["exponent_low"], row["exponent_high"]) for row in steps), strict=True)
    alphas = zip(*((row["alpha"], row["alpha_low"], row["alpha_high"]) for row in steps), strict=True)
    series = [Series("1/A + 1", sizes, [row["predicted"] for row in steps], tone=_BLACK)]
    for tone, (label, (mean, low, high)) in enumerate({"exact law": exponents, "tail α": alphas}.items()):
        series.append(Series(label, sizes, mean, low, high, tone=tone))
    gaps = ", ".join(number(row["alpha"] - row["predicted"], 2) for row in steps)
    return Picture(
        chart(series, "n", "exponent", log="x"), f"Convergence, {_name(steps[0])}", f"Tail α is off by {gaps}."
    )


def _impostors(rows: Sequence[controls.Impostor]) -> Table:
    cells: list[list[Cell]] = [
        [
            row["setting"],
            power_law_badge(DegreeFit.from_row(row)),
            row.get("alpha"),
            row["exponent"],
            lines(row["law_distance"], f"attachment: at most {number(row['largest_reference_distance'], 2)}"),
            outcome(controls.told_apart(row), "told apart", "not told apart"),
        ]
        for row in rows
    ]
    caption = (
        "One graph each, with the mean degree of one community at m = 4, whose exponent is 3. An exponent can "
        "be fitted to any degrees, so it is the distance to the law that tells."
    )
    columns = ["Graph", "Power-law tail", "Tail α", "Exact law's exponent", "Distance to the law", "From attachment"]
    return Table(columns, cells, caption)


def _samplers(rows: Sequence[controls.SamplerRow]) -> Table:
    def cells(row: controls.SamplerRow) -> list[Cell]:
        counts = [(row["rejected"], row["rejected_limit"]), (row["rejected_strictly"], row["rejected_strictly_limit"])]
        words = ("passes", "rejected too often") if row["correct"] else ("caught", "missed")
        return [
            row["generator"],
            outcome(controls.as_it_should(row), *words),
            *(lines(f"{count} of {row['runs']}", "" if limit is None else f"limit {limit}") for count, limit in counts),
            "" if row["correct"] else lines(row["caught_by"] or "", row["evidence"]),
        ]

    rates = [f"Rejected at {100 * rate:g}%" for rate in (rows[0]["rejected_rate"], rows[0]["rejected_strictly_rate"])]
    caption = (
        "Each run is the whole battery of sampler tests with its own seed, and the rates are family-wise. A correct "
        "generator's limit is the 99.9% binomial quantile of the rate. A broken one must be rejected in "
        f"{controls.POWER:.0%} of runs."
    )
    return Table(["Generator", "Result", *rates, "Caught by, in one run"], [cells(row) for row in rows], caption)


def _published(rows: Sequence[controls.PublishedFit]) -> Table:
    cells: list[list[Cell]] = [
        [
            row["data"],
            row["published_xmin"],
            int(row["xmin"]),
            f"{row['published_alpha']:g}",
            Estimate(row["alpha"], 4),
            outcome(row["agrees"], "agrees", "differs"),
        ]
        for row in rows
    ]
    caption = (
        "Clauset, Shalizi and Newman, Power-law distributions in empirical data (2009), on the data that the "
        "powerlaw package ships."
    )
    return Table(["Data", "Published xmin", "xmin", "Published α", "α", "To the printed digits"], cells, caption)
