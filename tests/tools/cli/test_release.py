"""optnoise release on synthetic rows. At epsilon 500 the noise is below the digits compared."""

import pytest

VISITS = (
    "patient,clinic,minutes\n"
    "ann,North,10\nann,North,20\nbob,North,500\ncy,South,7.5\ndee,South,\neve,West,30\n"
)
LISTED = ("--group-by", "clinic", "--groups", "clinics.csv")
FIGURES = ("--count", "--sum", "minutes=0:60", "--mean", "minutes=0:60")
LIMITS = ("--groups-per-person", 1, "--rows-per-group", 2)
QUERY = ("--person", "patient", *LISTED, *FIGURES, *LIMITS, "--epsilon", 500)
COUNT = ("--count", "--rows-per-group", 1, "--epsilon", 500)
EXPECTED = [("South", 2, 7.5, 7.5), ("East", 0, 0, ""), ("North", 3, 90, 30)]


@pytest.fixture(autouse=True)
def files(optnoise):
    optnoise.write("visits.csv", VISITS)
    optnoise.write("clinics.csv", "clinic\nSouth\nEast\nNorth\n")


def figures(rows):
    names = ("count", "sum_minutes", "mean_minutes")
    return [
        (row["clinic"], *(row[name] and round(float(row[name]), 6) for name in names))
        for row in rows
    ]


def test_writes_the_listed_groups_with_intervals(optnoise):
    rows = optnoise.rows("release", "visits.csv", *QUERY)
    names = ("count", "sum_minutes", "mean_minutes")
    assert list(rows[0]) == ["clinic", *(n + end for n in names for end in ("", "_low", "_high"))]
    assert figures(rows) == EXPECTED
    for row in rows:
        for name in filter(row.get, names):
            assert float(row[name + "_low"]) <= float(row[name]) <= float(row[name + "_high"])


@pytest.mark.parametrize(
    "text",
    [
        "Visits in May\n\n" + VISITS.replace(",", ";").replace("7.5", "7,5"),
        "\ufeff" + VISITS.upper().replace("\n", "\r\n\r\n"),
        VISITS.replace("500", "inf").replace("dee,South,", "dee,South,NaN"),
        VISITS.replace("500", "1e999").replace("ann,North,20", " ann ,north ,2e+01"),
    ],
)
def test_other_spellings_give_the_clean_result(optnoise, text):
    assert figures(optnoise.rows("release", "-", *QUERY, stdin=text)) == EXPECTED


def test_a_table_without_rows_has_the_same_shape(optnoise):
    rows = optnoise.rows("release", "-", *QUERY, stdin="patient,clinic,minutes\n")
    assert figures(rows) == [(name, 0, 0, "") for name in ("South", "East", "North")]


def test_spellings_of_a_person_count_as_asked(optnoise):
    def count(*options):
        text = "id\n7\n007\n7.0\nAb\naB\n"
        return optnoise.rows("release", "-", *COUNT, *options, stdin=text)

    assert count("--person", "id", "--person-keys", "merged") == [
        {"count": "2", "count_low": "2", "count_high": "2"}
    ]
    assert count("--person", "id", "--person-keys", "exact")[0]["count"] == "5"
    assert count("--row-is-person")[0]["count"] == "5"


@pytest.mark.parametrize(
    ("person", "cause"),
    [(b"Jos\xe9", "UTF-8"), (("\ud55c" * 200).encode(), "512 bytes")],
    ids=["latin", "long"],
)
def test_a_person_whose_spellings_cannot_be_compared_is_refused(optnoise, person, cause):
    arguments = ["release", "-", *COUNT, "--person", "id"]
    text = b"id\nann\n" + person + b"\n"
    message = optnoise.error(*arguments, stdin=text)
    assert "line 3" in message and cause in message
    assert optnoise.rows(*arguments, "--person-keys", "exact", stdin=text)[0]["count"] == "2"


def test_selection_hides_a_lone_person_and_the_order(optnoise):
    lines = [f"{group}{i},{group}" for group in ("z", "=1+1", "B") for i in range(40)]
    text = "\n".join(["id,group", *["loner,secret"] * 500, *lines])
    options = ("--person", "id", "--group-by", "group", "--rows-per-group", 500)
    done = optnoise("release", "-", *options, "--epsilon", 5, "--delta", 1e-10, stdin=text)
    assert done.stdout.split() == ["group", "'=1+1", "B", "z"]
    assert "secret" not in done.stderr


