"""The ledger in Python: floats, shares, Ctrl-C, and processes that race."""

import multiprocessing
import os
import signal
import sqlite3
import subprocess
import sys
import threading
from fractions import Fraction

import pytest

import optnoise

ROWS = {"x": [1, 2, 3]}
COUNT = {"row_is_person": True, "count": True}
each_rule = pytest.mark.parametrize("releases", [1, 50], ids=["epsilon", "gaussian"])
HOLD_LOCK = """
import sqlite3, sys
ledger = sqlite3.connect(sys.argv[1], isolation_level=None)
ledger.execute("BEGIN EXCLUSIVE")
print(flush=True)
sys.stdin.read()
"""


def make(folder, releases=1):
    return optnoise.Ledger.create(folder / "budget.db", epsilon=1, delta=1e-6, releases=releases)


def test_eleven_floats_of_an_eleventh_fit(tmp_path):
    ledger = make(tmp_path)
    for _ in range(10):
        ledger.charge(epsilon=1 / 11, delta=1e-6 / 11)
    optnoise.release(ROWS, **COUNT, epsilon=1 / 11, ledger=ledger)
    assert (ledger.read().epsilon_left, ledger.read().delta_left) == (0, Fraction(1, 11 * 10**6))
    assert Fraction(optnoise.laplace(epsilon=1 / 11, l1=1).plan.epsilon) <= Fraction(1, 11)


@each_rule
def test_shares_and_guarantees_are_recorded(tmp_path, releases):
    ledger = make(tmp_path, releases)
    ledger.charge(share=1 / 7, label="first")
    ledger.charge(epsilon=0.01, guarantee="laplace:scale=100")
    statement = ledger.read()
    assert statement.rule == ("gaussian" if releases > 1 else "epsilon")
    assert 0.84 < statement.share_left == ledger.balance().share_left < Fraction(6, 7)
    assert statement.entries[1].guarantee == str(optnoise.Guarantee("laplace:scale=100"))
    recorded = optnoise.account(*(entry.guarantee for entry in statement.entries))
    assert recorded.epsilon(statement.delta_spent * Fraction(1001, 1000)) <= statement.epsilon_spent
    with pytest.raises(optnoise.BudgetExceededError):
        ledger.charge(share=6 / 7)


@pytest.mark.parametrize(("releases", "most"), [(3, 18), (50, 30.5**2)])
def test_a_share_buys_noise(tmp_path, releases, most):
    ledger = make(tmp_path, releases)
    one_count = {"sensitivity": 1, "values_per_person": 1, "integer": True}
    mechanism = optnoise.best(**ledger.share(1 / releases), **one_count)
    assert mechanism.plan.variance < most
    assert optnoise.account(mechanism.guarantee.repeated(releases)).epsilon(1e-6) < 1.001


@each_rule
def test_a_table_is_released_for_a_share(tmp_path, releases):
    ledger = make(tmp_path, releases)
    for _ in range(3):
        optnoise.release(ROWS, **COUNT, ledger=ledger, share=1 / 3)
    assert ledger.balance().share_left == 0
    with pytest.raises(optnoise.BudgetExceededError):
        optnoise.release(ROWS, **COUNT, ledger=ledger, share=1e-3)
    with pytest.raises(ValueError, match="needs ledger"):
        optnoise.release(ROWS, **COUNT, share=1 / 3)


@pytest.mark.parametrize("cost", [{}, {"share": 0}, {"share": 1.5}, {"share": 0.5, "delta": 0}])
def test_a_bad_cost_is_refused(tmp_path, cost):
    with pytest.raises(ValueError, match="share"):
        make(tmp_path).charge(**cost)


@pytest.mark.parametrize(
    "spend",
    [
        lambda ledger: ledger.charge(epsilon=1),
        lambda ledger: optnoise.release(ROWS, **COUNT, epsilon=1, ledger=ledger),
    ],
    ids=["charge", "release"],
)
def test_ctrl_c_ends_the_wait_and_charges_nothing(tmp_path, spend):
    ledger = make(tmp_path)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen([sys.executable, "-c", HOLD_LOCK, ledger.path], **pipes) as holder:
        holder.stdout.readline()
        with pytest.raises(KeyboardInterrupt):
            threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
            spend(ledger)
    signal.signal(signal.SIGINT, before)
    assert ledger.read().entries == []


def spend_while_a_thread_opens_the_file(ledger):
    done = threading.Event()

    def open_and_close():
        while not done.wait(0.0002):
            os.close(os.open(ledger.path, os.O_RDONLY))

    threading.Thread(target=open_and_close).start()
    granted = 0
    try:
        while True:
            ledger.charge(share="1/24")
            granted += 1
    except optnoise.BudgetExceededError:
        return granted
    finally:
        done.set()


@each_rule
def test_processes_never_overspend_while_threads_open_the_file(tmp_path, releases):
    ledger = make(tmp_path, releases)
    with multiprocessing.get_context("fork").Pool(3) as pool:
        assert sum(pool.map(spend_while_a_thread_opens_the_file, [ledger] * 3, 1)) == 24
    assert len(ledger.read().entries) == 24
    assert sqlite3.connect(ledger.path).execute("PRAGMA integrity_check").fetchone() == ("ok",)
