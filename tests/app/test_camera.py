"""The camera screen, with Chromium's fake camera showing synthetic video."""

import base64
import errno
import io
import re
import signal
import socket
import subprocess
from urllib.parse import urlsplit

import av
import pytest
from actors import perform
from PIL import Image

import mien
from mien import synthetic
from mien.app import enrolling, server
from mien.app.contents import is_enrolment

expect = pytest.importorskip("playwright.sync_api", reason="needs playwright").expect
expect.set_options(timeout=60_000)

PROMPTS, TALK = [1, 4, 7], [10, 13]
WINKS = [("left-wink", prompt + 0.6, prompt + 1.5) for prompt in PROMPTS]
SHORTEN = """import("/app/web/camera/take.js")
    .then(({ SCRIPT }) => Object.assign(SCRIPT, { ready: 1, count: 3, every: 3, talk: 3 }))"""
KEEP_TRACKS = """window.tracks = [];
const ask = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
navigator.mediaDevices.getUserMedia = async (wanted) => {
    if (window.failure) throw new DOMException("", window.failure);
    const stream = await ask(wanted);
    tracks.push(...stream.getTracks());
    return stream;
};"""
IS_RELEASED = "tracks.length && tracks.every((track) => track.readyState === 'ended')"


@pytest.fixture(scope="module")
def film(tmp_path_factory, ffmpeg):
    """Three winks and a smile, as the fake camera takes them and as a browser records them."""
    path = tmp_path_factory.mktemp("camera") / "film.mp4"
    synthetic.write_video(path, 20, [*WINKS, ("smile", 11, 12)], fps=15)
    outputs = [path.with_suffix(".y4m"), "-t", "13", "-c:v", "vp8", "-deadline", "realtime", "-live", "1"]
    subprocess.run([ffmpeg, "-v", "error", "-i", path, *outputs, path.with_suffix(".webm")], check=True)
    return path


@pytest.fixture(scope="module")
def browser_options(film):
    return [
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-video-capture={film.with_suffix('.y4m')}",
    ]


@pytest.fixture
def folder(tmp_path):
    (path := tmp_path / "study").mkdir()
    return path


@pytest.fixture
def camera(page, serve, folder):
    page.add_init_script(KEEP_TRACKS)
    page.goto(f"{serve(folder).address}#camera")
    page.evaluate(SHORTEN)
    return page


def turn_on(page, label="Turn the camera on"):
    page.context.grant_permissions(["camera"])
    page.get_by_role("button", name=label, exact=True).click()
    expect(page.get_by_text("An action starts past")).to_be_visible()


