"""A run that is charged delivers its output, and one that cannot deliver is not charged."""

import os
import resource
import shlex
import subprocess

import pytest

RELEASE = "release rows.csv --row-is-person --count"
ADD = "add rows.csv --column x --sensitivity 1 --values-per-person 1"
PAID = "--epsilon 1 --ledger budget.db"
OLD = "old\n" * 100
OTHER_USER = 12345
# Root, less the rights that let it ignore owners and permissions.
UNPRIVILEGED = "setpriv --bounding-set=-all --inh-caps=-all" if os.geteuid() == 0 else ""
both_commands = pytest.mark.parametrize("command", [RELEASE, ADD], ids=["release", "add"])


def needs(probe, reason):
    works = subprocess.run(probe, shell=True, capture_output=True, check=False).returncode == 0
    return pytest.mark.skipif(not works, reason=f"needs {reason}")


needs_mounts = needs("unshare -rm mount --bind . .", "a mount namespace")
needs_no_rights = needs(f"{UNPRIVILEGED} true", "to drop root's rights")
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs to give files away")


@pytest.fixture(autouse=True)
def files(optnoise):
    optnoise.write("rows.csv", "x\n1\n2\n3\n")
    optnoise("ledger", "init", "budget.db", "--epsilon", 1)


def shell(optnoise, line, prefix="", **options):
    """Runs a line in which $0 is the command."""
    words = [*shlex.split(prefix), "sh", "-c", line, optnoise.binary]
    return subprocess.run(
        words, cwd=optnoise.folder, stderr=subprocess.PIPE, text=True, timeout=50, **options
    )


def charges(optnoise):
    return optnoise.json("ledger", "show", "budget.db")["charges"]


def is_result(path):
    return path.read_text().startswith(("x\n", "count,")) and "old" not in path.read_text()


@both_commands
@pytest.mark.parametrize("redirection", [">&-", "1</dev/null", ">/dev/full", "-o /dev/full"])
def test_an_output_that_takes_nothing_costs_nothing(optnoise, command, redirection):
    done = shell(optnoise, f"$0 {command} {PAID} {redirection}")
    assert done.returncode != 0 and "cannot write" in done.stderr
    assert charges(optnoise) == 0


def test_a_reader_that_leaves_during_the_work_costs_nothing(optnoise):
    command = [optnoise.binary, *f"{ADD} {PAID}".replace("rows.csv", "-").split()]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=optnoise.folder, **pipes) as run:
        run.stdin.write(b"x\n" + b"1\n" * 50_000)  # More than a pipe holds, so the run has begun.
        run.stdout.close()
    assert run.returncode == 1 and charges(optnoise) == 0


def test_a_long_result_without_room_costs_nothing(optnoise):
    optnoise.write("rows.csv", "x\n" + "1\n" * 100_000)
    limit = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))}
    for output in ("-o out.csv", "> out.csv"):
        assert shell(optnoise, f"$0 {ADD} {PAID} {output}", **limit).returncode == 1
    assert charges(optnoise) == 0


def test_messages_never_reach_the_output_if_their_stream_is_closed(optnoise):
    optnoise.write("rows.csv", "x\n1\n")
    assert shell(optnoise, f"$0 {ADD} {PAID} >out.csv 2>&-").returncode == 0
    assert len((optnoise.folder / "out.csv").read_text().splitlines()) == 2


@needs_mounts
@both_commands
def test_a_mounted_file_is_written_in_place(optnoise, command):
    outside = optnoise.write("outside.csv", OLD)
    optnoise.write("out.csv", "")
    line = f"mount --bind outside.csv out.csv && $0 {command} {PAID} -o out.csv"
    assert shell(optnoise, line, "unshare -rm").returncode == 0
    assert is_result(outside)
    outside.write_text(OLD)
    assert shell(optnoise, line, "unshare -rm").returncode == 3
    assert outside.read_text() == OLD


@needs_mounts
def test_a_ledger_that_is_mounted_on_its_own_is_refused(optnoise):
    optnoise.write("other.db", "")
    line = f"mount --bind budget.db other.db && $0 {ADD} --epsilon 1 --ledger other.db"
    assert "second name" in shell(optnoise, line, "unshare -rm").stderr


@needs_root
@needs_no_rights
@pytest.mark.parametrize("prefix", ["", UNPRIVILEGED], ids=["root", "user"])
@pytest.mark.parametrize("mode", [0o1777, 0o777, 0o555], ids=["sticky", "open", "closed"])
def test_another_users_file_is_written_and_stays_theirs(optnoise, prefix, mode):
    folder = optnoise.folder / "shared"
    folder.mkdir()
    theirs = optnoise.write("shared/out.csv", OLD)
    for path, permissions in [(theirs, 0o666), (folder, mode)]:
        os.chown(path, OTHER_USER, OTHER_USER)
        path.chmod(permissions)
    assert shell(optnoise, f"$0 {ADD} {PAID} -o {theirs}", prefix).returncode == 0
    facts = theirs.stat()
    assert (facts.st_uid, facts.st_gid, facts.st_mode & 0o777) == (OTHER_USER, OTHER_USER, 0o666)
    assert is_result(theirs) and os.listdir(folder) == ["out.csv"]


@needs_no_rights
@both_commands
@pytest.mark.parametrize("locked", ["budget.db", "."])
def test_a_read_only_ledger_is_found_before_any_row_is_read(optnoise, command, locked):
    optnoise.write("rows.csv", 'x\n"')
    (optnoise.folder / locked).chmod(0o555)
    done = shell(optnoise, f"$0 {command} {PAID}", UNPRIVILEGED)
    assert done.returncode == 2 and "cannot write the ledger" in done.stderr
    assert shell(optnoise, "$0 ledger show budget.db", UNPRIVILEGED).returncode == 0
    optnoise.folder.chmod(0o755)


def test_a_ledger_that_fails_to_be_made_does_not_block_a_retry(optnoise):
    full = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))}
    optnoise.error("ledger", "init", "new.db", "--epsilon", 1, status=1, **full)
    assert sorted(os.listdir(optnoise.folder)) == ["budget.db", "rows.csv"]
    optnoise("ledger", "init", "new.db", "--epsilon", 1)
