from collections import Counter
from itertools import combinations, permutations, product

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from cbval import Graph, InputError
from cbval.analysis import rewiring
from cbval.analysis.rewiring import rewire, swap_round
from cbval.generators import l_partition
from cbval.strategies import graphs

#: The chance that a uniform sampler fails one test of uniformity.
ALPHA = 1e-6


def every_graph(degrees):
    pairs = combinations(range(len(degrees)), 2)
    choices = combinations(pairs, sum(degrees) // 2)
    return [each for each in choices if np.bincount(np.ravel(each), minlength=len(degrees)).tolist() == degrees]


def keys_of(edges):
    return tuple(u << 32 | v for u, v in edges)


def uniformity(sample, degrees, per_graph):
    """The p-value of a chi-square test that ``sample(graph, rng)`` hits every graph of these degrees alike."""
    possible = every_graph(degrees)
    start, rng = Graph(len(degrees), possible[0]), np.random.default_rng(0)
    seen = Counter(tuple(sample(start, rng).tolist()) for _ in range(per_graph * len(possible)))
    assert set(seen) <= set(map(keys_of, possible))
    return stats.chisquare([seen[keys_of(each)] for each in possible]).pvalue


class Scripted:
    """Stands in for a generator, so that a test can run every possible round."""

    def __init__(self, pairs, order, turns):
        self.order, self.draws = order, iter([pairs, np.array(turns), np.uint64(0x9E3779B97F4A7C15)])

    def permutation(self, keys):
        return keys[list(self.order)]

    def integers(self, *_, **__):
        return next(self.draws)


def transitions(degrees, pairs):
    """For each two graphs, the number of equally likely rounds of so many pairs that lead from one to the other."""
    place = {keys_of(each): index for index, each in enumerate(every_graph(degrees))}
    counts = np.zeros((len(place), len(place)), int)
    for keys, start in place.items():
        for chosen, turns in product(permutations(range(len(keys)), 2 * pairs), product([False, True], repeat=pairs)):
            order = [*chosen, *(index for index in range(len(keys)) if index not in chosen)]
            after = swap_round(np.array(keys), Scripted(pairs, order, turns))
            counts[start, place[tuple(sorted(after.tolist()))]] += 1
    return counts


@pytest.mark.parametrize("degrees", [[2, 2, 2, 1, 1], [2, 2, 1, 1, 1, 1], [2, 1, 1, 1, 1, 1, 1], [3, 2, 2, 2, 1]])
def test_the_exact_transition_matrix_is_symmetric_and_uniform_after_the_default_rounds(degrees):
    single, double = transitions(degrees, 1), transitions(degrees, 2)
    assert np.array_equal(single, single.T)
    assert np.array_equal(double, double.T)
    # A round has one pair with probability 1/m, and otherwise two.
    start = np.array(keys_of(every_graph(degrees)[0]))
    step = (single / single[0].sum() + (len(start) - 1) * double / double[0].sum()) / len(start)
    assert np.allclose(
        np.linalg.matrix_power(step, rewiring._enough_rounds(np.array(degrees))), 1 / len(step), rtol=1e-4, atol=0
    )


def test_a_round_that_checks_only_its_proposals_is_not_symmetric(monkeypatch):
    def blocked(keys, new, rng):
        seen = Counter([*keys.tolist(), *new.ravel().tolist()])
        return np.array([seen[first] > 1 or seen[second] > 1 for first, second in new.T.tolist()])

    monkeypatch.setattr(rewiring, "_blocked", blocked)
    counts = transitions([2, 2, 1, 1, 1, 1], 2)
    assert not np.array_equal(counts, counts.T)


@pytest.mark.parametrize(
    ("degrees", "per_graph", "rounds"),
    [([2, 2, 2, 1, 1], 300, 35), ([3, 3, 2, 2, 2], 20, 35), ([2, 2, 1, 1, 1, 1], 20, 15)],
    ids=["path", "dense", "forest"],
)
def test_rewired_tiny_graphs_are_uniform(degrees, per_graph, rounds):
    assert uniformity(lambda graph, rng: rewire(graph, rounds=rounds, rng=rng).pair_keys(), degrees, per_graph) > ALPHA


def test_counting_only_successful_swaps_is_caught():
    """The usual mistake favours graphs that allow many swaps: here a triangle and an edge, over a path."""

    def biased(graph, rng):
        keys = graph.pair_keys()
        for _ in range(rng.integers(3, 5)):
            before = set(keys.tolist())
            while set(keys.tolist()) == before:
                keys = swap_round(keys, rng)
        return np.sort(keys)

    assert uniformity(biased, [2, 2, 2, 1, 1], 300) < ALPHA


@given(graphs(weights=True, parallel_edges=True, loops=True), st.integers(0, 99))
def test_neighbour_counts_loops_and_weights_are_kept(graph, seed):
    def kept(graph):
        network = graph.to_networkx()
        weights = sorted(weight for *_, weight in network.edges(data="weight", default=1))
        return dict(network.degree), sorted(nx.selfloop_edges(network, data="weight", default=1)), weights

    rewired = rewire(graph, rounds=8, rng=seed)
    assert kept(rewired) == kept(graph)
    assert np.all(np.diff(rewired.pair_keys()) > 0)


@pytest.mark.parametrize(("p_in", "p_out"), [(0.1, 0.001), (0.9, 0.1), (1.0, 0.8)])
def test_the_default_rounds_erase_planted_blocks(p_in, p_out):
    sample = l_partition([60] * 3, p_in, p_out, rng=0)
    u, v = sample.labels[rewire(sample.graph, rng=1).edges.T]
    assert np.mean(u == v) == pytest.approx(59 / 179, abs=5 * np.sqrt(2 / 9 / len(u)))


def test_the_order_of_edges_does_not_matter():
    edges = l_partition([20, 20], 0.3, 0.1, rng=0).graph.edges
    assert np.array_equal(rewire(edges, rng=0).edges, rewire(edges[::-1, ::-1], rng=0).edges)


def test_bad_rounds_are_refused():
    with pytest.raises(InputError, match="rounds must be at least 0"):
        rewire([(0, 1), (2, 3)], rounds=-1)


@pytest.mark.parametrize("n", [5, 6])
def test_edges_that_are_held_still_are_in_every_graph_of_their_degrees(n):
    pairs = np.array(list(combinations(range(n), 2)))
    keys, held, shared = Graph(n, pairs).pair_keys(), {}, {}
    for chosen in map(list, combinations(range(len(pairs)), n)):
        degrees = tuple(np.bincount(pairs[chosen].ravel(), minlength=n))
        shared[degrees] = shared.get(degrees, set(chosen)) & set(chosen)
        forced = set(np.compress(rewiring._forced(keys[chosen]), chosen))
        assert held.setdefault(degrees, forced) == forced
    assert any(held.values())
    assert all(held[degrees] <= shared[degrees] for degrees in held)


def test_an_ego_network_is_rewired_among_the_friends(monkeypatch):
    moved = []
    monkeypatch.setattr(
        rewiring, "swap_round", lambda keys, rng, size: moved.append(len(keys)) or swap_round(keys, rng)
    )
    ego = nx.wheel_graph(60)
    rewired = rewire(ego, rng=0)
    assert set(moved) == {59}
    assert rewired.degrees().tolist() == [59] + [3] * 59
    assert len(set(map(tuple, rewired.edges.tolist())) - set(ego.edges)) > 40


def test_weights_are_dealt_at_random_even_where_no_edge_can_move():
    star = Graph(5, [(0, 1), (0, 2), (0, 3), (0, 4)], [9, 1, 1, 1])
    assert {rewire(star, rng=seed).weights.argmax() for seed in range(60)} == {0, 1, 2, 3}


def test_the_chain_around_a_hub_is_uniform(monkeypatch):
    monkeypatch.setattr(rewiring, "_HUB_DEGREE", 0)
    assert uniformity(lambda graph, rng: rewire(graph, rng=rng).pair_keys(), [3, 2, 2, 1, 1, 1], 15) > ALPHA


def test_a_near_star_loses_its_blocks_in_about_the_work_of_any_graph(monkeypatch):
    moved = []
    monkeypatch.setattr(
        rewiring, "swap_round", lambda keys, rng, size: moved.append(len(keys)) or swap_round(keys, rng)
    )
    sample = l_partition([100] * 4, 0.05, 0, rng=0)
    edges = [*sample.graph.edges.tolist(), *((400, vertex) for vertex in range(10, 10_000) if vertex != 400)]
    rewired = rewire(edges, rng=0).edges
    u, v = sample.labels[rewired[rewired.max(axis=1) < 400].T]
    assert np.mean(u == v) == pytest.approx(1 / 4, abs=0.06)
    assert sum(moved) < 40 * len(edges)


def test_large_hubs_end_up_joined_to_each_other():
    """Nearly every graph of these degrees has all ten edges between the hubs, and this one starts with none."""
    leaves = np.arange(5, 20_000)
    rewired = rewire(np.column_stack([leaves % 5, leaves]), rng=0)
    assert np.count_nonzero(rewired.edges.max(axis=1) < 5) >= 9
