import shutil
from pathlib import Path

import pytest

import mien
from mien.demo import run_demo
from mien.face.weights import weights_folder

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
LOCAL_ADDRESSES = ("file:", "data:", "blob:", "http://127.0.0.1:")


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="count a skipped test as a failure")


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if session.config.getoption("--no-skips") and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("needs the public data sets in ../shared/data")
    return SHARED_DATA


@pytest.fixture(scope="session")
def ffmpeg():
    return shutil.which("ffmpeg") or pytest.skip("needs the ffmpeg program")


@pytest.fixture(scope="module")
def browser_options():
    return []


@pytest.fixture(scope="module")
def browser(browser_options):
    """Closed after each module, as Playwright holds the thread's event loop."""
    playwright = pytest.importorskip("playwright.sync_api", reason="needs playwright")
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if program is None:
        pytest.skip("needs the Chromium browser")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program, args=browser_options)


@pytest.fixture
def page(browser):
    """A small laptop's window, in which a script error or a request to the network fails the test."""
    context, faults = browser.new_context(viewport={"width": 1366, "height": 650}), []
    context.on("weberror", lambda fault: faults.append(fault.error))
    context.on("request", lambda request: request.url.startswith(LOCAL_ADDRESSES) or faults.append(request))
    yield context.new_page()
    context.close()
    assert not faults


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Keep the tests' faces out of the user's cache, but use the user's copy of the weights."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MIEN_MODELS", str(weights_folder()))
        patch.setenv("MIEN_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("MIEN_STATE", str(tmp_path_factory.mktemp("state")))
        patch.delenv("MIEN_NO_CACHE", raising=False)
        yield


@pytest.fixture(autouse=True)
def one_cache_for_public_data(request, tmp_path_factory, worker_id):
    """Reading the public videos takes minutes, so the workers of one run share what they have read."""
    with pytest.MonkeyPatch.context() as patch:
        if "shared_data" in request.fixturenames and worker_id != "master":
            patch.setenv("MIEN_CACHE", str(tmp_path_factory.getbasetemp().parent / "public-cache"))
        yield


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The demo's results. Its folder, `demo.picture.parent`, holds synthetic clips and a model of them."""
    return run_demo(tmp_path_factory.mktemp("demo"))


@pytest.fixture(scope="session")
def studio(demo):
    return demo.picture.parent


@pytest.fixture(scope="session")
def model(studio):
    return mien.load(studio / "demo.mien")
