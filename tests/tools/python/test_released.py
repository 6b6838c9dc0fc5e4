"""What version 0.1.0 wrote opens whole. released/record.py says how the files were made."""

import json
import pickle
import runpy
import shutil
from fractions import Fraction
from pathlib import Path

import pytest

import optnoise

RELEASED = Path(__file__).parent / "released"
RECORDS = json.loads((RELEASED / "pickles.json").read_text())
facts = runpy.run_path(str(RELEASED / "record.py"))["facts"]


@pytest.fixture(autouse=True)
def beside_the_ledger(tmp_path, monkeypatch):
    shutil.copy(RELEASED / "budget.db", tmp_path)
    monkeypatch.chdir(tmp_path)


def assert_holds(new, old):
    """The new value may have more fields, and bounds within the accountant's tolerance."""
    if isinstance(old, dict):
        for name in old:
            assert_holds(new[name], old[name])
    elif isinstance(old, list):
        for pair in zip(new, old, strict=True):
            assert_holds(*pair)
    else:
        assert new == (pytest.approx(old, rel=1e-3) if isinstance(old, float) else old)


@pytest.mark.parametrize("record", RECORDS, ids=[record["kind"] for record in RECORDS])
def test_a_pickle_opens_whole(record):
    value = pickle.loads(record["pickle"].encode("latin-1"))
    assert type(value).__name__ == record["kind"]
    assert_holds(facts(value), record["facts"])
    assert_holds(facts(pickle.loads(pickle.dumps(value))), record["facts"])


def test_a_ledger_keeps_its_rule_and_its_entries():
    (record,) = (record for record in RECORDS if record["kind"] == "LedgerStatement")
    old = pickle.loads(record["pickle"].encode("latin-1"))
    ledger = optnoise.Ledger("budget.db")
    assert ledger.read() == old
    assert ledger.share("1/4") == {"epsilon": Fraction(1, 2), "delta": Fraction(1, 400_000)}
    assert Path("budget.db").read_bytes() == (RELEASED / "budget.db").read_bytes()

    ledger.charge(epsilon=old.epsilon_left)
    new = optnoise.Ledger("budget.db").read()
    assert (new.rule, new.share_left, new.delta_left) == ("epsilon", 0, old.delta_left)
    assert new.entries[:-1] == old.entries
    with pytest.raises(optnoise.BudgetExceededError):
        ledger.charge(epsilon=1e-9)
