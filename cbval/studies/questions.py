"""What a study asks, and the forms of what it concludes. All are plain data, which results.json stores."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypedDict, TypeVar, cast

from cbval.report.text import Text, badge
from cbval.stats.verdicts import Verdict, combine

#: The verdicts that one question can have, as a ``Literal``.
Word = TypeVar("Word", bound=str)
Row = TypeVar("Row", bound=Mapping[str, Any])

#: A sign, so that a verdict never relies on colour; its words; and its tone: good, bad, mixed or plain.
Look = tuple[str, str, str]

UNDECIDED: dict[str, Look] = {
    "depends_on_setting": ("◆", "depends on setting", "mixed"),
    "inconclusive": ("?", "inconclusive", "plain"),
    "not_judged": ("–", "not judged", "plain"),
}
BIAS: dict[Verdict, Look] = {
    "favours_fewer": ("▼", "favours fewer", "bad"),
    "favours_more": ("▲", "favours more", "bad"),
    "non_monotone": ("∩", "non-monotone", "bad"),
    "negligible": ("✓", "negligible", "good"),
}
PAPER = "Renedo-Mirambell and Arratia, Identifying bias in cluster quality metrics (arXiv:2112.06287)"


class VerdictRow(TypedDict, Generic[Word]):
    """One metric's verdict in one setting. A study adds its figures: an `Effect`, or a ``note`` in words."""

    metric: str
    question: str
    setting: str
    verdict: Word


class Effect(TypedDict):
    """A change of the score in its own units, with its 95% interval."""

    effect: float
    low: float
    high: float


class EffectVerdict(VerdictRow[Word], Effect):
    pass


@dataclass(frozen=True, kw_only=True)
class Question(Generic[Word]):
    """A question about a metric, answered by its verdict rows that match ``where``.

    Studies that ask under one ``key`` share an answer on the front page, and advice refers to it by that key.
    """

    key: str
    text: str
    where: Mapping[str, str]
    #: A verdict whose tone is good clears a metric, and must be shown in every setting.
    looks: Mapping[Word, Look]
    #: Verdicts that stand although other settings gave one of those listed.
    prevails: Mapping[Word, Sequence[Word]] = field(default_factory=dict)
    #: Its place in an audit, such as "bias.graph_size", if it has one.
    audit: str = ""
    #: Whether summaries lead with it.
    main: bool = False
    #: Its section and column on the front page, if it has one, and the words that explain that column.
    topic: str = ""
    heading: str = ""
    caption: str = ""
    #: What tells it from the other questions in its column.
    qualifier: str = ""
    #: What follows a metric's name in the anchor of its evidence.
    anchor: str = ""

    def look(self, verdict: str) -> Look:
        looks: Mapping[Any, Look] = self.looks
        return looks.get(verdict) or UNDECIDED.get(verdict) or ("?", verdict.replace("_", " "), "plain")

    def words(self, verdict: str) -> str:
        return self.look(verdict)[1]

    def badge(self, verdict: str) -> Text:
        return badge(*self.look(verdict))

    def overall(self, rows: Sequence[Mapping[str, Any]]) -> str:
        """One verdict for all the settings."""
        found = {row["verdict"] for row in rows}
        for verdict, weaker in self.prevails.items():
            if verdict in found and found <= {verdict, *weaker}:
                return verdict
        clearing = [verdict for verdict, (_, _, tone) in self.looks.items() if tone == "good"]
        overall = combine(found, clearing)
        # One setting must not speak for another that plainly drifts the other way.
        way = {"favours_more": 1, "favours_fewer": -1}.get(overall, 0)
        undecided = [row for row in select(rows, verdict="inconclusive") if "effect" in row]
        opposed = any(way * row["low"] < 0 and way * row["high"] < 0 for row in undecided)
        return "inconclusive" if opposed else overall

    def answer(self, metric: str, rows: Sequence[Mapping[str, Any]]) -> "Answer":
        """The overall verdict, and each setting's if they differ."""
        verdict = self.overall(rows)
        settings = "; ".join(f"{row['setting']}: {self.words(row['verdict'])}" for row in rows)
        return Answer(metric, self.key, verdict, settings if verdict == "depends_on_setting" else "")


@dataclass
class Answer:
    """A metric's verdict over all settings. ``detail`` says what that leaves out, and an audit shows ``figures``.

    It says nothing of inputs outside the range on which it was ``tested``.
    """

    metric: str
    question: str
    verdict: str
    detail: str = ""
    figures: dict[str, float | None] = field(default_factory=dict)
    tested: str = ""

    def summary(self, question: Question[Any]) -> str:
        words = question.words(self.verdict)
        return f"{words} ({self.detail})" if self.detail else words


@dataclass
class Claim:
    """A source's claim beside what a run ``found``. ``holds`` is None if the run did not decide it."""

    text: str
    found: list[str]
    holds: bool | None
    source: str

    @classmethod
    def judged(cls, text: str, found: list[str], agreements: Sequence[bool | None], source: str = PAPER) -> "Claim":
        """``agreements`` say whether each measurement bears the claim out, or are None."""
        if False in agreements:
            return cls(text, found, False, source)
        return cls(text, found, None if None in agreements else True, source)


def select(rows: Iterable[Row], **where: Any) -> list[Row]:
    """The rows that have the given values."""
    return [row for row in rows if all(row.get(key) == value for key, value in where.items())]


def columns_of(source: object, kind: type[Row]) -> Row:
    """Those attributes of ``source`` that a ``kind`` of row has."""
    return cast(Row, {name: value for name, value in vars(source).items() if name in kind.__annotations__})
