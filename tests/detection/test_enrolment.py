"""From prompts to marks, and from those to held-out hits and false triggers."""

import numpy as np
import pandas as pd
import pytest
from actors import assert_events

import mien
from mien import synthetic
from mien.detection.features import columns_of, population
from mien.detection.prompted import find_answers

PROMPTS, TALK = [1.0, 4.0, 7.0, 10.0, 13.0], (16.0, 26.0)
RAISES = [("brow-raise", start, start + 1) for start in (1.3, 4.9, 10.5, 14.2)]


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    """The third prompt goes unanswered, and the talk has one slip."""
    chatter = [("mouth-open", start / 2, start / 2 + 0.3) for start in range(33, 51)]
    events = [*RAISES, *chatter, ("smile", 4.1, 4.8), ("brow-raise", 21.4, 22.4)]
    return synthetic.write_video(tmp_path_factory.mktemp("enrolment") / "me.mp4", 26, events, fps=10)


def test_marks_lie_where_the_gesture_is_and_teach_it(recording, caplog):
    marks = mien.enrol(recording, " up ", PROMPTS, TALK)
    assert_events(marks[:-1], [("up", start, end) for _, start, end in RAISES], within=0.15)
    assert marks.iloc[-1][["label", "start", "end", "action"]].tolist() == ["(none)", *TALK, "up"]
    assert "no up follows the prompt at 7.0 s" in caplog.text
    assert mien.fit(marks).actions == ["up"]


def test_the_check_counts_held_out_hits_and_a_slip_in_the_talk(recording):
    marks = mien.enrol(recording, "up", PROMPTS, TALK)
    check = mien.check_enrolment(marks)
    assert check[:5] == (4, 4, 1, 10, 6) and 0 < check.delay < 0.5
    marks.loc[0, ["start", "end"]] = 7.5, 8.5  # Where nothing happens.
    assert mien.check_enrolment(marks).hits == 3


@pytest.mark.parametrize(
    ("name", "prompts", "talk", "message"),
    [
        ("(rest)", PROMPTS, TALK, "cannot be called"),
        ("up", [1, 1, 4], TALK, "3 or more prompts"),
        ("up", [1, 4, 40], TALK, "lasts 26.0 s"),
        ("up", [1, 4, np.nan], TALK, "must lie within"),
        ("up", PROMPTS, (26, 16), "must lie within"),
        ("up", PROMPTS, (12, 26), "a prompt falls within the talk"),
        ("up", [6.5, 7, 7.5], TALK, "no one movement follows"),
    ],
)
def test_an_enrolment_that_cannot_work_is_refused(recording, name, prompts, talk, message):
    with pytest.raises(mien.MienError, match=message):
        mien.enrol(recording, name, prompts, talk)


def test_the_check_refuses_other_marks(recording):
    with pytest.raises(mien.MienError, match="An enrolment is one recording"):
        mien.check_enrolment(pd.DataFrame(RAISES, columns=["label", "start", "end"]).assign(path=recording))


@pytest.mark.parametrize("seed", range(5))
def test_any_signal_is_found_either_way_after_any_reaction_time(seed):
    random, count = np.random.default_rng(seed), len(columns_of("mesh"))
    times, prompts = np.arange(0, 40, 1 / random.choice([15, 30, 60])), np.arange(12.0, 37, 5)
    starts, seconds = prompts + random.uniform(0.2, 1.5, 5), random.uniform(0.3, 2)
    spreads = 0.2 * random.normal(size=(len(times), count))
    is_acting = ((times[:, None] > starts) & (times[:, None] < starts + seconds)).any(axis=1)
    spreads[is_acting, random.integers(count)] += random.choice([-3, 3])
    found = find_answers(times, spreads * population("mesh").within[:count], prompts, (0, 10))
    np.testing.assert_allclose(found, np.column_stack([starts, starts + seconds]), atol=0.15)


def test_a_change_of_posture_after_a_prompt_does_not_draw_out_its_gesture():
    times, prompts, count = np.arange(0, 60, 1 / 15), np.arange(12.0, 37, 5), len(columns_of("mesh"))
    spreads = 0.2 * np.random.default_rng(0).normal(size=(len(times), count))
    spreads[((times[:, None] > prompts + 0.5) & (times[:, None] < prompts + 1.5)).any(axis=1), 0] += 3
    spreads[times > prompts[-1] + 0.5, 0] += 2
    found = find_answers(times, spreads * population("mesh").within[:count], prompts, (0, 10))
    np.testing.assert_allclose(found, prompts[:, None] + [0.5, 1.5], atol=0.15)
