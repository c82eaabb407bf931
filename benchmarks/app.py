"""Time the app in Chromium, as its user waits for it. Needs Playwright."""

import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
from inputs import FOLDER, conversation, conversation_marks
from timing import row

RECORDINGS, EVENTS, HOUR, MARKS = 500, 5000, 3600, 5
FIRST_SCREEN_BUDGET, NEW_EVENTS_BUDGET, KEY_BUDGET_MS = 2, 2, 50
KEYS = [*"nanr", "ArrowRight", "ArrowDown", *"nwp", "Delete", "m", "ArrowRight", *"mb+-", "ArrowUp", "Escape"]
# From each key's arrival until the browser has painted what it did.
TIME_KEYS = """window.waits = [];
addEventListener("keydown", (event) => {
    window.pressed = event.timeStamp;
    const painted = () => waits.push(performance.now() - event.timeStamp);
    requestAnimationFrame(() => setTimeout(painted));
});"""
IS_SETTLED = """fetch("/api/state").then((response) => response.json())
    .then(({ isTaught, recordings }) => isTaught && recordings.every((one) => one.isCurrent))"""
LAST_EVENTS = """performance.getEntriesByType("resource")
    .findLast(({ name }) => name.includes("/api/timeline")).responseEnd - pressed"""


@contextmanager
def opened(page, target: Path):
    command = [sys.executable, "-m", "mien", "app", target, "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            page.goto(server.stdout.readline().strip())
            yield
        finally:
            server.send_signal(signal.SIGINT)


def settle(page) -> None:
    while True:
        page.wait_for_timeout(1000)
        if page.evaluate(IS_SETTLED):
            return page.wait_for_timeout(1000)


def first_screen_row(page, video: Path) -> dict:
    (folder := FOLDER / "many").mkdir()
    for number in range(RECORDINGS):
        (folder / f"{number}{video.suffix}").symlink_to(video)
    began = time.perf_counter()
    with opened(page, folder):
        page.get_by_role("link", name=f"{RECORDINGS - 1}{video.suffix}").wait_for()
        seconds = time.perf_counter() - began
    return row(
        f"from the command to a list of {RECORDINGS} recordings, s", seconds, FIRST_SCREEN_BUDGET, "1×"
    )


def new_events_row(page, folder: Path, smiles: pd.DataFrame) -> dict:
    """Smiles are marked by key, in whole seconds: as a new action, unless the folder has marks."""
    waits, earlier = [], len(pd.read_csv(marks)) if (marks := folder / "marks.csv").exists() else 0
    with opened(page, folder):
        settle(page)
        if earlier:
            page.get_by_label("Action", exact=True).select_option("grin")
        else:
            page.keyboard.press("c")
            page.keyboard.type("grin\n")
        for start, end in smiles[["start", "end"]].round().astype(int).to_numpy():
            settle(page)
            for key in ["Home", *["Shift+ArrowRight"] * start, "m", *["Shift+ArrowRight"] * (end - start)]:
                page.keyboard.press(key)
            settle(page)
            page.evaluate("performance.clearResourceTimings()")
            page.keyboard.press("m")
            settle(page)
            waits.append(page.evaluate(LAST_EVENTS) / 1000)
    work = f"new events in an hour, slowest of {len(waits)} marks after {earlier}, s"
    return row(f"{work} (median {np.median(waits):.2f})", max(waits), NEW_EVENTS_BUDGET, "1×")


def key_row(page, folder: Path, name: str) -> dict:
    """With every event in view, and mien learning from each answer meanwhile."""
    starts = np.linspace(0, HOUR - 5, EVENTS).round(2)
    labels = np.resize(["blink", "brow-raise", "nod", "shake", "smile"], EVENTS)
    events = {
        "path": name,
        "face": 1,
        "label": labels,
        "start": starts,
        "end": starts + 0.4,
        "confidence": 0.6,
    }
    pd.DataFrame(events).to_csv(folder / "events.csv", index=False)
    with opened(page, folder / "events.csv"):
        settle(page)
        page.get_by_label("Action", exact=True).select_option("blink")
        for key in ["0", *KEYS * 10]:
            page.keyboard.press(key)
            page.wait_for_timeout(200)
        waits = page.evaluate("waits")
    work = f"a key among {EVENTS:,} events, 99th percentile, ms (median {np.median(waits):.0f})"
    return row(work, np.quantile(waits, 0.99), KEY_BUDGET_MS, "1×")


def rows(data: Path) -> list[dict]:
    from playwright.sync_api import sync_playwright

    video = data / "conversation" / "conversation.webm"
    smiles = conversation_marks(data, Path("hour.mp4"), HOUR // 200).query("label == 'smile'")
    hour, marked = FOLDER / "hour", FOLDER / "marked"
    for folder in (hour, marked):
        folder.mkdir()
        (folder / "hour.mp4").symlink_to(conversation(data, HOUR))
    smiles[MARKS:].assign(label="grin").to_csv(marked / "marks.csv", index=False)
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1366, "height": 650})
        page.add_init_script(TIME_KEYS)
        return [
            first_screen_row(page, video),
            *(new_events_row(page, folder, smiles[:MARKS]) for folder in (hour, marked)),
            key_row(page, hour, "hour.mp4"),
        ]