def files(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def upload(client, film, gesture="wink"):
    data = base64.b64encode(film.with_suffix(".webm").read_bytes()).decode()
    return client.http.post(
        "/api/recording", json={"study": client.study.ids, "gesture": gesture, "data": data}
    )


def test_a_gesture_is_enrolled_through_an_interrupted_upload(camera, folder, saved):
    turn_on(camera)
    camera.get_by_label("Its name").fill("<b>wink")
    # The fake camera starts its film again each time that it comes on.
    camera.get_by_role("button", name="Turn off").click()
    camera.route("**/api/recording*", lambda route: route.abort(), times=1)
    camera.get_by_role("button", name="Turn the camera on", exact=True).click()
    camera.get_by_role("button", name="Record for").click()
    expect(camera.get_by_text("Now: <b>wink")).to_be_visible()
    expect(camera.get_by_role("heading", name="not saved yet")).to_be_visible()
    assert not files(folder)
    for screen in ("Results", "Camera"):
        camera.get_by_role("navigation").get_by_role("link", name=screen).click()
    assert camera.evaluate(IS_RELEASED)
    camera.get_by_role("button", name="Try again").click()
    expect(camera.get_by_role("heading", name="mien has learned <b>wink")).to_be_visible()
    expect(camera.get_by_role("region", name="Teach a gesture")).to_contain_text(re.compile("[23] of 3held"))
    assert saved("label", "action") == [("<b>wink", "")] * 3 + [("(none)", "<b>wink")]
    (recording,) = (folder / "camera").iterdir()
    signals, (start, end) = mien.measure(recording).set_index("time"), saved("start", "end")[0]
    assert (
        signals.loc[start:end, "eye_open_left"].min() < 0.8 * signals.loc[start:end, "eye_open_right"].min()
    )
    turn_on(camera)
    expect(camera.get_by_title("Times that <b>wink has started")).not_to_have_text("0")


def test_nothing_is_kept_unless_a_recording_is_finished_and_leaving_releases_the_camera(camera, folder):
    expect(camera.get_by_role("button", name="to record")).to_be_disabled()
    assert camera.evaluate("tracks.length") == 0
    turn_on(camera)
    camera.get_by_label("Its name").fill("(none)")
    camera.get_by_role("button", name="Record for").click()
    expect(camera.get_by_text("has a meaning of its own")).to_be_visible()
    camera.get_by_label("Its name").fill("wink")
    camera.get_by_role("button", name="Record for").click()
    expect(camera.get_by_text("Relax your face")).to_be_visible()
    camera.keyboard.press("Escape")
    expect(camera.get_by_text("Nothing was kept")).to_be_visible()
    camera.get_by_role("button", name="Record for").click()
    expect(camera.get_by_text("Relax your face")).to_be_visible()
    camera.get_by_role("navigation").get_by_role("link", name="Recordings").click()
    expect(camera.get_by_role("heading", name="No recordings yet")).to_be_visible()
    assert camera.evaluate(IS_RELEASED) and not list(folder.iterdir())


def test_a_refused_absent_busy_or_unplugged_camera_is_explained(camera):
    camera.context.grant_permissions([])
    camera.get_by_role("button", name="Turn the camera on", exact=True).click()
    expect(camera.get_by_text("The camera was refused")).to_be_visible()
    for failure, words in {"NotFoundError": "No camera was found", "NotReadableError": "is busy"}.items():
        camera.evaluate("(name) => { window.failure = name }", failure)
        camera.get_by_role("button", name="Try again").click()
        expect(camera.get_by_text(words)).to_be_visible()
    camera.evaluate("window.failure = null")
    turn_on(camera, "Try again")
    camera.evaluate("tracks[0].dispatchEvent(new Event('ended'))")
    expect(camera.get_by_text("still plugged in")).to_be_visible()


def test_a_recording_sent_twice_is_one_file_and_its_marks_are_one_edit(client, film, folder, saved):
    name = upload(client, film, "../wink").json()["name"]
    (path,) = files(folder)
    assert path.parent == folder / "camera" and path.stat().st_mode & 0o077 == 0
    with av.open(path) as container:
        assert container.duration / 1e6 == pytest.approx(13, abs=0.1)
    for _ in range(2):
        client.post("enrolment", name=name, gesture="wink", prompts=PROMPTS, talk=TALK)
    assert [start for (start,) in saved("start")] == pytest.approx([1.6, 4.6, 7.6, 10], abs=0.3)
    client.edit("undo")
    path.write_bytes(b"edited since")
    assert upload(client, film, "../wink").json()["name"] == name
    assert saved() == [] and path.read_bytes() == b"edited since"


def test_left_stays_left_in_a_folder_that_is_read_flipped(client, film, folder):
    client.edit("set_reading", mirror=True, fps=None)
    signals = mien.measure(folder / upload(client, film).json()["name"], mirror=True)
    assert signals["eye_open_left"].min() < 0.8 * signals["eye_open_right"].min()


def test_a_failed_enrolment_keeps_its_recording_and_marks_nothing(client, film, folder, saved):
    name = upload(client, film).json()["name"]
    body = {"name": name, "gesture": "wink", "prompts": [9, 9.5, 12.8], "talk": [0, 8.9]}
    assert client.http.post("/api/enrolment", json=body).status_code == 400
    assert saved() == [] and (folder / name).is_file()
    client.settled()
    assert "only teach" in client.http.post("/api/export", json={"kind": "events"}).text
    perform(folder / "camera" / "mine.csv", 3)
    client.study.refresh(relist=True)
    assert [path.name for path in client.export("elan")] == ["events-mine.eaf"]
    assert {row["path"] for row in client.get("summary", by="recording")["rows"]} == {"camera/mine.csv"}
    assert not is_enrolment("camera/ann-20240131.mp4")


def test_a_full_disk_a_broken_recording_or_a_huge_one_leaves_no_file(client, film, folder, monkeypatch):
    broken = client.http.post(
        "/api/recording", json={"study": client.study.ids, "gesture": "a", "data": "AAAA"}
    )
    assert broken.status_code == 400 and broken.text.startswith("The recording: ")

    def fill_up(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("os.fsync", fill_up)
    assert "No space left" in upload(client, film).text
    monkeypatch.setattr(enrolling, "MAX_SECONDS", 1)
    assert "is longer than" in upload(client, film).text
    monkeypatch.setattr(server, "MAX_FILE_MB", 0.001)
    assert "files of up to" in upload(client, film).text
    assert not files(folder)


def test_an_upload_that_is_cut_off_leaves_no_file_and_no_traceback(serve, folder, capfd):
    process = serve(folder)
    address = urlsplit(process.address)
    head = f"POST /api/recording?{address.query} HTTP/1.1\r\nHost: {address.netloc}\r\n"
    with socket.create_connection((address.hostname, address.port)) as connection:
        connection.sendall(head.encode() + b'Content-Length: 999\r\n\r\n{"data": "AA')
        connection.shutdown(socket.SHUT_WR)
        connection.recv(99)
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 0
    assert not files(folder) and "Traceback" not in capfd.readouterr().err


def test_pictures_give_levels_and_each_start_once_and_are_not_stored(client, folder):
    started = []
    for time, pixels in synthetic.frames(4, [("smile", 2, 3.5)], fps=10):
        Image.fromarray(pixels).save(jpeg := io.BytesIO(), "JPEG", quality=90)
        (face,) = client.post(
            "picture", page="a", time=time, data=base64.b64encode(jpeg.getvalue()).decode()
        )["faces"]
        started += face["started"]
        assert not 2.6 < time < 3.2 or dict(face["levels"])["smile"] > 0.5
    assert started.count("smile") == 1 and not files(folder)


def test_a_folder_marked_on_tables_says_so_before_anything_is_recorded(client, folder):
    perform(folder / "a.csv", 5, [("sneer", 2, 3)])
    client.study.refresh(relist=True)
    client.mark("sneer", 2, 3)
    assert "OpenFace tables" in client.http.post("/api/gesture", json={"name": "wink"}).text
