"""Each option of release reaches the query. At epsilon 500 the noise is below what is compared."""

import random
import statistics

import pytest

PEOPLE = 600
ROWS = [
    (f"p{i}", ("North", "South")[i % 2], 10 + i % 60, i % 101)
    for i in range(PEOPLE)
    for _ in range(1 + i % 2)
]
RUN = ("release", "rows.csv", "--person", "id", "--epsilon", 500)
EXACT = (*RUN, "--groups-per-person", 1, "--rows-per-group", 2)


@pytest.fixture(autouse=True)
def files(optnoise):
    lines = [",".join(map(str, row)) for row in ROWS]
    optnoise.write("rows.csv", "\n".join(["id,site,age,pay", *lines]))


def counts(rows, *columns):
    return [(*(row[column] for column in columns), round(float(row["count"]))) for row in rows]


def test_values_and_bins_give_every_combination_in_order(optnoise):
    groups = ("--values", "site=South,East", "--bins", "age=20,40,inf")
    expected = [
        (site, name, sum(row[1] == site and low <= row[2] < high for row in ROWS))
        for site in ("South", "East")
        for name, low, high in (("[20, 40)", 20, 40), ("[40, inf)", 40, 99))
    ]
    optnoise.write("sites.csv", "site\nSouth\nEast\n")
    for options in (
        ("--group-by", "site,age", *groups),
        groups,
        ("--group-by", "site,age", "--groups", "sites.csv", *groups[2:]),
    ):
        assert counts(optnoise.rows(*EXACT, "--count", *options), "site", "age") == expected


def test_a_file_lists_combinations(optnoise):
    optnoise.write("pairs.csv", "age;site\n11;South\n11;North\n10;North\n")
    rows = optnoise.rows(*EXACT, "--count", "--group-by", "site,age", "--groups", "pairs.csv")
    expected = [("South", "11", 20), ("North", "11", 0), ("North", "10", 10)]
    assert counts(rows, "site", "age") == expected


def test_filters_all_apply_and_people_count_once(optnoise):
    kept = [row for row in ROWS if row[1] != "North" and row[3] >= 50]
    filters = ("--where", "site!=North", "--where", "pay >= 50")
    [row] = optnoise.rows(*EXACT, "--count", "--people", *filters, "--intervals", "off")
    assert {name: round(float(value)) for name, value in row.items()} == {
        "people": len({row[0] for row in kept}),
        "count": len(kept),
    }


@pytest.mark.parametrize("bounds", ["", "=0:100"])
def test_every_statistic_is_near_the_truth_with_or_without_bounds(optnoise, bounds):
    pay = [row[3] for row in ROWS]
    truths = {
        ("--sum", "", "sum_pay"): sum(pay),
        ("--mean", "", "mean_pay"): statistics.fmean(pay),
        ("--median", "", "median_pay"): statistics.median(pay),
        ("--quantile", "0.9:", "p90_pay"): statistics.quantiles(pay, n=10)[-1],
        ("--variance", "", "variance_pay"): statistics.pvariance(pay),
        ("--stddev", "", "stddev_pay"): statistics.pstdev(pay),
    }
    for (option, rank, name), truth in truths.items():
        [row] = optnoise.rows(*RUN, option, f"{rank}pay{bounds}")
        assert list(row) == [name, name + "_low", name + "_high"]
        assert float(row[name]) == pytest.approx(truth, rel=0.25)


def test_given_limits_scale_people_down(optnoise):
    [row] = optnoise.rows(*RUN, "--count", "--rows-per-person", 1)
    assert float(row["count"]) == pytest.approx(PEOPLE, abs=2)
    [row] = optnoise.rows(*RUN, "--sum", "age", "--total-per-person", "age=5")
    assert float(row["sum_age"]) == pytest.approx(5 * PEOPLE, abs=5)


