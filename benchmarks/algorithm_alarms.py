"""How often `cbval benchmark --quick` raises a false alarm about Leiden: python -m benchmarks.algorithm_alarms"""

import numpy as np

import cbval
from cbval.benchmarking import conclusions
from cbval.benchmarking.design import design, plans
from cbval.benchmarking.trials import Run
from cbval.core.leiden import leiden
from cbval.stats.paired import sign_flip_p

DESIGN = design(quick=True)
SETS, RUNS, PAIRINGS = 10, 8, 50


def two_copies(rng: np.random.Generator) -> int:
    """Each copy takes one of the independent runs on each graph, so the two differ only in their luck."""
    planted, alarms = [plan for plan in plans(DESIGN, {}) if plan.stage == "accuracy"], 0
    for seed in range(SETS):
        scores = {}
        for plan in planted:
            labelled, _ = plan.make(seed)
            found = [leiden(labelled.graph, rng=rng) for _ in range(RUNS)]
            scores[plan.name] = [cbval.compare(labelled.truth, each, "ami")["ami"] for each in found]
        for _ in range(PAIRINGS):
            picked = {graph: rng.permutation(each) for graph, each in scores.items()}
            runs = {
                name: {graph: Run(name, graph, ami=each[place]) for graph, each in picked.items()}
                for place, name in enumerate("ab")
            }
            tests = conclusions.differences(conclusions.scopes(DESIGN, planted, runs), runs, 0.05, seed)
            alarms += any(each.better for each in tests)
    return alarms


def vertex_order(rng: np.random.Generator) -> int:
    """Leiden behind a shuffle of its own cannot depend on the order, so any three of its runs are alike."""
    repeated, alarms = [plan for plan in plans(DESIGN, {}) if plan.stage == "repeats"], 0
    for seed in range(SETS):
        agreements = []
        for plan in repeated:
            graph, found = plan.make(seed)[0].graph, []
            for _ in range(RUNS // 2):
                new = rng.permutation(graph.n)
                found.append(leiden(cbval.Graph(graph.n, new[graph.edges]), rng=rng)[new])
            agreements.append(np.nan_to_num([[cbval.compare(a, b, "ari")["ari"] for a in found] for b in found], nan=1))
        for _ in range(PAIRINGS):
            triples = [rng.permutation(RUNS // 2)[:3] for _ in agreements]
            effects = np.array([each[a, b] - each[a, c] for each, (a, b, c) in zip(agreements, triples, strict=True)])
            alarms += sign_flip_p(effects, 999, rng) <= conclusions.AUDIT_ALPHA
    return alarms


if __name__ == "__main__":
    for measure in (two_copies, vertex_order):
        print(f"{measure.__name__}: {measure(np.random.default_rng(0))} of {SETS * PAIRINGS}", flush=True)
