"""Ctrl-C, daemon threads and process pools."""

import multiprocessing
import pickle
import signal
import subprocess
import sys

import numpy as np
import pytest

import optnoise

SETUP = """
import fractions, math, numpy as np, optnoise
mechanism = optnoise.best(epsilon=1, sensitivity=1, values_per_person=1)
"""


class StoppedError(Exception):
    pass


@pytest.fixture
def stop_soon():
    def stop(*_):
        raise StoppedError

    before = signal.signal(signal.SIGALRM, stop)
    yield lambda: signal.setitimer(signal.ITIMER_REAL, 0.05)
    signal.setitimer(signal.ITIMER_REAL, 0)
    signal.signal(signal.SIGALRM, before)


def test_a_signal_handler_stops_a_call_that_would_take_hours(stop_soon):
    stop_soon()
    with pytest.raises(StoppedError):
        optnoise.compare(epsilon=[1] * 200, trials=10**10)
    assert optnoise.optimize(epsilon=1).mechanism == "staircase"


def test_a_long_array_is_one_release_of_the_right_noise():
    size = 200_001
    mechanism = optnoise.laplace(epsilon=1, sensitivity=1, values_per_person=1, dimension=size)
    errors = mechanism.add_noise(np.arange(size, dtype=float)) - np.arange(size)
    for part in (errors[:50_000], errors[-50_000:]):  # Each bound is over 10 standard errors away.
        assert np.abs(part).mean() == pytest.approx(1, abs=0.05)
    with pytest.raises(ValueError, match=str(size)):
        mechanism.add_noise(np.zeros(size - 1))


def test_python_exits_cleanly_while_daemon_threads_are_in_long_calls():
    calls = [
        "mechanism.add_noise(np.zeros(100_000))",
        "mechanism.add_noise([0.5] * 1000)",
        "mechanism.add_noise([fractions.Fraction(1, 3)] * 1000)",
        "optnoise.compare(epsilon=1, trials=10**10)",
        "optnoise.optimize(epsilon=1, loss=lambda x: sum(math.log1p(x) for _ in range(99)))",
        "optnoise.account('laplace:scale=9,count=9').total_variation()",
        "optnoise.leakage({'s': [0, 1] * 5000, 'z': [1, 2] * 5000}, secret='s', observed='z')",
    ]
    script = f"""{SETUP}
import threading, time
def repeat(call):
    while True:
        eval(call)
for call in {calls!r}:
    threading.Thread(target=repeat, args=[call], daemon=True).start()
class Slow:  # Hands the GIL over while Python shuts down.
    def __del__(self, sleep=time.sleep):
        sleep(0.1)
import builtins
builtins.slow = Slow()
time.sleep(0.2)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=False)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_pool_maps_a_method():
    mechanism = optnoise.best(epsilon=1, sensitivity=1, values_per_person=1)
    with multiprocessing.get_context("fork").Pool(2) as pool:
        noisy = pool.map(mechanism.add_noise, [np.zeros(8)] * 4)
    assert len({tuple(values) for values in noisy}) == 4


def test_methods_and_functions_of_the_extension_are_pickled():
    def again(value):
        return pickle.loads(pickle.dumps(value))

    total = optnoise.account("gdp:mu=1")
    survey = optnoise.RandomizedResponse(epsilon=1, categories=2)
    assert again(total.attacker_power)(0.05) == total.attacker_power(0.05)
    assert again(survey.respondents_needed)(0.1) == survey.respondents_needed(0.1)
    assert again(optnoise.entropy) is optnoise.entropy
