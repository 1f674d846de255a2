"""Which functions are named for a slowdown, from made-up profiles."""

import pytest

from compare.api.profiling import FunctionName, OwnTime, most_grown


def profile(**seconds):
    """Each key is a file and a function, joined by an underscore."""
    return {FunctionName(*key.split("_")): OwnTime(time, 1) for key, time in seconds.items()}


def test_the_functions_that_grew_most_come_first_with_their_shares():
    old = profile(a_search=1, a_check=1, a_gone=5)
    new = profile(a_search=2, a_check=1.01, a_tidy=3)
    found = most_grown(old, new)
    assert [(each.function, each.old_s, each.new_s) for each in found] == [
        ("tidy", 0, 3),
        ("search", 1, 2),
    ]
    assert [each.share for each in found] == pytest.approx([3 / 4.01, 1 / 4.01])


def test_a_function_that_only_moved_to_another_file_is_not_named():
    found = most_grown(profile(a_search=9, a_check=1), profile(b_search=9, a_check=2))
    assert [each.function for each in found] == ["check"]
