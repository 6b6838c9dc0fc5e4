"""optnoise ledger, and the commands that it pays for: under races, kills and full disks."""

import random
import resource
import signal
import subprocess
import time
from statistics import NormalDist, pstdev

import pytest

RELEASE = ("release", "rows.csv", "--row-is-person", "--count")
ADD = ("add", "rows.csv", "--column", "x", "--sensitivity", 1, "--values-per-person", 1)
LEDGER = ("--ledger", "budget.db")
both_commands = pytest.mark.parametrize("command", [RELEASE, ADD], ids=["release", "add"])
each_rule = pytest.mark.parametrize("releases", [1, 50], ids=["epsilon", "gaussian"])


@pytest.fixture(autouse=True)
def files(optnoise):
    optnoise.write("rows.csv", "x\n1\n2\n3\n")
    optnoise("ledger", "init", "budget.db", "--epsilon", 1, "--delta", "1e-5")


def remake(optnoise, releases):
    (optnoise.folder / "budget.db").unlink()
    optnoise(
        "ledger", "init", "budget.db", "--epsilon", 1, "--delta", "1e-6", "--releases", releases
    )
    assert show(optnoise)["rule"] == ("gaussian" if releases >= 10 else "epsilon")


def show(optnoise):
    return optnoise.json("ledger", "show", "budget.db")


def start(optnoise, number, share):
    """Runs take turns at the two commands, and at writing to -o and to standard output."""
    name = f"out-{number}"
    command = (*(RELEASE, ADD)[number % 2], *LEDGER, "--share", share, "--label", name)
    with (optnoise.folder / f"{name}.stdout").open("wb") as stdout:
        return subprocess.Popen(
            [optnoise.binary, *map(str, command), *(["-o", name] if number % 4 < 2 else [])],
            cwd=optnoise.folder,
            stdout=stdout,
            stderr=subprocess.DEVNULL,
        )


def written(optnoise):
    return {path.stem for path in optnoise.folder.glob("out-*") if path.stat().st_size > 0}


def charged(optnoise):
    return {entry["label"] for entry in show(optnoise)["entries"]}


@both_commands
@pytest.mark.parametrize("amounts", [["0.1", "0.9"], ["1/11"] * 11])
def test_amounts_add_up_exactly(optnoise, command, amounts):
    for amount in amounts:
        assert optnoise(*command, *LEDGER, "--epsilon", amount).stdout
    assert "budget" in optnoise.error(*command, *LEDGER, "--epsilon", "1e-6", status=3)
    statement = show(optnoise)
    assert (statement["epsilon_spent"], statement["epsilon_left"]) == (1, 0)
    assert [entry["epsilon_exact"] for entry in statement["entries"]] == amounts


def test_a_delta_is_charged_only_if_the_noise_uses_it(optnoise):
    options = ("--epsilon", 0.5, "--delta", "4e-6", "--mechanism")
    optnoise(*ADD, *LEDGER, *options, "laplace")
    optnoise(*ADD, *LEDGER, *options, "gaussian")
    statement = show(optnoise)
    assert (statement["epsilon_left"], statement["delta_left"]) == (0, 6e-6)
    first = statement["entries"][0]
    assert (first["label"], first["mechanism"], first["delta"]) == ("add rows.csv", "laplace", 0)
    assert optnoise.json("account", first["guarantee"], "--delta", 0)["epsilon"] == pytest.approx(
        0.5
    )
    assert "add rows.csv" in optnoise("ledger", "show", "budget.db").stdout


def test_one_run_is_not_charged_for_ten(optnoise):
    assert "--share 1/10" in optnoise.error(*ADD, *LEDGER, "--epsilon", 1, "--releases", 10)
    assert show(optnoise)["charges"] == 0


@both_commands
@pytest.mark.parametrize(
    "options",
    [
        ("--share", 0.5),
        (*LEDGER,),
        (*LEDGER, "--share", 0),
        (*LEDGER, "--share", 2),
        (*LEDGER, "--share", 0.5, "--epsilon", 1),
        (*LEDGER, "--share", 0.5, "--delta", 0),
    ],
)
def test_a_bad_share_is_refused(optnoise, command, options):
    assert "share" in optnoise.error(*command, *options)


