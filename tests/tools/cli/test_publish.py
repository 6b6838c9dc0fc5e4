"""optnoise publish."""

import csv
import html.parser
import json
import math
import re

import pytest

PLAN = """epsilon = 1
person = "who"

[columns.clinic]
values = ["North", "South"]
[columns.age]
bins = [0, 18, inf]

[[tables]]
name = "visits"
group_by = ["clinic", "age"]
count = true

[[tables]]
name = "by age"
group_by = ["age"]
count = true
"""
ROWS = "who,clinic,age,minutes\n" + "".join(
    f"{i % 1500},{['North', 'South'][i % 2]},{i % 60},{i % 7}\n" for i in range(3000)
)
PUBLISH = ("publish", "rows.csv", "--plan", "plan.toml")


@pytest.fixture(autouse=True)
def _inputs(optnoise):
    optnoise.write("plan.toml", PLAN)
    optnoise.write("rows.csv", ROWS)


def table(optnoise, name):
    with (optnoise.folder / "out" / name).open(newline="") as file:
        return list(csv.DictReader(file))


def entries(optnoise):
    return optnoise.json("ledger", "show", "budget.db")["entries"]


def test_the_folder_has_tables_that_add_up_and_a_report(optnoise):
    optnoise(*PUBLISH, "-o", "out")
    names = {path.name for path in (optnoise.folder / "out").iterdir()}
    assert names == {"visits.csv", "by age.csv", "report.html"}
    visits, ages = table(optnoise, "visits.csv"), table(optnoise, "by age.csv")
    assert list(visits[0]) == ["clinic", "age", "count", "count_low", "count_high"]
    assert [row["age"] for row in ages] == ["[0, 18)", "[18, inf)"]
    for row in ages:
        parts = [float(part["count"]) for part in visits if part["age"] == row["age"]]
        assert sum(parts) == pytest.approx(float(row["count"]), abs=1e-6)


def test_a_dry_run_needs_no_rows(optnoise):
    plan = PLAN.replace('person = "who"', "row_is_person = true")
    optnoise.write("plan.toml", plan + "weight = 3\n")
    report = optnoise.json("publish", "--plan", "plan.toml", "--dry-run")
    assert [table["name"] for table in report["tables"]] == ["visits", "by age"]
    visits, ages = (table["variance"] for table in report["tables"])
    assert report["loss"] == pytest.approx((visits + 3 * ages) / 4)
    assert report["loss_of_even_split"] == pytest.approx(7.835, abs=0.001)
    assert report["gain"] > 2


def test_check_tells_the_holder_and_spends_nothing(optnoise):
    optnoise("ledger", "init", "budget.db", "--epsilon", 1)
    optnoise.write("rows.csv", ROWS + "x,East,3,1\n")
    report = optnoise.json(*PUBLISH, "--check", "--ledger", "budget.db", "-o", "out")
    assert (report["rows"], report["rows_used"], report["people"]) == (3001, 3000, 1500)
    assert entries(optnoise) == []
    assert not (optnoise.folder / "out").exists()


def test_one_charge_and_no_folder_without_it(optnoise):
    optnoise("ledger", "init", "budget.db", "--epsilon", 1.5)
    optnoise(*PUBLISH, "-o", "out", "--ledger", "budget.db")
    optnoise.error(*PUBLISH, "-o", "again", "--ledger", "budget.db", status=3)
    assert len(entries(optnoise)) == 1
    assert not (optnoise.folder / "again").exists()


def test_shares_of_a_gaussian_ledger(optnoise):
    optnoise("ledger", "init", "budget.db", "--epsilon", 1, "--delta", 1e-6, "--releases", 50)
    for folder, status in (("a", 0), ("b", 0), ("c", 3)):
        optnoise(*PUBLISH, "-o", folder, "--ledger", "budget.db", "--share", "1/2", status=status)


