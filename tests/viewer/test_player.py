from fractions import Fraction

import pytest
from codings import openface_table
from numbered import write_numbered

RATE = Fraction(30000, 1001)


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    return write_numbered(tmp_path_factory.mktemp("numbered") / "in.mp4", 100, RATE)


@pytest.fixture
def run(bench, video):
    """Run a script with a ``player`` of the video. ``seen`` gathers the number on each frame shown."""
    bench.evaluate(
        """([path, duration]) => {
            [window.player, window.footage, window.seen] = [new Player(above), footageOf(path, duration), []];
            window.canvas = above.querySelector("canvas");
            window.until = (isDone) => new Promise((go) => setInterval(() => isDone() && go(), 5));
            player.on("time", () => seen.push(numberOn(canvas)));
            player.show(footage);
        }""",
        [str(video), float(100 / RATE)],
    )
    return lambda script, given=None: bench.evaluate(f"async (given) => {{ {script} }}", given)


def test_a_marks_time_shows_its_own_frame_and_steps_are_exact(run):
    numbers = [61, 1, 29, 30, 31, 99, 59, 60, 0]
    shown = run(
        """const shown = [];
        for (const time of given) {
            await player.seek(time);
            shown.push([numberOn(canvas), player.time]);
        }
        return shown;""",
        [round(float(number / RATE), 3) for number in numbers],
    )
    assert shown == [[number, pytest.approx(float(number / RATE))] for number in numbers]
    steps = [-1, 29, 1, 1, -1, -1, 40, 50, 1, -1]
    seen = run(
        "footage.close(); seen = []; await Promise.all(given.map((n) => player.step(n))); return seen", steps
    )
    assert seen == [29, 30, 31, 30, 29, 69, 99, 98]


def test_playing_shows_every_frame_once_and_stops_at_the_end(run):
    assert run("player.play(); await until(() => !player.playing); return seen") == list(range(100))


def test_a_close_up_loops_over_the_frames_of_its_span(run):
    seen = run(
        """player.show(footage.closeUp([9.2, 9.2, 54.8, 54.8]));
        seen = [];
        player.loop({ start: 0.934, end: 1.101 });
        await until(() => seen.length >= 10);
        return seen.slice(0, 10);"""
    )
    assert seen == [28, 29, 30, 31, 32] * 2


def test_a_face_is_outlined_only_while_it_is_seen(run):
    is_outlined = run(
        """const box = [16, 16, 48, 48];
        player.setFaces([{ times: [0, 1, 2], boxes: [...box, null, null, null, null, ...box] }]);
        const at = async (time) => {
            await player.seek(time);
            const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
            return data.some((red, index) => index % 4 === 0 && red > data[index + 2] + 100);
        };
        return [await at(0.5), await at(1.5), await at(2.5), await at(3.2)];"""
    )
    assert is_outlined == [True, False, True, False]


def test_landmarks_stand_in_for_video_and_a_failure_says_why(run, bench, tmp_path):
    openface_table().to_csv(tmp_path / "t.csv", index=False)
    script = """player.show(footageOf(given, 0.24));
        await player.seek(0.1);
        return [player.time, canvas.getContext("2d").getImageData(0, 0, 400, 200).data.some(Boolean)];"""
    assert run(script, str(tmp_path / "t.csv")) == [0.08, True]
    assert not run(script, str(tmp_path / "<b>gone.mp4"))[1]
    assert "<b>gone.mp4: no such file" in bench.get_by_role("status").inner_text()
