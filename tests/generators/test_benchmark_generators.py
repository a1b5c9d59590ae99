import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cbval import Graph, InputError, compare, score
from cbval.generators import Sample, degree_corrected_sbm, lfr, power_law_propensities, ring_of_cliques, wiring
from cbval.generators.wiring import wire
from cbval.verify.sampler_benchmarks import check_degree_corrected, check_lfr, check_ring
from cbval.verify.sampler_blocks import check_sbm

STRICT = {"alpha": 1e-6}


def assert_as_asked(sample, n, mixing=0.3, mean_degree=20, max_degree=50, min_size=20, max_size=100):
    graph, degrees, sizes = sample.graph, sample.graph.degrees(), np.bincount(sample.labels)
    edges = n * mean_degree / 2
    assert graph.n == n
    assert len(graph.simple().edges) == len(graph.edges)
    assert degrees.max() <= max_degree
    assert min_size <= sizes.min() <= sizes.max() <= max_size
    assert abs(len(graph.edges) - edges) <= max(0.03 * edges, 1)
    assert abs(1 - score(graph, sample.labels, "coverage")["coverage"] - mixing) <= max(0.01, 1 / edges) + 1e-12


@pytest.mark.parametrize("mixing", [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 1])
def test_lfr_delivers_what_was_asked(mixing):
    sample = lfr(10_000, mixing=mixing, rng=0)
    assert_as_asked(sample, 10_000, mixing)
    assert sample.mixing == pytest.approx(mixing, abs=0.001)
    assert sample.graph.degrees().min() >= 9


def test_lfr_hides_its_communities_from_the_order_of_vertices_and_edges():
    def leaks(sample):
        u, v = sample.graph.edges.T
        inside = sample.labels[u] == sample.labels[v]
        by_number = compare(sample.labels, np.arange(2000) // 20, "ami")["ami"]
        return by_number, abs(np.corrcoef(inside, np.arange(len(inside)))[0, 1])

    assert max(leaks(lfr(2000, 0.8, rng=0))) < 0.03
    assert min(leaks(lfr(2000, 0.8, shuffle=False, rng=0))) > 0.5


def test_shuffling_changes_neither_the_graph_nor_later_draws():
    first, second = np.random.default_rng(0), np.random.default_rng(0)
    shuffled, ordered = lfr(500, rng=first), lfr(500, shuffle=False, rng=second)
    assert first.random() == second.random()
    assert dict(score(shuffled.graph, shuffled.labels)) == pytest.approx(dict(score(ordered.graph, ordered.labels)))


def test_hubs_that_crowd_a_large_graph_cost_few_tries(monkeypatch):
    tries, displace = [], wiring._Wiring.displace

    def counted(self, free, **how):
        tries.append(len(free))
        return displace(self, free, **how)

    monkeypatch.setattr(wiring._Wiring, "displace", counted)
    shape = {"n": 10_000, "max_degree": 1000, "max_size": 1250}
    for seed in range(3):
        tries.clear()
        assert_as_asked(lfr(**shape, rng=seed), **shape)
        assert sum(tries) < 6 * 200_000


def test_lfr_succeeds_for_every_seed_where_hubs_barely_fit():
    shape = {"n": 200, "mixing": 0.2, "mean_degree": 10, "max_degree": 45, "min_size": 10, "max_size": 40}
    for seed in range(200):
        assert_as_asked(lfr(**shape, rng=seed), **shape)


def test_lfr_makes_up_for_hubs_that_crowd_their_communities():
    mixings = [lfr(1000, 0.1, mean_degree=15, max_size=50, rng=seed).mixing for seed in range(5)]
    assert np.mean(mixings) == pytest.approx(0.1, abs=0.004)


@given(
    st.integers(2, 120), st.floats(0, 1), st.floats(0, 1), st.integers(1, 25), st.integers(1, 30), st.integers(0, 60)
)
def test_lfr_either_delivers_or_refuses(n, mixing, fullness, max_degree, min_size, spread):
    shape = (n, mixing, 1 + fullness * (max_degree - 1), max_degree, min_size, min_size + spread)
    try:
        sample = lfr(*shape, rng=0)
    except InputError:
        return
    assert_as_asked(sample, *shape)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"n": 100, "min_size": 60, "mixing": 0.6}, "needs two communities"),
        ({"n": 110, "min_size": 40, "max_size": 50}, "do not divide"),
        ({"communities": 3}, "do not divide into 3"),
        ({"max_size": 30}, "35 neighbours in its community"),
        ({"n": 50}, "max_degree 50 needs more"),
        ({"n": 80, "min_size": 40, "mixing": 1}, "50 neighbours outside"),
        ({"mean_degree": 2}, "already have mean"),
        ({"mean_degree": 60}, "mean_degree must be within"),
        ({"mixing": float("nan")}, "mixing must be within"),
        ({"min_size": 200}, "max_size must be at least 200"),
        ({"mean_degree": 49, "max_size": 37}, "too often too small"),
        ({"n": 2_000_000_000}, "too large for memory"),
    ],
)
def test_lfr_refuses_with_the_reason(changes, reason):
    with pytest.raises(InputError, match=reason):
        lfr(**{"n": 1000} | changes, rng=0)