@pytest.mark.parametrize(
    ("plan", "rows", "words"),
    [
        (PLAN + "cuont = true\n", ROWS, "plan.toml, line 18: unknown key 'cuont'"),
        ("x = 1\n" + PLAN, ROWS, "'bad_cells', 'totals_are_rows'"),
        (PLAN + "running = 'clinic'\n", ROWS, "is not in its group_by"),
        (PLAN + "sum = ['pay']\n", ROWS, "plan.toml, line 18: "),
        (PLAN.replace("by age", "../up"), ROWS, "plan.toml, line 15: "),
        (PLAN, ROWS + "1,North,old,1\n", "line 3002"),
    ],
    ids=["key", "known keys", "setting", "column", "path", "cell"],
)
def test_bad_input_charges_and_leaves_nothing(optnoise, plan, rows, words):
    optnoise.write("plan.toml", plan)
    optnoise.write("rows.csv", rows)
    optnoise("ledger", "init", "budget.db", "--epsilon", 1)
    before = set(optnoise.folder.iterdir())
    assert words in optnoise.error(*PUBLISH, "-o", "out", "--ledger", "budget.db")
    assert entries(optnoise) == []
    assert set(optnoise.folder.iterdir()) == before


def test_values_come_from_a_file_beside_the_plan(optnoise):
    (optnoise.folder / "plans").mkdir()
    optnoise.write("plans/clinics.csv", "clinic\nSouth\nWest\n")
    optnoise.write(
        "plans/p.toml", PLAN.replace('values = ["North", "South"]', 'file = "clinics.csv"')
    )
    optnoise("publish", "rows.csv", "--plan", "plans/p.toml", "-o", "out")
    assert [row["clinic"] for row in table(optnoise, "visits.csv")[::2]] == ["South", "West"]


class Page(html.parser.HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.names, self.text = set(), ""
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.names |= {tag, *dict(attrs)}

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize(
    ("mu_squared", "mu"),
    [("1.0009", "1.001"), ("1", "1"), ("0.01", "0.1"), ("1.00000000000000000001", "1.001")],
)
def test_the_report_rounds_its_guarantee_up(optnoise, mu_squared, mu):
    optnoise.write("plan.toml", PLAN.replace("epsilon = 1", f'mu_squared = "{mu_squared}"'))
    optnoise(*PUBLISH, "-o", "out")
    text = Page((optnoise.folder / "out/report.html").read_text()).text
    stated = re.search(r"mu (\S+) and delta 0, and so at epsilon (\S+) and delta 1e-06\.", text)
    assert stated[1] == mu

    def delta_at(epsilon):
        root = math.sqrt(float(mu_squared))
        above, below = (math.erfc((epsilon / root + s * root / 2) / 2**0.5) / 2 for s in (-1, 1))
        return above - math.exp(epsilon) * below

    assert delta_at(float(stated[2])) <= 1e-6 < delta_at(0.998 * float(stated[2]))


def test_the_report_keeps_text_as_text_and_holds_nothing_unpaid(optnoise):
    hostile = "=x' onload='1'><script>alert(1)<b>"
    quoted = json.dumps(hostile)
    optnoise.write(
        "plan.toml",
        f"""epsilon = 1
        title = {quoted}
        row_is_person = true
        columns.clinic.values = ["North", {quoted}]
        columns.{quoted}.values = {list(range(40))}
        tables = [{{name = {quoted}, group_by = ["clinic", {quoted}], count = true}}]""",
    )
    optnoise.write("rows.csv", f"clinic,{hostile}\n" + "North,1\n" * 5 + "Secret,1\n" * 7919)
    optnoise(*PUBLISH, "-o", "out")
    text = (optnoise.folder / "out/report.html").read_text()
    page = Page(text)
    assert not page.names & {"script", "onload", "src"}
    assert hostile in page.text
    assert "no attacker can detect" in page.text
    assert not any(secret in text for secret in ("Secret", "7919", "7,919", "7924", "rows.csv"))
    assert table(optnoise, hostile + ".csv")[-1]["clinic"] == "'" + hostile
