"""Print the table of ratios. Arguments keep only the jobs whose names contain one of them."""

import sys

from benchmarks import comparing_jobs, conversion_jobs, jobs, scoring_jobs
from benchmarks.measure import measure

JOBS = [job for each in (conversion_jobs, scoring_jobs, comparing_jobs, jobs) for job in each.JOBS]


def duration(seconds: float) -> str:
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{seconds * scale:.3g} {unit}"


def main(words: list[str]) -> int:
    print("| Job | Peer | cbval | Peer's time | Ratio | Target | MB, cbval / peer |\n|---|---|---|---|---|---|---|")
    disagreements = 0
    for job in JOBS:
        if words and not any(word.lower() in job.name.lower() for word in words):
            continue
        race = job.prepare()
        ours, theirs = measure(race.ours), measure(race.theirs)
        ratio = theirs.seconds / ours.seconds
        agreed = race.agree(ours.answer, theirs.answer)
        disagreements += not agreed
        cells = [
            job.name,
            job.peer,
            duration(ours.seconds),
            duration(theirs.seconds),
            f"{ratio:.{1 if ratio >= 2 else 2}f}" if agreed else "ANSWERS DIFFER",
            f"{job.target:g}" + ("" if ratio >= job.target else ", missed"),
            f"{ours.megabytes:.0f} / {theirs.megabytes:.0f}",
        ]
        print(f"| {' | '.join(cells)} |", flush=True)
    return 1 if disagreements else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