def test_lfr_can_fix_the_number_of_communities_and_repeats_with_its_seed():
    first, second, other = (lfr(1000, communities=17, rng=seed) for seed in (3, 3, 4))
    assert first.labels.max() == 16
    assert np.array_equal(first.graph.edges, second.graph.edges)
    assert not np.array_equal(first.labels, other.labels)


@given(st.lists(st.lists(st.integers(0, 9), min_size=1, max_size=12), min_size=1, max_size=4))
def test_wiring_accounts_for_every_stub_even_if_no_graph_has_the_degrees(groups):
    degrees, sizes = np.concatenate(groups), np.array([len(each) for each in groups])
    ends, free = wire(degrees, sizes, np.random.default_rng(0))
    graph, group = Graph(len(degrees), ends.T), np.repeat(np.arange(len(sizes)), sizes)
    assert np.array_equal(graph.degrees() + free, degrees)
    assert len(graph.simple().edges) == len(graph.edges)
    assert np.array_equal(*group[ends])


def test_wiring_reaches_every_graph_with_the_degrees():
    rng = np.random.default_rng(0)
    drawn = [wire(np.full(5, 2), np.array([5]), rng) for _ in range(300)]
    assert len({frozenset(map(tuple, ends.T.tolist())) for ends, free in drawn if not free.any()}) == 12


def own_lfr(parameters, seed, **changes):
    return lfr(**parameters | changes, rng=seed)


def test_lfr_passes_the_sampler_tests():
    assert check_lfr(own_lfr, effort=3, **STRICT).passed


def with_loop(parameters, seed):
    sample = own_lfr(parameters, seed)
    return sample.graph.n, [*sample.graph.edges.tolist(), (0, 0)], sample.labels


def as_block_model(parameters, seed):
    """The right mixing on the whole, but not at each vertex."""
    sample = own_lfr(parameters, seed)
    sizes, edges = np.bincount(sample.labels), len(sample.graph.edges)
    inside = np.sum(sizes * (sizes - 1) / 2)
    pair = (1 - sample.mixing) * edges / inside, sample.mixing * edges / (499_500 - inside)
    return degree_corrected_sbm(sizes, pair, np.ones(1000), rng=seed)


@pytest.mark.parametrize(
    ("generate", "test"),
    [
        (lambda p, seed: own_lfr(p, seed, mixing=p["mixing"] + 0.04), "mixing"),
        (lambda p, seed: own_lfr(p, seed, mean_degree=22), "mean degree"),
        (lambda p, seed: own_lfr(p, seed, max_degree=55), "degree bounds"),
        (lambda p, seed: own_lfr(p, seed, min_size=10), "size bounds"),
        (lambda p, seed: own_lfr(p, seed, degree_exponent=1), "degree exponent"),
        (lambda p, seed: own_lfr(p, seed, size_exponent=0), "size exponent"),
        (with_loop, "simple graph"),
        (as_block_model, "mixing per vertex"),
    ],
)
def test_the_lfr_tests_reject_each_fault(generate, test):
    assert test in {each.test for each in check_lfr(generate, effort=2, stop_early=True).failures}


def own_corrected(parameters, seed, **changes):
    return degree_corrected_sbm(**parameters | changes, rng=seed)


def by_definition(parameters, seed, chance=lambda rate: rate):
    blocks = np.repeat(np.arange(len(parameters["sizes"])), parameters["sizes"])
    weights = parameters["propensities"]
    rates = np.outer(weights, weights) * np.array(parameters["probabilities"])[np.ix_(blocks, blocks)]
    joined = np.random.default_rng(seed).random(rates.shape) < chance(rates)
    return len(blocks), np.argwhere(np.triu(joined, 1)), blocks


@pytest.mark.parametrize("generate", [own_corrected, by_definition])
def test_correct_degree_corrected_generators_pass(generate):
    assert check_degree_corrected(generate, effort=5, **STRICT).passed