@pytest.mark.parametrize(("releases", "most_deviation"), [(3, 4.25), (50, 30.5)])
def test_equal_shares_get_the_least_noise_and_one_more_is_refused(
    optnoise, releases, most_deviation
):
    remake(optnoise, releases)
    optnoise.write("groups.csv", "x\n" + "".join(f"{group}\n" for group in range(10, 1010)))
    command = (
        *RELEASE,
        "--group-by",
        "x",
        "--groups",
        "groups.csv",
        *LEDGER,
        "--share",
        f"1/{releases}",
    )
    errors = [float(row["count"]) for _ in range(releases) for row in optnoise.rows(*command)]
    assert "budget" in optnoise.error(*command, status=3)
    assert pstdev(errors, 0) < most_deviation * (1 + 8 / len(errors) ** 0.5)


def test_show_says_what_is_left_and_what_an_attacker_can_do(optnoise):
    remake(optnoise, 50)
    assert show(optnoise)["attacker_power"] == pytest.approx(0.05)
    assert "gaussian" in optnoise(*ADD, *LEDGER, "--share", "1/4").stderr
    statement = optnoise.json("ledger", "show", "budget.db", "--balance")
    assert statement == {key: value for key, value in show(optnoise).items() if key != "entries"}
    assert (statement["rule"], statement["share_left_exact"]) == ("gaussian", "0.75")
    normal, mu = NormalDist(), statement["mu_squared_total"] ** 0.5
    for key, reached in [("attacker_power", mu / 2), ("attacker_power_at_total", mu)]:
        assert statement[key] == pytest.approx(normal.cdf(normal.inv_cdf(0.05) + reached), rel=1e-3)
    assert statement["risk"] in " ".join(optnoise("ledger", "show", "budget.db").stdout.split())


@both_commands
def test_a_missing_or_damaged_ledger_is_refused(optnoise, command):
    assert "gone.db" in optnoise.error(*command, "--epsilon", 1, "--ledger", "gone.db")
    assert not (optnoise.folder / "gone.db").exists()
    ledger = optnoise.write("budget.db", "")
    assert "damaged" in optnoise.error(*command, "--epsilon", 1, *LEDGER)
    assert "already exists" in optnoise.error("ledger", "init", "budget.db", "--epsilon", 1)
    assert ledger.read_bytes() == b""


@both_commands
@pytest.mark.parametrize("output", ["budget.db", "no/such/folder.csv"])
def test_a_bad_output_costs_nothing(optnoise, command, output):
    optnoise.error(*command, *LEDGER, "--epsilon", 1, "-o", output)
    assert show(optnoise)["epsilon_spent"] == 0


def test_a_bad_last_row_of_a_long_table_costs_nothing(optnoise):
    optnoise.write("rows.csv", "x\n" + "1\n" * 200_000 + "text\n")
    assert "line 200002" in optnoise.error(*ADD, *LEDGER, "--epsilon", 1)
    assert show(optnoise)["epsilon_spent"] == 0


@each_rule
def test_racing_processes_never_overspend(optnoise, releases):
    remake(optnoise, releases)
    runs = [start(optnoise, number, "1/7") for number in range(20)]
    assert sorted(run.wait(timeout=120) for run in runs) == [0] * 7 + [3] * 13
    assert written(optnoise) == charged(optnoise)
    assert show(optnoise)["share_left"] == pytest.approx(0)


@each_rule
def test_no_output_outlives_a_kill_without_its_charge(optnoise, releases):
    remake(optnoise, releases)
    # The delay wanders around the time that a run takes, so kills land on both sides of the charge.
    moments = random.Random(6)
    delay = 0.01
    killed = 0
    for number in range(2000):
        run = start(optnoise, number, "1/2000")
        time.sleep(delay * moments.uniform(0.5, 1.1))
        run.kill()
        status = run.wait()
        assert status in (0, -signal.SIGKILL)
        delay *= 0.8 if status == 0 else 1.05
        killed += status != 0
        assert written(optnoise) <= charged(optnoise)
        if killed >= 200 and charged(optnoise):
            return
    pytest.fail("too few runs were killed, or none was charged")


@both_commands
@pytest.mark.parametrize("room", [0, 600, 5000, 9000])
def test_a_full_disk_releases_nothing(optnoise, command, room):
    def fill_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    for output in ((), ("-o", "out-0")):
        optnoise.error(*command, *LEDGER, "--epsilon", 1, *output, status=1, preexec_fn=fill_disk)
    assert written(optnoise) == set()
    assert show(optnoise)["epsilon_spent"] == 0
