"""respond and estimate, on synthetic answers. Statistical checks fail by chance below 1e-9."""

import math

import pytest

COLOURS = ["Red", "Green", "Blue", "Grey", "Pink", "Teal"]
SURVEY = ["--column", "colour", "--categories", ",".join(COLOURS)]
PROTOCOLS = ["auto", "direct", "unary", "subset"]


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_reports_estimate_the_true_shares(optnoise, protocol):
    answers = "colour\n" + "red\n" * 30_000 + " TEAL \n" * 10_000
    options = [*SURVEY, "--epsilon", 0.8, "--protocol", protocol]
    optnoise("respond", "-", *options, "-o", "reports.csv", stdin=answers)
    result = optnoise.json("estimate", "reports.csv", *options, "--confidence", 0.999999998)
    assert result["reports"] == 40_000
    assert result["plausible"]
    assert [row["category"] for row in result["rows"]] == COLOURS
    for row, truth in zip(result["rows"], [0.75, 0, 0, 0, 0, 0.25], strict=True):
        assert abs(row["share"] - truth) < 0.6 * (row["high"] - row["low"]) < 0.12
        assert row["projected"] >= 0
    assert sum(row["projected"] for row in result["rows"]) == pytest.approx(1)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_reports_use_the_public_spelling_and_order(optnoise, protocol):
    answers = "name,id,colour\n" + "".join(f"hidden,{i}, bLUE\n" for i in range(300))
    options = [*SURVEY, "--epsilon", 0.5, "--protocol", protocol, "--keep", "id"]
    rows = optnoise.rows("respond", "-", *options, stdin=answers)
    assert list(rows[0]) == ["id", "colour"]
    assert sorted(int(row["id"]) for row in rows) == list(range(300))
    for row in rows:
        assert row["colour"] == "|".join(name for name in COLOURS if name in row["colour"])


@pytest.mark.parametrize("people", [2_000, 250_000], ids=["in memory", "on disk"])
def test_the_order_of_reports_says_nothing_of_a_sorted_file(optnoise, people):
    half = people // 2
    lines = [f"{i},{'no' if i < half else 'yes'}" for i in range(people)]
    options = ["--column", "v", "--categories", "yes,no", "--epsilon", 100, "--keep", "id"]
    done = optnoise("respond", "-", *options, stdin="\n".join(["id,v", *lines]))
    header, *reports = done.stdout.split()
    assert header == "id,v" and sorted(reports) == sorted(lines)
    early = sum(report.endswith("no") for report in reports[:half])
    assert abs(early - half / 2) < 7 * math.sqrt(people) / 4


def test_shares_follow_the_formula_over_several_files(optnoise):
    optnoise.write("a.csv", "v\n" + "yes\n" * 60)
    optnoise.write("b.csv", "V\r\n" + "NO\r\n" * 40)
    options = ["--column", "v", "--categories", "yes,no", "--epsilon", math.log(3)]
    rows = optnoise.json("estimate", "a.csv", "b.csv", *options)["rows"]
    assert [row["share"] for row in rows] == pytest.approx([0.7, 0.3])
    # The Clopper-Pearson interval for 60 of 100 is 0.4972092 to 0.6967052.
    assert (rows[0]["low"], rows[0]["high"]) == pytest.approx((0.4944183, 0.8934105), abs=1e-6)


def test_categories_that_look_like_formulas_stay_text_and_read_back(optnoise):
    options = ["--column", "v", "--categories", "=1+1,@b", "--epsilon", 100]
    reports = optnoise("respond", "-", *options, stdin="v\n=1+1\n").stdout
    assert reports == "v\n'=1+1\n"
    rows = optnoise.json("estimate", "-", *options, stdin=reports)["rows"]
    assert rows[0]["share"] == pytest.approx(1)


