"""Wrote budget.db and pickles.json, when run in this folder under optnoise 0.1.0."""

import dataclasses
import json
import pickle
from fractions import Fraction
from pathlib import Path

import optnoise

ROWS = {"id": [1, 1, 1, 2, 3], "town": list("aabab"), "job": list("xxxyz"), "pay": [5] * 5}
CELLS = {"s": list("aabbab"), "x": list("xyyzzx"), "u": list("pqqqpp")}


def values():
    """One of each kind that can be pickled."""
    ledger = optnoise.Ledger.create("budget.db", epsilon=2, delta=1e-5)
    ledger.charge(epsilon=Fraction(1, 3), delta=1e-6, label="Zürich", mechanism="gaussian")
    optnoise.release(ROWS, person="id", count=True, epsilon=0.5, ledger=ledger)
    ledger.path = "budget.db"
    survey = optnoise.RandomizedResponse(epsilon=1, categories=["a", "b", "c"])
    comparison = optnoise.compare(epsilon=[1, 2], loss="absolute")
    events = [
        "gaussian:sigma=2,count=10,sample=0.1",
        "laplace:scale=3",
        "dp:epsilon=1,delta=0.001,count=3",
        optnoise.staircase(epsilon=1, l1=1, dimension=1).guarantee,
        optnoise.laplace(epsilon=1, sensitivity=2, values_per_person=1, integer=True).guarantee,
        optnoise.truncated_laplace(
            epsilon=1, delta=1e-4, sensitivity=1, values_per_person=1
        ).guarantee,
        optnoise.staircase(epsilon=1, delta=1e-4, sensitivity=1, values_per_person=1).guarantee,
        optnoise.best(epsilon=1, delta=1e-4, sensitivity=1, values_per_person=6).guarantee,
        optnoise.account("dp:epsilon=1,count=2").trade_off().guarantee,
        survey.guarantee,
        optnoise.RandomizedResponse(epsilon=1, categories=9, protocol="unary").guarantee,
        optnoise.RandomizedResponse(epsilon=1, categories=9, protocol="subset").guarantee,
    ]
    query = {"epsilon": 500, "person": "id", "count": True, "sum": {"pay": (0, 1)}}
    return [
        optnoise.laplace(epsilon=Fraction(1, 2), l1=3, scales=[1, 2]),
        optnoise.staircase(epsilon=2, sensitivity=1, values_per_person=1, loss=abs, gamma=0.25),
        optnoise.gaussian(epsilon=1, delta=1e-6, l2=2, releases=3, integer=True),
        optnoise.optimize(epsilon=1),
        comparison,
        comparison.rows[0],
        optnoise.account("laplace:scale=2", events[3], neighbours="add-remove"),
        *map(optnoise.Guarantee, events),
        optnoise.Guarantee("dp:epsilon=1", "replace"),
        survey,
        survey.estimate(["a", "b", "a"])[0],
        optnoise.Query(**query),
        optnoise.Query(
            **query, group_by="town", groups=["b", "a"], groups_per_person=2, rows_per_group=2
        ),
        optnoise.Query(**query, group_by="job", delta=1e-12, selection_share=0.25),
        optnoise.BudgetExceededError("spent"),
        optnoise.leakage(CELLS, secret="s", observed="x"),
        optnoise.funnel(CELLS, secret="s", data="x", useful="u", keep_bits=0.1),
        ledger,
        ledger.read(),
        ledger.read().entries[0],
    ]


def facts(value):
    """What a user can learn from a value, as JSON holds it."""
    if dataclasses.is_dataclass(value):
        return {
            field.name: facts(getattr(value, field.name)) for field in dataclasses.fields(value)
        }
    match value:
        case list():
            return [facts(item) for item in value]
        case Fraction():
            return str(value)
        case optnoise.Mechanism():
            return {"name": value.plan.mechanism, "tail": value.error().tail(1)}
        case optnoise.Comparison():
            return [row.expected_loss for row in value.rows if row.best]
        case optnoise.Guarantee():
            return {"neighbours": value.neighbours, "delta": facts(optnoise.account(value))}
        case optnoise.Accountant():
            return value.delta(0.25)
        case optnoise.RandomizedResponse():
            return [value.protocol, list(value.categories), facts(value.guarantee)]
        case optnoise.Query():
            table = value.release(ROWS)
            return {name: [round(x) for x in table[name]] for name in ("count", "sum_pay")}
        case ValueError():
            return str(value)
        case optnoise.Ledger():
            return facts(value.read())
    return value


if __name__ == "__main__":
    records = [
        {
            "kind": type(value).__name__,
            "pickle": pickle.dumps(value, protocol=0).decode("latin-1"),
            "facts": facts(value),
        }
        for value in values()
    ]
    Path("pickles.json").write_text("[\n" + ",\n".join(map(json.dumps, records)) + "\n]\n")
