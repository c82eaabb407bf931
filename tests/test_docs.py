"""Run the manual's examples in a copy of the demo's folder, and follow its links."""

import inspect
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import mien

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page):
    return re.findall(r"^```(python|sh)\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


@pytest.fixture(scope="module")
def folder(studio, model, tmp_path_factory):
    """The demo's files, and those that the page on coding supposes."""
    folder = shutil.copytree(studio, tmp_path_factory.mktemp("docs") / "demo")
    for name in ("coded", "videos"):
        (folder / name).mkdir()
    for name in ("videos/a.mp4", "held-out.mp4"):
        shutil.copy(folder / "recording.mp4", folder / name)
    first, held = (model.scan_in_full(folder / name) for name in ("videos/a.mp4", "held-out.mp4"))
    for result, name in (first, "coded/a.eaf"), (held, "held-out.eaf"):
        mien.write_events(result, folder / name)
    return folder


@pytest.mark.parametrize("page", [*filter(blocks, PAGES)], ids=lambda page: page.name)
def test_the_examples_run(page, folder):
    commands = [
        command
        for language, code in blocks(page)
        for command in (
            [["-c", code]]
            if language == "python"
            else [["-m", *shlex.split(line, comments=True)] for line in code.splitlines()]
        )
    ]
    for command in commands:
        done = subprocess.run([sys.executable, *command], cwd=folder, capture_output=True, text=True)
        assert done.returncode == 0, (command, done.stderr)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_within_the_manual_leads_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in headings]


def test_editors_and_notebooks_can_read_every_public_signature():
    """Annotations are evaluated for this, so one that names a lazily imported class must be quoted."""
    methods = [
        method for name, method in inspect.getmembers(mien.Model, callable) if not name.startswith("_")
    ]
    functions = [own for name in mien.__all__ if inspect.isfunction(own := getattr(mien, name))]
    for function in [*methods, *functions]:
        assert inspect.signature(function).return_annotation is not inspect.Signature.empty
