"""Past a limit, the refusal names the cause. The cap only stops a run that would never end."""

import resource

import pytest

ADD = ["--column", "v", "--epsilon", 1, "--sensitivity", 1, "--values-per-person", 1]
WIDE_HEADER = ",".join(f"column{i}" for i in range(150_000)) + ",v\n"
LONG_LOSS = "error,loss\n" + "".join(f"{i},{i}\n" for i in range(10_001))


def cap_processor_time():
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))


@pytest.mark.parametrize(
    ("content", "arguments", "cause"),
    [
        pytest.param(WIDE_HEADER, ["add", "in.csv", *ADD], "100000 columns", id="columns"),
        pytest.param("v\n1." + "1" * 1300, ["add", "in.csv", *ADD], "line 2", id="digits"),
        pytest.param(
            LONG_LOSS, ["optimize", "--epsilon", 1, "--loss", "table:in.csv"], "10000", id="loss"
        ),
        pytest.param("", ["sample", "--epsilon", 1, "--dimension", 10**12], "limit", id="line"),
        pytest.param("", ["optimize", "--epsilon", 1, "--dimension", 10**17], "2^53", id="values"),
    ],
)
def test_input_past_a_limit_is_refused(optnoise, content, arguments, cause):
    optnoise.write("in.csv", content)
    assert cause in optnoise.error(*arguments, preexec_fn=cap_processor_time)
