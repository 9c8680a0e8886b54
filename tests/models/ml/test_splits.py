import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from models.ml import splits

sizes = st.lists(st.integers(1, 80), min_size=3, max_size=12)


def test_the_top_oil_papers_split():
    assert [len(part) for part in splits.by_time(np.zeros(8484), 0.1, 0.2)] == [5938, 850, 1696]


@given(sizes, st.integers(0, 5))
def test_parts_in_time_follow_each_other_across_a_gap(sizes, gap):
    series = np.repeat(range(len(sizes)), sizes)
    split = splits.by_time(series, 0.15, 0.15, gap)
    for name in range(len(sizes)):
        train, validation, test = (part[series[part] == name] for part in split)
        for early, late in [(train, validation), (validation, test), (train, test)]:
            assert not len(early) or not len(late) or early.max() + gap < late.min()


@given(sizes, st.integers(0, 99))
def test_no_group_is_in_two_parts_and_no_part_is_empty(sizes, seed):
    groups = np.repeat(range(len(sizes)), sizes)
    split = splits.by_group(groups, 0.1, 0.2, seed, strata=groups % 2)
    assert sorted(np.concatenate(split)) == list(range(len(groups)))
    assert sum(len(set(groups[part])) for part in split) == len(sizes)
    assert all(len(part) for part in split)


@given(sizes, st.integers(0, 5))
def test_time_folds_hold_out_every_row_once_and_keep_their_distance(sizes, gap):
    series = np.repeat(range(len(sizes)), sizes)
    folds = list(splits.time_folds(series, 5, gap))
    assert sorted(np.concatenate([held for _, held in folds])) == list(range(len(series)))
    for train, held in folds:
        assert not ((np.abs(train[:, None] - held) <= gap) & (series[train, None] == series[held])).any()
