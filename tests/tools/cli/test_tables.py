"""Tables as people save them, read through `add` with noise too small to matter."""

import pytest

TINY_NOISE = ["--epsilon", 1, "--sensitivity", "1e-9", "--values-per-person", 1]
CLEAN = [("North", 1234.5), ("South", -0.25), ("West", 100000.0)]


def command(optnoise, content, *options):
    path = optnoise.write("in.csv", content)
    return ["add", path, "--column", "net pay", "--keep", "region", *TINY_NOISE, *options]


def read(optnoise, content, *options):
    rows = optnoise.rows(*command(optnoise, content, *options))
    return [(row["region"], round(float(row["net pay"]), 6)) for row in rows]


def refusal(optnoise, content, *options):
    return optnoise.error(*command(optnoise, content, *options))


BODY = "North,1234.5\nSouth,-0.25\nWest,100000\n"
SAVED_AS = {
    "clean": "region,net pay\n" + BODY,
    "semicolons": "region;net pay\nNorth;1234,5\nSouth;-0,25\nWest;100000\n",
    "tabs": "region\tnet pay\nNorth\t1234.5\nSouth\t-0.25\nWest\t1e+05\n",
    "pipes": "region|net pay\n" + BODY.replace(",", "|"),
    "bom and crlf": "\ufeff" + ("region,net pay\n" + BODY).replace("\n", "\r\n"),
    "returns": ("region,net pay\n" + BODY).replace("\n", "\r"),
    "no last line end": "region,net pay\n" + BODY[:-1],
    "quotes": '"region","net pay"\n"North","1234,5"\n"South" , "-0.25"\n"West","1E5"\n',
    "empty rows": "\n,\nregion,net pay\n\n" + BODY.replace("\n", "\n,\n \n"),
    "title": 'Pay; by region\n"Draft" only\n\nregion,net pay\n' + BODY,
    "separator line": "sep=;\nregion;net pay\n" + BODY.replace(",", ";"),
    "case and spaces": " REGION , Net_Pay \n" + BODY.replace(",", " , "),
    "trailing separators": ("region,net pay\n" + BODY).replace("\n", ",,\n"),
    "grouping": "region;net pay\nNorth;1.234,5\nSouth;\u22120,25\nWest;100\u00a0000\n",
    "line break": 'region,net pay,x\nNorth,1234.5,"a\n""b"",1"\nSouth,-.25,5"\nWest,+100000.,\n',
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_gives_the_clean_result(optnoise, form):
    assert read(optnoise, SAVED_AS[form]) == CLEAN


@pytest.mark.parametrize("separator", ";\t")
@pytest.mark.parametrize(
    ("cell", "point", "comma"), [("1.234", 1.234, 1234), ("1,234", 1234, 1.234)]
)
def test_another_row_never_settles_an_ambiguous_number(optnoise, separator, cell, point, comma):
    header = f"region{separator}net pay\n"
    for other in ["0,5", "0.5"]:
        message = refusal(optnoise, f"{header}a{separator}{other}\nb{separator}{cell}\n")
        assert "line 3, column 'net pay'" in message and "--decimal" in message
    table = f"{header}b{separator}{cell}\n"
    assert read(optnoise, table, "--decimal", "point") == [("b", point)]
    assert read(optnoise, table, "--decimal", "comma") == [("b", comma)]


def test_one_column_takes_decimal_commas_only_when_told(optnoise):
    arguments = ["add", "-", "--column", "x", *TINY_NOISE]
    assert "--decimal comma" in optnoise.error(*arguments, stdin="x\n1,5\n")
    [row] = optnoise.rows(*arguments, "--decimal", "comma", stdin="x\n1,5\n")
    assert float(row["x"]) == pytest.approx(1.5)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("b,7771 EUR", "not a number"),
        ("b,0x7771", "not a number"),
        ("b,7771/2", "not a number"),
        ("b,", "empty"),
        ("b,NaN", "missing"),
        ("b,-inf", "infinite"),
        ("b,7771e999", "too large"),
        ("b,7771e2001", "exponent"),
        ("b," + "7771" * 301, "1200 characters"),
        ('b,"7.771,5"', "--decimal comma"),
        ("b,7771,5", "3 cells"),
        ("b,7771,", "3 cells"),
        ("7771", "1 cell"),
        ('"b,7771', "never closed"),
        ('"b"x,7771', "closing quote"),
    ],
)
def test_bad_rows_are_located_and_not_quoted(optnoise, row, cause):
    message = refusal(optnoise, f'region,net pay\r\n"two\r\nlines",1\r\n\r\n{row}\r\n')
    assert cause in message and "line 5, column" in message
    assert "771" not in message.split("in.csv")[1]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("Secret,7771\n", "no column named 'net pay'"),
        ("region,net pay,NET PAY,net pay\n", "more than one column"),
        ("region,net pay\n".encode("utf-16"), "UTF-16"),
        (b"PK\x03\x04\x14\x00", "not UTF-8 text"),
        ("a,b,c\nregion,net pay,7771\nx,1,2\n", "--header-line"),
        ("Pay, 2024\nregion,net pay\n", "--header-line"),
        ("Title\n" * 101 + "region,net pay\n", "limit of 100 title rows"),
        (b"PAR1\x15\x04", "Parquet"),
        (b"region,net pay\nZ\xfcrich,1\n", "line 2, column 'region': the text is not UTF-8"),
        ('net pay,region\n1,"Secret\n2,b\n3,c"\n', "--multiline yes"),
        ("region,net pay\n" + "x" * (2**20 + 1) + ",1\n", "limit"),
        ("region,net pay\n" + "," * 100_000 + "\n", "limit"),
        ("region,net pay\n" + ("x" * 10**6 + ",") * 9, "limit"),
    ],
    ids=range(14),
)
def test_bad_files_name_the_cause(optnoise, content, cause):
    message = refusal(optnoise, content)
    assert cause in message and "Secret" not in message


