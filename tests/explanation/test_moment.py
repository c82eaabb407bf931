import stat
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from actors import marks, perform
from PIL import Image

import mien
from mien.explanation.moment_picture import moment_figure

SMILES = [("smile", 1, 2), ("smile", 4, 5)]


def test_it_agrees_with_the_scan_at_every_time(model, studio):
    result = model.scan_in_full(path := studio / "recording.mp4")
    for at in (0.2, 2, 4.4, 5.4, 6.7, 9.2, 11.5):
        moment, events = model.explain(path, at=at), result.events.query("start <= @at <= end")
        assert moment.is_found == (len(events) > 0)
        if moment.is_found:
            event = events[events["label"] == moment.label]
            np.testing.assert_allclose(event[["start", "end"]], [moment.span], atol=1e-3)
            assert f"confidence {event['confidence'].item():.2f}" in moment.verdict


def test_it_names_what_moved_and_the_marks_most_like_it(model, studio, tmp_path):
    moment = model.explain(studio / "recording.mp4", at=6.7)
    assert (moment.label, moment.neighbours[0].label) == ("nod", "nod")
    assert "the head tips down and tips up" in str(moment)
    assert [view.picture.shape for view in moment.views] == [(192, 192, 3)] * 7
    moment.draw(tmp_path / "why.png")
    assert (Image.open(tmp_path / "why.png").width, stat.S_IMODE((tmp_path / "why.png").stat().st_mode)) == (
        1430,
        0o600,
    )


def test_it_says_why_not(tmp_path):
    model = mien.fit(marks(path := perform(tmp_path / "a.csv", 9, SMILES), SMILES))
    moment = model.explain(path, at=7, action="SMILE")
    assert (moment.is_found, "under the threshold" in moment.verdict) == (False, True)
    moment.draw(tmp_path / "why.svg")
    for options, message in ({"at": 99}, "lasts 9.0 s"), ({"at": 1, "action": "wink"}, "no action 'wink'"):
        with pytest.raises(mien.MienError, match=message):
            model.explain(path, **options)


def test_the_curves_add_up_to_the_score_even_if_the_face_never_rests(tmp_path):
    taught = marks(perform(tmp_path / "a.csv", 9, SMILES), [*SMILES, ("(rest)", 6, 9)], person="a")
    inputs = pd.DataFrame({"path": [perform(tmp_path / "b.csv", 3, [("smile", -1, 4)])], "person": "a"})
    moment = mien.fit(taught).explain(inputs, at=1.5)
    assert moment.is_found
    for reason in moment.reasons:
        assert reason.curve.mean() == pytest.approx(reason.share * moment.scores.mean(), abs=0.05)
    (axes,) = (one for one in moment_figure(moment).axes if one.get_xlabel() == "Seconds")
    drawn = [line.get_ydata() for line in axes.get_legend_handles_labels()[0]]
    np.testing.assert_allclose(np.sum(drawn, axis=0), moment.scores, atol=1e-6)


def test_it_names_what_took_a_high_score_away(tmp_path):
    frowns, both = [("frown", 7, 8), ("frown", 10, 11)], [("smile", 13, 14), ("frown", 12.5, 14.5)]
    path = perform(tmp_path / "a.csv", 17, [*SMILES, *frowns, *both])
    model = mien.fit(marks(path, [*SMILES, *frowns]))
    actions = model._detector.actions
    place = model._detector.labels.index("smile")
    smile, (whole, *_) = (
        actions[place],
        model._detector.marked.outlines[model._detector.marked.labelled("smile")],
    )

    def verdict(at=13.5, **changes):
        actions[place] = replace(smile, **changes)
        return model.explain(path, at=at, action="smile").verdict

    assert "as frown explains" in verdict(rivals=["frown"])
    assert "on the slope" in verdict(at=13.07, timing=replace(smile.timing, lead=-1, regularity=0))
    assert "marked (none)" in verdict(refused=whole[None], tuning=replace(smile.tuning, veto=99))


def test_it_blames_a_lost_face_and_not_the_length(tmp_path):
    model = mien.fit(marks(perform(tmp_path / "a.csv", 9, SMILES), SMILES))
    table = pd.read_csv(path := perform(tmp_path / "b.csv", 12, [*SMILES, ("smile", 7, 7.6)]))
    table.loc[table["timestamp"].between(6, 7) | table["timestamp"].between(7.6, 9), "success"] = 0
    table.to_csv(path, index=False)
    assert "lost or found" in model.explain(path, at=7.3).verdict


def test_a_clips_action_part_stays_on_the_face(model, studio):
    moved = np.abs(model.explain(studio / "unseen" / "nod.mp4").action_looks).max(axis=0)
    assert moved[32, 32] > 0 == moved[-6:, :6].max() == moved[-6:, -6:].max()
