"""Print the table of ratios. Arguments keep only the jobs whose names contain one of them."""

import sys

from benchmarks import analysis_jobs, comparing_jobs, conversion_jobs, file_jobs, generator_jobs, scoring_jobs
from benchmarks.measure import Job, measure

GROUPS = (conversion_jobs, scoring_jobs, comparing_jobs, analysis_jobs, generator_jobs, file_jobs)
HEADER = "| Job | Peer | cbval | Peer's time | Ratio | Target | MB, cbval / peer |\n|---|---|---|---|---|---|---|"


def duration(seconds: float) -> str:
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{seconds * scale:.3g} {unit}"


def run(job: Job) -> bool:
    """Print the job's row, and return whether the two answers agree."""
    race = job.prepare()
    ours, theirs = measure(race)
    ratio = theirs.seconds / ours.seconds
    agreed = race.agree(ours.answer, theirs.answer)
    digits = 0 if ratio >= 100 else 1 if ratio >= 4 else 2
    cells = [
        job.name,
        job.peer,
        duration(ours.seconds),
        duration(theirs.seconds),
        f"{ratio:,.{digits}f}" if agreed else "ANSWERS DIFFER",
        f"{job.target:g}" + ("" if ratio >= job.target else ", missed"),
        f"{ours.megabytes:.0f} / {theirs.megabytes:.0f}",
    ]
    print(f"| {' | '.join(cells)} |", flush=True)
    return agreed


def main(words: list[str]) -> int:
    agreements = []
    for group in GROUPS:
        jobs = [job for job in group.JOBS if not words or any(word.lower() in job.name.lower() for word in words)]
        if jobs:
            print(f"\n### {group.TITLE}\n\n{HEADER}")
            agreements += map(run, jobs)
    return 0 if all(agreements) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
