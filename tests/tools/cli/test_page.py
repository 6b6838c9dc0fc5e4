"""The page of `compare --html`, laid out by a real browser."""

import html
import json
import os
import re
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

ROOT = Path(__file__).resolve().parents[3]
HOSTILE = "</title><script>document.title='run'</script><img src=x> & " + "long" * 40
REQUESTS = {
    "scalar": "--epsilon 1,6 --delta 1e-6",
    "integer": "--epsilon 2 --integer",
    "joint": "--epsilon 1 --dimension 5 --values-per-person 5",
    "extreme": "--epsilon 1e-9,500 --sensitivity 1e100 --loss absolute",
}
WIDTHS = [320, 1200]

# Each page goes in a frame, since headless windows cannot be as narrow as a phone. The policy
# blocks every request, and the probe records each attempt.
PROBE = """<script nonce=test>blocked = [];
addEventListener('securitypolicyviolation', e => blocked.push(e.blockedURI))</script>"""
HARNESS = """<!DOCTYPE html><meta charset=utf-8><meta http-equiv=Content-Security-Policy content="
default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src 'nonce-test'">
FRAMES<script nonce=test>
const inside = (inner, outer) => inner.left >= outer.left - 1 && inner.right <= outer.right + 1 &&
                                 inner.top >= outer.top - 1 && inner.bottom <= outer.bottom + 1;
const measure = frame => {
  const page = frame.contentDocument;
  return {
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    blocked: frame.contentWindow.blocked,
    heading: page.querySelector('h1')?.textContent,
    plots: [...page.querySelectorAll('svg')].map(svg => ({
      title: svg.querySelector('title').textContent,
      width: svg.getBoundingClientRect().width,
      curves: [...svg.querySelectorAll('.curve')].map(curve => curve.getTotalLength()),
      clipped: [...svg.querySelectorAll('text, path')]
          .filter(part => !inside(part.getBoundingClientRect(), svg.getBoundingClientRect()))
          .map(part => part.outerHTML.slice(0, 99)),
    })),
  };
};
onload = () => setTimeout(() => {
  const frames = [...document.querySelectorAll('iframe')];
  document.body.textContent =
      'RESULT' + JSON.stringify(Object.fromEntries(frames.map(f => [f.name, measure(f)])));
}, 200);
</script>"""


def lay_out(pages, folder):
    browser = shutil.which("chromium") or shutil.which("chromium-browser")
    if browser is None:
        assert not os.environ.get("CI"), "CI must have Chromium"
        pytest.skip("Chromium is not installed")
    frames = "".join(
        f'<iframe name="{name} {width}" width={width} height=600 srcdoc="'
        + html.escape(page.replace("<!DOCTYPE html>", "<!DOCTYPE html>" + PROBE))
        + '"></iframe>'
        for name, page in pages.items()
        for width in WIDTHS
    )
    harness = folder / "harness.html"
    harness.write_text(HARNESS.replace("FRAMES", frames))
    flags = "--headless --no-sandbox --disable-gpu --disable-background-networking --dump-dom"
    command = [browser, *flags.split(), "--host-resolver-rules=MAP * ~NOTFOUND"]
    command += ["--virtual-time-budget=5000", f"--user-data-dir={folder}/profile", harness.as_uri()]
    dom = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout
    return json.loads(html.unescape(re.search(r"RESULT(\{.*\})", dom)[1]))


def test_the_page_in_a_browser(optnoise):
    pages = {
        name: optnoise("compare", *options.split(), "--title", HOSTILE, "--html", "-").stdout
        for name, options in REQUESTS.items()
    }
    pages["control"] = "<!DOCTYPE html><img src=missing.png><p style='width: 2000px'>wide"
    seen = lay_out(pages, optnoise.folder)

    assert seen["control 320"]["overflow"] > 0 and seen["control 320"]["blocked"]
    for name, options in REQUESTS.items():
        for width in WIDTHS:
            page = seen[f"{name} {width}"]
            assert page["overflow"] == 0 and page["blocked"] == [], name
            assert page["heading"] == HOSTILE
            assert len(page["plots"]) == 4 + 2 * options.count(",")
            for plot in page["plots"]:
                assert plot["width"] > 250 and plot["clipped"] == [], (name, plot)
                assert len(plot["curves"]) >= 2 and min(plot["curves"]) > 100, (name, plot)


def test_the_page_states_the_advice_and_the_reasons(optnoise):
    report = optnoise.json("compare", "--epsilon", "1,10", "--html", "page.html")
    page = html.unescape((optnoise.folder / "page.html").read_text())
    for text in report["recommendations"] + [row["reason"] for row in report["left_out"]]:
        assert text in page
    assert not re.search(r"\b(nan|inf)\b", page)


def test_outputs_may_not_share_a_file(optnoise):
    for other in ["-o", "--svg"]:
        assert "one file" in optnoise.error("compare", "--epsilon", 1, "--html", "a", other, "./a")


def test_the_plot_in_the_docs_is_what_the_documented_command_draws(optnoise):
    command = re.search(r"optnoise (.*--svg) docs/gain.svg", (ROOT / "docs/cli.md").read_text())
    drawn = optnoise(*command[1].split(), "-").stdout
    assert ElementTree.fromstring(drawn).tag.endswith("svg")

    def numbers(svg):
        return [float(number) for number in re.findall(r"\d+\.?\d*", svg)]

    assert numbers(drawn) == pytest.approx(numbers((ROOT / "docs/gain.svg").read_text()), abs=0.2)