def test_a_bad_answer_releases_nothing_and_is_not_quoted(optnoise):
    answers = "colour\n" + "red\n" * 100_000 + "mauve\n"
    message = optnoise.error("respond", "-", *SURVEY, "--epsilon", 1, stdin=answers)
    assert "line 100002" in message
    assert "not one of the categories" in message
    assert "mauve" not in message


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--categories", "red, RED", "--epsilon", 1], "duplicate"),
        (["--categories", "red", "--epsilon", 1], "from 2"),
        (["--categories", "red,a|b", "--epsilon", 1], "separates"),
        (["--categories", "red,blue", "--epsilon", 0], "epsilon"),
        (["--categories", "red,blue"], "--epsilon"),
        (["--epsilon", 1], "--categories"),
        (["--categories", "red,blue", "--epsilon", 1, "--protocol", "best"], "protocol"),
        (["--categories", "red,blue", "--epsilon", 1, "--keep", "COLOUR"], "true answers"),
    ],
)
def test_bad_options_are_named(optnoise, options, cause):
    message = optnoise.error("respond", "-", "--column", "colour", *options, stdin="colour\nred\n")
    assert cause in message


@pytest.mark.parametrize(
    ("protocol", "reports", "cause"),
    [
        ("direct", "Red|Blue", "holds 1"),
        ("direct", '""', "holds 1"),
        ("subset", "Red", "holds 2"),
        ("unary", "Red|red", "twice"),
        ("unary", "Red|Mauve", "not one of the categories"),
        ("unary", "Red\n\nBlue", "blank lines"),
        ("direct", "", "no reports"),
    ],
)
def test_impossible_reports_are_refused(optnoise, protocol, reports, cause):
    options = [*SURVEY, "--epsilon", 0.8, "--protocol", protocol]
    assert cause in optnoise.error("estimate", "-", *options, stdin=f"colour\n{reports}\n")


def test_raw_answers_draw_a_warning(optnoise):
    options = [*SURVEY, "--epsilon", 1, "--protocol", "direct"]
    assert "Warning" in optnoise("estimate", "-", *options, stdin="colour\n" + "red\n" * 500).stderr


def test_plans_a_survey_without_a_file(optnoise):
    options = ["--categories", "yes,no", "--epsilon", math.log(3), "--margin", 0.02]
    people = optnoise.json("estimate", *options)["respondents_needed"]
    assert people == pytest.approx((1.96 / 0.02) ** 2, rel=0.025)


def test_an_accent_matches_in_either_encoding(optnoise):
    options = ["--column", "v", "--categories", "Jos\u00e9,Ann", "--epsilon", 100]
    assert optnoise("respond", "-", *options, stdin="v\nJOSE\u0301\n").stdout == "v\nJos\u00e9\n"


@pytest.mark.parametrize("header", ["v,note", "note,v"])
def test_an_empty_report_beside_an_empty_cell_is_counted(optnoise, header):
    options = ["--column", "v", "--categories", "a,b", "--epsilon", 1, "--protocol", "unary"]
    answers = header + "\n" + (header.replace("note", "").replace("v", "a") + "\n") * 500
    reports = optnoise("respond", "-", *options, "--keep", "note", stdin=answers).stdout
    assert '""' in reports
    for text in (reports, reports.replace("\n", "\n\n")):
        assert optnoise.json("estimate", "-", *options, stdin=text)["reports"] == 500
    for resaved in (reports.replace('""', ""), "v,note\n,x\na,y\n,\n"):
        assert "empty rows" in optnoise.error("estimate", "-", *options, stdin=resaved)


def test_quoted_empty_rows_are_not_answers(optnoise):
    options = ["--column", "v", "--categories", "a,b", "--epsilon", 100]
    table = '"v","id"\n"a","1"\n"",""\n"b","2"\n'
    assert optnoise("respond", "-", *options, stdin=table).stdout in ("v\na\nb\n", "v\nb\na\n")
    assert optnoise.json("estimate", "-", *options, stdin=table)["reports"] == 2


def test_blank_lines_between_answers_are_mentioned(optnoise):
    command = ["respond", "-", *SURVEY, "--epsilon", 1]
    assert "skipped (2)" in optnoise(*command, stdin="colour\nred\n\n\nred\n\n").stderr
    assert "skipped" not in optnoise(*command, stdin="colour\nred\nred\n\n").stderr
