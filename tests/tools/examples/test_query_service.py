from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from json import loads

import pytest


@pytest.fixture
def ledger(run, build_folder, tmp_path):
    path = tmp_path / "budget.db"
    run(build_folder / "bin/optnoise", "ledger", "init", path, "--epsilon", 3)
    return path


@pytest.fixture
def ask(run, build_folder, ledger):
    """Each request's answer as a list of words, in the order of the requests."""

    def ask(*requests, table=()):
        done = run(build_folder / "bin/query_service", ledger, *table, input="\n".join(requests))
        answers = sorted(map(str.split, done.stdout.splitlines()), key=lambda words: int(words[0]))
        assert [int(words[0]) for words in answers] == list(range(1, len(requests) + 1))
        return [words[1:] for words in answers]

    return ask


def test_answers_are_near_the_truth(ask):
    count, total, mean = (float(words[1]) for words in ask("count 1", "sum 1", "mean 1"))
    # Each margin is at least 25 scales of the noise.
    assert count == pytest.approx(5000, abs=30)
    assert total == pytest.approx(5000 * 79_500, abs=30 * 200_000)
    assert mean == pytest.approx(79_500, abs=2_000)


def test_threads_and_processes_spend_exactly_the_budget(ask, run, build_folder, ledger):
    with ThreadPoolExecutor() as pool:
        answers = pool.map(lambda _: ask(*["count 0.1", "mean 0.1"] * 10), range(2))
    assert Counter(words[0] for part in answers for words in part) == {"ok": 30, "refused": 10}
    shown = loads(run(build_folder / "bin/optnoise", "ledger", "show", ledger, "--json").stdout)
    assert (shown["epsilon_spent"], shown["epsilon_left"]) == (3, 0)


def test_no_row_fails_a_request(ask, tmp_path):
    table = tmp_path / "salaries.csv"
    odd = b'Ann,1\nann,1\n,1\nJos\xe9,1\nbo,5 kg\nshort\n"a\nb,c",1\nTotal,9\n'
    table.write_bytes(b"id,salary\n" + b"".join(b"%d,1\n" % i for i in range(500)) + odd)
    count, mean = ask("count 2", "mean 1", table=[table])
    assert count[0] == mean[0] == "ok"
    assert float(count[1]) == pytest.approx(503, abs=20)


def test_bad_requests_cost_nothing(ask):
    answers = ask("median 1", "count", "count -1", "count nan", "count 1 2", "count 3")
    assert [words[0] for words in answers] == ["error"] * 5 + ["ok"]
