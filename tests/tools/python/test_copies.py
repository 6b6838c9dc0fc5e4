"""Pickles, copies and child processes carry parameters, and never random state."""

import copy
import multiprocessing
import pickle

import numpy as np
import pytest

import optnoise

MECHANISM = optnoise.staircase(epsilon=1, sensitivity=1, values_per_person=1)
VERSION_1 = (
    b"coptnoise._stored\nrestore\n(I1\nVMechanism\n"
    b"(dVfamily\nVlaplace\nsVepsilon\nI2\nsVl1\nI3\nstR."
)


def draw(mechanism):
    return [mechanism.add_noise(0.0) for _ in range(200)]


def draw_into(queue, mechanism):
    queue.put(draw(mechanism))


def assert_unrelated(runs):
    # 1000 draws on a grid of 2^-20 of the noise have under one repeat on average.
    values = np.concatenate(runs)
    assert len(set(values)) > len(values) - 15


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_children_draw_their_own_noise(method):
    MECHANISM.add_noise(0.0)  # Leaves variates waiting in this thread's block.
    context = multiprocessing.get_context(method)
    queue = context.Queue()
    children = [context.Process(target=draw_into, args=(queue, MECHANISM)) for _ in range(3)]
    for child in children:
        child.start()
    assert_unrelated([draw(MECHANISM), *(queue.get(timeout=120) for _ in children)])
    for child in children:
        child.join()


def test_copies_draw_their_own_noise():
    stored = pickle.dumps(MECHANISM)
    copies = [pickle.loads(stored), pickle.loads(stored)]
    copies += [copy.copy(MECHANISM), copy.deepcopy(MECHANISM)]
    assert all(one.plan == MECHANISM.plan for one in copies)
    assert_unrelated([draw(one) for one in [MECHANISM, *copies]])
    assert pickle.dumps(MECHANISM) == stored


def test_version_1_opens_and_a_later_one_is_refused():
    assert pickle.loads(VERSION_1).plan.parameters["scale"] == 1.5
    with pytest.raises(ValueError, match="format version 2"):
        pickle.loads(VERSION_1.replace(b"(I1", b"(I2"))


def test_other_values_survive_a_pickle(tmp_path):
    ledger = optnoise.Ledger.create(tmp_path / "budget.db", epsilon=1)
    ledger.charge(epsilon=0.5)
    for value in (
        optnoise.optimize(epsilon=1),
        optnoise.compare(epsilon=1),
        optnoise.account("laplace:scale=2"),
        optnoise.Guarantee("dp:epsilon=1,delta=0.25,count=3", "replace"),
        optnoise.RandomizedResponse(epsilon=1, categories=["a", "b"]),
        optnoise.Query(epsilon=1, person="id", sum={"pay": (0, 9)}),
        optnoise.event_leakage("laplace:scale=1"),
        optnoise.best(epsilon=1, l1=1, loss=abs),
        ledger,
        ledger.read(),
    ):
        again = pickle.loads(pickle.dumps(value))
        assert (type(again), repr(again)) == (type(value), repr(value))


def test_later_changes_to_an_argument_do_not_reach_a_copy():
    scales = [1, 2]
    mechanism = optnoise.laplace(epsilon=1, l1=1, scales=scales)
    scales[1] = 1e-9
    assert copy.copy(mechanism).error(1).tail(1) == mechanism.error(1).tail(1)