def test_only_marked_notices_depend_on_the_rows(optnoise):
    empty = optnoise("release", "-", *QUERY, stdin="patient,clinic,minutes\n")
    full = optnoise("release", "-", *QUERY, stdin=VISITS + ",North,1\nNULL,North,1\n")
    public = [done.stderr.split("Not for publication: ")[0] for done in (empty, full)]
    assert public[0] == public[1]
    assert "2 of 8 rows were left out: the person is missing" in full.stderr


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("zed,North,secret", "line 8, column 'minutes'"),
        ("zed,secret", "line 8"),
        pytest.param(
            "ANN,North,4242" + "\nzed,North,1" * 99, "line 8, column 'patient'", id="early"
        ),
        ("ANN,North,4242", "line 8, column 'patient': the person differs"),
        ("ANN,North,4242", "--person-keys exact if they are two people, or --person-keys merged"),
    ],
)
def test_a_bad_row_stops_the_run_before_any_charge(optnoise, row, words):
    optnoise("ledger", "init", "budget.db", "--epsilon", 500)
    options = (*QUERY, "--ledger", "budget.db", "-o", "out.csv")
    message = optnoise.error("release", "-", *options, stdin=VISITS + row + "\n")
    assert words in message
    assert not any(cell in message for cell in ("secret", "4242", "zed", "ANN", "ann"))
    assert not (optnoise.folder / "out.csv").exists()
    assert optnoise.json("ledger", "show", "budget.db")["entries"] == []


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--count", "--person COLUMN or --row-is-person"),
        ("--count --person patient --row-is-person", "either"),
        ("--person patient", "count, sum, mean"),
        ("--person nobody --count", "nobody"),
        ("--person patient --count --group-by clinic", "--groups, or --delta"),
        ("--person patient --count --group-by clinic --delta 0", "delta above 0"),
        ("--person patient --count --groups clinics.csv", "needs --group-by"),
        ("--person patient --count --person-keys loose", "checked, exact or merged"),
        ("--row-is-person --count --rows-per-group 2", "must be 1"),
        ("--row-is-person --count --groups-per-person 2", "must be 1"),
        ("--person patient --sum minutes=60", "COLUMN=LOW:HIGH"),
        ("--person patient --sum minutes=0:inf", "--sum"),
        ("--person patient --mean minutes=9:1", "lower bound"),
        ("--person patient --count --rows-per-group 0", "--rows-per-group"),
        ("--person patient --count --label x", "needs --ledger"),
        ("--person patient --count -o visits.csv", "overwrite"),
    ],
)
def test_bad_arguments_are_named(optnoise, options, words):
    assert words in optnoise.error("release", "visits.csv", "--epsilon", 1, *options.split())


def test_a_list_starts_with_its_column(optnoise):
    optnoise.write("clinics.csv", "South\nEast\nNorth\n")
    assert "the header 'clinic'" in optnoise.error("release", "visits.csv", *QUERY)
    optnoise.write("clinics.csv", "Our clinics\r\nClinic\r\nSouth\r\n\r\nEast\r\nNorth\r\n")
    assert figures(optnoise.rows("release", "visits.csv", *QUERY)) == EXPECTED


@pytest.mark.parametrize("text", [VISITS, VISITS.replace(",", ";"), "clinic,b\nNorth,South\n"])
def test_a_list_has_one_column(optnoise, text):
    optnoise.write("clinics.csv", text)
    assert "one column" in optnoise.error("release", "visits.csv", *QUERY)


def test_the_table_is_never_its_own_list(optnoise):
    table = optnoise.write("rows.csv", "clinic\nNorth\n")
    (optnoise.folder / "soft.csv").symlink_to(table)
    (optnoise.folder / "hard.csv").hardlink_to(table)
    options = ("--row-is-person", "--count", "--epsilon", 1, "--group-by", "clinic", "--groups")
    for name in ("rows.csv", "./rows.csv", "soft.csv", "hard.csv"):
        assert "private table itself" in optnoise.error("release", "rows.csv", *options, name)
    for name in ("-", "/dev/stdin"):
        message = optnoise.error("release", "-", *options, name, stdin="clinic\nNorth\n")
        assert "private table itself" in message or "only one file" in message
