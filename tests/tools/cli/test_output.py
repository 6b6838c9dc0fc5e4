"""Where results go, and what is on disk meanwhile."""

import os
import pty
import resource
import subprocess
import time
from pathlib import Path

import pytest

NOISE = ["--column", "x", "--epsilon", "1", "--sensitivity", "1", "--values-per-person", "1"]
TABLE = "x\n1\n2\n"


@pytest.mark.parametrize("name", ["in.csv", "./in.csv", "soft.csv", "hard.csv"])
def test_the_input_is_never_overwritten(optnoise, name):
    table = optnoise.write("in.csv", TABLE)
    (optnoise.folder / "soft.csv").symlink_to(table)
    os.link(table, optnoise.folder / "hard.csv")
    assert "overwrite" in optnoise.error("add", table, *NOISE, "-o", name)
    assert table.read_text() == TABLE


def test_nor_through_the_standard_streams(optnoise):
    table = optnoise.write("in.csv", TABLE)
    with table.open() as source, table.open("a") as appended:
        for arguments, streams in [
            (["-", "-o", table], {"stdin": source}),
            ([table], {"stdout": appended}),
        ]:
            command = [optnoise.binary, "add", *arguments, *NOISE]
            assert subprocess.run(command, check=False, **streams).returncode == 2
    assert table.read_text() == TABLE


def test_nor_is_a_loss_table(optnoise):
    loss = optnoise.write("loss.csv", "error,loss\n0,0\n1,1\n")
    for option in ["-o", "--html"]:
        message = optnoise.error("compare", "--epsilon", 1, "--loss", f"table:{loss}", option, loss)
        assert "overwrite" in message


def test_a_file_is_replaced_behind_its_link_and_keeps_its_mode(optnoise):
    target = optnoise.write("out.csv", "old")
    target.chmod(0o600)
    link = optnoise.folder / "link.csv"
    link.symlink_to("out.csv")
    assert optnoise("add", "-", *NOISE, "-o", link, stdin=TABLE).stdout == ""
    assert link.is_symlink() and len(target.read_text().split()) == 3
    assert target.stat().st_mode & 0o777 == 0o600
    assert sorted(os.listdir(optnoise.folder)) == ["link.csv", "out.csv"]


def test_devices_and_pipes_are_written_not_replaced(optnoise):
    optnoise("add", "-", *NOISE, "-o", os.devnull, stdin=TABLE)
    pipe = optnoise.folder / "pipe"
    os.mkfifo(pipe)
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    optnoise("add", "-", *NOISE, "-o", pipe, stdin=TABLE)
    assert len(os.read(reader, 1000).split()) == 3 and pipe.is_fifo()
    os.close(reader)


@pytest.mark.parametrize("rows", [5_000, 100_000])
def test_a_full_disk_is_an_error_and_keeps_the_old_file(optnoise, rows):
    old = optnoise.write("out.csv", "old")
    message = optnoise.error(
        *["add", "-", *NOISE, "-o", old],
        stdin="x\n" + "1\n" * rows,
        status=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
    )
    assert "cannot write" in message
    assert old.read_text() == "old" and os.listdir(optnoise.folder) == ["out.csv"]


def test_missing_files_and_folders_are_bad_arguments(optnoise):
    assert "none.csv" in optnoise.error("add", "none.csv", *NOISE)
    assert "folder" in optnoise.error("add", ".", *NOISE)
    assert "no/out" in optnoise.error("add", "-", *NOISE, "-o", "no/out", stdin=TABLE)


@pytest.mark.skipif(not Path("/proc/self/fd").exists(), reason="needs /proc to see open files")
def test_temporary_files_are_encrypted_and_vanish_on_a_kill(optnoise):
    with subprocess.Popen(
        [optnoise.binary, "add", "-", *NOISE, "-o", "out.csv"],
        stdin=subprocess.PIPE,
        cwd=optnoise.folder,
        env={**os.environ, "TMPDIR": str(optnoise.folder)},
    ) as process:
        process.stdin.write(b"x\n" + b"987654321\n" * 1_000_000)
        process.stdin.flush()
        on_disk = b"".join(
            link.read_bytes()
            for link in Path(f"/proc/{process.pid}/fd").iterdir()
            if os.readlink(link).startswith(str(optnoise.folder))
        )
        process.kill()
    assert len(on_disk) > 1_000_000 and b"987654321" not in on_disk
    assert not [path for path in optnoise.folder.iterdir() if path.stat().st_size > 0]


def test_progress_shows_only_on_a_terminal(optnoise):
    def standard_error(read_end, write_end):
        with subprocess.Popen(
            [optnoise.binary, "add", "-", *NOISE, "-o", os.devnull],
            stdin=subprocess.PIPE,
            stderr=write_end,
        ) as process:
            for part in [b"x\n", b""]:
                process.stdin.write(part + b"1\n" * 200_000)
                time.sleep(0.4)
        text = os.read(read_end, 10_000)
        os.close(read_end)
        os.close(write_end)
        return text

    assert b"reading [" in standard_error(*pty.openpty())
    assert b"[" not in standard_error(*os.pipe())