@pytest.mark.parametrize(
    "generate",
    [
        lambda p, seed: own_corrected(p, seed, propensities=np.ones(sum(p["sizes"]))),
        lambda p, seed: own_corrected(p, seed, propensities=1.03 * np.array(p["propensities"])),
        lambda p, seed: by_definition(p, seed, chance=lambda rate: -np.expm1(-rate)),
        lambda p, seed: own_corrected(p, 0),
    ],
    ids=["no correction", "too dense", "collapsed Poisson", "seed ignored"],
)
def test_wrong_degree_corrected_generators_fail(generate):
    assert not check_degree_corrected(generate, stop_early=True).passed


def test_a_degree_corrected_generator_that_prefers_typical_edge_counts_fails_on_the_variance():
    def generate(parameters, seed):
        rng = np.random.default_rng(seed)
        graphs = [own_corrected(parameters, rng) for _ in range(21)]
        return sorted(graphs, key=lambda each: len(each.graph.edges))[10]

    assert {each.test for each in check_degree_corrected(generate, stop_early=True).failures} == {
        "variance of the edge count"
    }


def test_equal_propensities_give_the_block_model():
    def generate(parameters, seed):
        return degree_corrected_sbm(**parameters, propensities=np.ones(sum(parameters["sizes"])), rng=seed)

    assert check_sbm(generate, **STRICT).passed


@given(st.lists(st.integers(0, 4), min_size=1, max_size=5), st.booleans(), st.booleans(), st.data())
def test_certain_pairs_are_joined_and_no_others(sizes, inside, between, data):
    n, blocks = sum(sizes), np.repeat(np.arange(len(sizes)), sizes)
    weights = data.draw(st.lists(st.sampled_from([0, 1, 3, 1e3, 1e12]), min_size=n, max_size=n))
    expected = [
        [u, v]
        for u, v in itertools.combinations(range(n), 2)
        if weights[u] and weights[v] and (inside if blocks[u] == blocks[v] else between)
    ]
    for probabilities in ((inside, between), np.where(np.eye(len(sizes)), inside, between)):
        edges = degree_corrected_sbm(sizes, probabilities, weights, rng=0).graph.edges
        assert sorted(np.sort(edges, axis=1).tolist()) == expected


def test_many_sparse_blocks_cost_edges_and_not_pairs():
    n = 300_000
    sample = degree_corrected_sbm([10] * (n // 10), (0.001, 1 / n), power_law_propensities(n, rng=0), rng=0)
    assert len(sample.graph.edges) == pytest.approx(n / 2 + 4.5 * n * 0.001, rel=0.025)


@pytest.mark.parametrize("exponent", [1.5, 2, 3.5])
def test_propensities_have_mean_one_and_their_range(exponent):
    weights = power_law_propensities(200_000, exponent=exponent, ratio=20, rng=0)
    assert weights.mean() == pytest.approx(1, abs=0.015)
    assert 17 < weights.max() / weights.min() <= 20


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (([2, 2], (0.5, 0.1), [1, 1, 1]), "4 vertices"),
        (([2, 2], (0.5, 0.1), [1, 1, 1, -1]), "Propensities must be"),
        (([2, 2], [[0.5, 0.1], [0.2, 0.5]], [1] * 4), "symmetric"),
        (([2, 2], (1.5, 0.1), [1] * 4), "Probabilities must be"),
    ],
)
def test_degree_corrected_refuses_with_the_reason(arguments, reason):
    with pytest.raises(InputError, match=reason):
        degree_corrected_sbm(*arguments)


def test_the_ring_passes_and_a_chain_does_not():
    def chain(parameters, seed):
        ring = ring_of_cliques(**parameters)
        return ring.graph.n, ring.graph.edges[:-1], ring.labels

    assert check_ring(lambda parameters, seed: ring_of_cliques(**parameters)).passed
    assert not check_ring(chain).passed


def test_networkx_ring_passes_the_same_test():
    import networkx as nx

    def generate(parameters, seed):
        graph = nx.ring_of_cliques(parameters["cliques"], parameters["size"])
        return len(graph), list(graph.edges), np.arange(len(graph)) // parameters["size"]

    assert check_ring(generate).passed


def test_mixing_is_undefined_without_edges():
    assert ring_of_cliques(5, 3).mixing == 0.25
    assert np.isnan(Sample(Graph(2, []), (np.array([0, 1]),)).mixing)


def test_one_huge_propensity_does_not_make_every_pair_a_candidate():
    n = 1_000_000
    propensities = np.append([1e12, 1], np.full(n - 2, 1e-6))
    hub, other, *_ = degree_corrected_sbm([n], (1, 1), propensities, rng=0).graph.degrees()
    assert hub == n - 1
    assert other < 10
