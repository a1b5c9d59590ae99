"""Line up two labelings of the same items."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from cbval.core import matching
from cbval.core.errors import InputError
from cbval.core.partition import Partition, are_communities, is_missing, unwrapped


class Joined(NamedTuple):
    """Labels of the same items in the same order, and how many predicted items the truth does not cover."""

    truth: Any
    predicted: Any
    left_out: int = 0


def join(truth: Any, predicted: Any) -> Joined:
    """Match items by id where either side has ids. The ids of a plain sequence are then its positions."""
    names = matching.own_names(truth)
    if names is not None and matching.own_names(predicted) not in (None, names):
        truth = dict(zip(names, truth.membership, strict=True))
    truth, predicted = (each if hasattr(each, "membership") else unwrapped(each) for each in (truth, predicted))
    truth, predicted = _by_own_names(truth, predicted), _by_own_names(predicted, truth)
    _check_key_order(truth, predicted)
    _check_key_order(predicted, truth)
    given = predicted
    truth, predicted = _unwrapped(truth, "truth"), _unwrapped(predicted, "prediction")
    as_sets = isinstance(given, list) and isinstance(predicted, Mapping)
    if not (_has_ids(truth) or _has_ids(predicted)):
        return Joined(truth, predicted)
    if _is_series(truth) and _is_series(predicted) and truth.index.is_unique and predicted.index.is_unique:
        if truth.index.equals(predicted.index):
            return _encoded(truth.index, truth, predicted, 0)
        positions = predicted.index.get_indexer(truth.index)
        if (positions >= 0).all():
            matched = predicted.iloc[positions]
            return _encoded(truth.index, truth, matched, len(predicted) - len(truth))
    for series, other in ((truth, predicted), (predicted, truth)):
        if _is_series(series) and not _has_ids(other):
            if np.array_equal(series.index, np.arange(len(series))):
                return Joined(truth, predicted)
            if len(series) == len(Partition.from_labels(other).codes):
                raise InputError(
                    "One labeling is a Series with its own index and the other has no ids, so their orders may "
                    "differ. Pass the Series' .to_numpy() to match them by position, or give both an index."
                )
    true_label, predicted_label = _by_id(truth, "truth"), _by_id(predicted, "prediction")
    left_out = len(predicted_label) - len(true_label)
    if left_out and not _has_ids(truth):
        raise InputError(f"There are {len(true_label):,} true labels but {len(predicted_label):,} predicted ones.")
    if not true_label.keys() <= predicted_label.keys():
        hint = " To count such items as in no community, name indices of covers, such as omega." if as_sets else ""
        absent = [item for item in true_label if item not in predicted_label]
        raise InputError(
            f"Item {absent[0]!r} is in the truth but not in the prediction "
            f"({len(absent):,} of {len(true_label):,} items are).{hint}"
        )
    return _encoded(true_label, list(true_label.values()), [predicted_label[item] for item in true_label], left_out)


def _by_own_names(labels: Any, other: Any) -> Any:
    """An igraph clustering goes by the names in its graph, if the other labeling does."""
    if matching.own_names(labels) is not None and _has_ids(other := _unwrapped(other, "other labeling")):
        return matching.by_own_names(labels, other.keys())
    return labels


def _check_key_order(mapping: Any, other: Any) -> None:
    """Refuse a sequence that could follow a mapping's keys as they are listed or as they ascend, if it matters."""
    if not isinstance(mapping, Mapping) or _has_ids(other := _unwrapped(other, "other labeling")):
        return
    keys, positions = list(mapping), list(range(len(mapping)))
    if keys == positions or set(keys) != set(positions):
        return
    codes = Partition.from_labels(other).codes
    if len(codes) == len(keys) and not matching.same_partition(codes, codes[np.array(keys, np.int64)]):
        raise InputError(
            "One labeling is a mapping whose keys do not ascend, and the other has no ids. Pass "
            "dict(zip(mapping, labels)) if its labels follow the mapping's order, or dict(enumerate(labels)) if they "
            "follow the keys in ascending order. For an igraph clustering, labels is its .membership."
        )


def _has_ids(labels: Any) -> bool:
    return isinstance(labels, Mapping) or _is_series(labels)


def _is_series(labels: Any) -> bool:
    return hasattr(labels, "iloc") and labels.ndim == 1


def _unwrapped(labels: Any, side: str) -> Any:
    """Sets of items become a mapping from each item to the position of its set."""
    labels = unwrapped(labels)
    if isinstance(labels, list) and are_communities(labels, len(labels)):
        return _one_label_each(((item, place) for place, items in enumerate(labels) for item in items), side)
    return labels


def _by_id(labels: Any, side: str) -> Mapping[Hashable, Hashable]:
    if isinstance(labels, Mapping):
        return labels
    if _is_series(labels):
        _partition(labels.index, labels, side)
        return _one_label_each(labels.items(), side)
    partition = Partition.from_labels(labels)
    return dict(enumerate(map(partition.clusters.__getitem__, partition.codes.tolist())))


def _one_label_each(pairs: Iterable[tuple[Hashable, Hashable]], side: str) -> dict[Hashable, Hashable]:
    label_of: dict[Hashable, Hashable] = {}
    for item, label in pairs:
        if label_of.setdefault(item, label) != label:
            raise InputError(f"Item {item!r} has two labels in the {side}: {label_of[item]!r} and {label!r}.")
    return label_of


def _encoded(ids: Iterable[Hashable], truth: Any, predicted: Any, left_out: int) -> Joined:
    return Joined(_partition(ids, truth, "truth"), _partition(ids, predicted, "prediction"), left_out)


def _partition(ids: Iterable[Hashable], labels: Any, side: str) -> Partition:
    """`Partition.from_labels`, which names the item, not the position, whose label is missing."""
    try:
        return Partition.from_labels(labels)
    except InputError:
        for item, label in zip(ids, labels, strict=True):
            if isinstance(label, Hashable) and is_missing(label):
                hint = " Leave such items out of the truth to score the rest."
                raise InputError(f"The label of item {item!r} is missing in the {side} ({label!r}).{hint}") from None
        raise
