from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent


@pytest.fixture
def configure_consumer(run, tmp_path):
    """Configures the project in consumer/ into tmp_path/build."""

    def configure(source, *options, status=0):
        folders = ["-S", HERE / "consumer", "-B", tmp_path / "build"]
        settings = [f"-DFROM={source}", f"-DCHECKOUT={HERE.parents[1]}"]
        return run("cmake", *folders, *settings, *options, status=status)

    return configure


@pytest.fixture
def check_consumer(run, prefix, tmp_path):
    """Builds the configured consumer, and has it count its 5,000 people."""

    def check():
        run("cmake", "--build", tmp_path / "build", "--parallel", 2)
        ledger = tmp_path / "budget.db"
        run(prefix / "bin/optnoise", "ledger", "init", ledger, "--epsilon", 1)
        answer = run(tmp_path / "build/query_service", ledger, input="count 1\n").stdout.split()
        assert answer[1] == "ok"
        assert abs(float(answer[2]) - 5000) < 30  # False alarms: e^-30.

    return check
