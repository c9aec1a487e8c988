"""The benchmark's table says when a target is missed."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks.verdicts import targets


@pytest.mark.parametrize(("at_least", "required"), [(0.2, "≥20%"), (0.9, "≥90%, MISSED")])
def test_a_row_is_marked_if_it_misses_its_target(monkeypatch, capsys, at_least, required):
    outcomes = iter([True, False, True, True])
    case = targets.Case("Heads", lambda _: next(outcomes), runs=4, at_least=at_least)
    monkeypatch.setitem(targets.CASES, "coin", case)
    with ThreadPoolExecutor(1) as pool:
        are_met = targets.print_table(pool, ["coin"])
    assert capsys.readouterr().out.splitlines()[-1] == f"| Heads | 4 | 75.0% | {required} |"
    assert are_met == ("MISSED" not in required)