def test_a_dry_run_needs_no_rows_and_charges_nothing(optnoise):
    optnoise("ledger", "init", "budget.db", "--epsilon", 4)
    query = ("--row-is-person", "--count", "--ledger", "budget.db", "--share", "1/4", "--dry-run")
    report = optnoise.json("release", *query)
    [count] = report["figures"]
    assert (report["epsilon"], count["figure"]) == (1, "count")
    assert count["standard_deviation"] == pytest.approx(1.357, abs=0.001)  # Geometric noise.
    assert "count" in optnoise("release", "absent.csv", *query, "-o", "out.csv").stdout
    assert optnoise.json("ledger", "show", "budget.db")["entries"] == []
    assert not (optnoise.folder / "out.csv").exists()


def test_check_tells_the_holder_and_releases_nothing(optnoise):
    optnoise("ledger", "init", "budget.db", "--epsilon", 500)
    text = "id,site,pay\na,North,1\na,North,2\nb,Nord,1\n,North,1\nc,North,?\nd,North,-1\n"
    query = (
        *("release", "-", "--person", "id", "--sum", "pay", "--values", "site=North"),
        *("--where", "pay>0", "--bad-cells", "skip", "--epsilon", 1, "--ledger", "budget.db"),
    )
    report = optnoise.json(*query, "--check", "-o", "out.csv", stdin=text)
    assert (report["private"], report["rows"], report["people"]) == (False, 6, 1)
    kinds = ("used", "unmatched", "filtered", "without_person", "skipped")
    assert [report["rows_" + kind] for kind in kinds] == [2, 1, 1, 1, 1]
    assert optnoise.json("ledger", "show", "budget.db")["entries"] == []
    assert not (optnoise.folder / "out.csv").exists()
    released = optnoise(*query, stdin=text).stderr
    assert report["notices"] and all(notice in released for notice in report["notices"])


def test_the_status_is_the_same_for_every_list_and_filter(optnoise):
    generator = random.Random(5)
    odd = [b"ANN", b"", b"Jos\xe9", b"5 kg", b'"x', b'y"', b"a,b", b"a\rb", b"Total", b"1,234"]
    picks = [("--values", "g=a"), ("--values", "g=b,c"), ("--values", "g=z", "--where", "x>9")]
    query = ("release", "-", "--person", "id", "--sum", "x=0:9", "--rows-per-person", 1)
    seen = set()
    for cell in odd:
        for column in range(3):
            rows = [[b"ann", b"a", b"1"], [b"bob", b"b", b"2"], [b"cy", b"c", b"3"]]
            added = [b"dee", b"a", b"4"]
            added[column] = cell
            rows.insert(generator.randrange(4), added)
            text = b"id,g,x\n" + b"\n".join(map(b",".join, rows))
            statuses = {
                optnoise(*query, "--epsilon", 1, *pick, stdin=text, status=None).returncode
                for pick in picks
            }
            assert len(statuses) == 1, text
            seen |= statuses
            optnoise(*query, "--epsilon", 1, *picks[0], "--bad-cells", "skip", stdin=text)
    assert seen == {0, 2}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--group-by site --values age=1,2", "not in --group-by"),
        ("--values age=1 --bins age=1,2", "more than one"),
        ("--group-by site,age --values site=North", "--delta"),
        ("--values site", "COLUMN=A,B,C"),
        ("--bins age=5,x", "--bins"),
        ("--quantile pay=0:9", "RANK:COLUMN"),
        ("--sum pay=5", "COLUMN=LOW:HIGH"),
        ("--sum pay=0:0", "bound"),
        ("--total-per-person pay", "COLUMN=LIMIT"),
        ("--where pay", "--where"),
        ("--bad-cells ignore", "stop, skip"),
        ("--check --dry-run", "not both"),
        ("--json", "CSV"),
    ],
)
def test_bad_options_are_named(optnoise, options, words):
    assert words in optnoise.error(*RUN, "--count", *options.split())