def test_lines_that_could_be_rows_are_one_cell_only_when_told(optnoise):
    table = 'net pay,region\n1,"a\n2,b"\n'
    assert read(optnoise, table, "--multiline", "yes") == [("a\n2,b", 1)]
    assert "not closed on its line" in refusal(optnoise, table, "--multiline", "no")


READERS = {
    "add": "add - --column w --keep k --epsilon 1 --l1 1",
    "respond": "respond - --column w --keep k --categories 1,2 --epsilon 1",
    "leakage": "leakage - --secret k --observed w",
    "funnel": "funnel - --secret k --data k --useful w --keep-bits 0",
    "release": "release - --person k --count --epsilon 1",
}


@pytest.mark.parametrize("name", READERS)
def test_every_command_has_the_same_rules(optnoise, name):
    arguments = READERS[name].split()
    for rows in ("Gesamt,2\na,1\nb,1\n", "a,1\nb,1\n\u5408\u8a08,2\n\n"):
        assert "--totals-are-rows" in optnoise.error(*arguments, stdin="k,w\n" + rows)
        optnoise(*arguments, "--totals-are-rows", stdin="k,w\n" + rows)
    assert "UTF-8" in optnoise.error(*arguments, stdin=b"k,w\nZ\xfcrich,1\n")
    assert "stray quote" in optnoise.error(*arguments, stdin='w,k\n1,"a\n1,b\n2,c"\n')


def test_header_line_picks_the_header(optnoise):
    assert read(optnoise, "region,net pay\nregion,net pay\n" + BODY, "--header-line", 2) == CLEAN


def test_rows_survive_every_place_in_the_read_buffer(optnoise):
    # Rows have 13 bytes, so these titles end the first block at each place in a row.
    body = '"a""\r\nb",12\r\n' * 21_000
    for shift in range(13):
        table = "t" * (1 + shift) + "\nregion,net pay\r\n" + body
        assert read(optnoise, table) == [('a"\r\nb', 12)] * 21_000
        assert "line 42003," in refusal(optnoise, table + "x,y")


def test_large_cells_are_kept_whole(optnoise):
    names = ["x" * size for size in (127, 128, 16384, 100_000)] * 4
    table = "region,net pay\n" + "".join(f"{name},1\n" for name in names)
    assert [name for name, _ in read(optnoise, table)] == names


def test_formulas_stay_text_and_numbers_stay_numbers(optnoise):
    formulas = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1"]
    harmless = ["-5", "+1.5e3", "-", "a;=1"]
    table = "region,net pay\n" + "".join(f'"{text}",1\n' for text in formulas + harmless)
    assert [name for name, _ in read(optnoise, table)] == ["'" + f for f in formulas] + harmless
    assert '"a;=1"' in optnoise(*command(optnoise, table)).stdout
