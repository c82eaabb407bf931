import pickle

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from mien.errors import MienError
from mien.estimators import METHODS, CHiSLRClassifier, LeastSquaresClassifier, SLRClassifier, clips


@pytest.fixture(params=METHODS)
def taught(request, planted):
    return METHODS[request.param]().fit(planted.X, planted.y)


@pytest.fixture
def tests(taught, planted):
    return planted.action + planted.rest if taught.has_low_rank else planted.action


def test_finds_the_planted_actions(taught, tests, planted):
    assert taught.predict(tests).tolist() == planted.truth.tolist()


def test_summed_coefficients_find_them_too(taught, tests, planted):
    assert taught.set_params(rule="coefficients").predict(tests).tolist() == planted.truth.tolist()


def test_parts_add_up_and_the_action_part_is_the_action(taught, tests, planted):
    for clip, action, parts in zip(tests, planted.action, taught.decompose(tests), strict=True):
        np.testing.assert_allclose(parts.action + parts.low_rank + parts.error, clip.T, atol=1e-9)
        np.testing.assert_allclose(parts.action, taught.dictionary_.atoms @ parts.coefficients, atol=1e-9)
        assert np.linalg.norm(parts.action - action.T) < 0.35 * np.linalg.norm(action)
        assert parts.low_rank.any() == taught.has_low_rank


@pytest.mark.parametrize("scale", [1e-6, 1e6])
def test_scores_ignore_the_scale_of_the_features(taught, tests, scale):
    np.testing.assert_allclose(taught.class_scores(scale * tests), taught.class_scores(tests), atol=0.02)


def test_ragged_clips_keep_their_order_across_batches(taught, tests, monkeypatch):
    ragged = [tests[0], tests[1][1:], tests[2], tests[3][2:], tests[4]]
    alone = np.vstack([taught.class_scores([clip]) for clip in ragged])
    monkeypatch.setattr(clips, "BATCH_NUMBERS", 2 * tests[0].size)
    np.testing.assert_allclose(taught.class_scores(ragged), alone, atol=0.02)


def test_an_empty_clip_favours_no_class(taught):
    np.testing.assert_allclose(taught.predict_proba(np.zeros((1, 4, 80))), 1 / 3)


def test_survives_pickling(taught, tests):
    np.testing.assert_allclose(pickle.loads(pickle.dumps(taught)).transform(tests), taught.transform(tests))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("method", METHODS.values())
def test_passes_the_checks_of_scikit_learn(method):
    check_estimator(method())


def test_the_residual_rule_is_that_of_the_paper(planted):
    model = CHiSLRClassifier().fit(planted.X, planted.y)
    clip = planted.action[0] + planted.action[1] + planted.rest[0]
    (parts,) = model.decompose([clip])
    D, target = model.dictionary_.atoms, clip.T - parts.low_rank
    residuals = [
        np.linalg.norm(target - D[:, own] @ parts.coefficients[own])
        for own in (model.dictionary_.group_index == group for group in range(3))
    ]
    np.testing.assert_allclose(
        model.class_scores([clip])[0], 1 - residuals / np.linalg.norm(target), atol=1e-6
    )


def test_a_clip_with_no_coefficients_goes_to_the_nearest_class(planted):
    model = CHiSLRClassifier(lambda_l=0.01).fit(planted.X, planted.y)
    assert not model.transform(planted.action).any()
    assert model.predict(planted.action).tolist() == planted.truth.tolist()
    assert model.predict_proba(planted.action).max() < 0.35


@pytest.mark.parametrize("name", ["c-hislr", "slr", "c-hilasso"])
def test_nonnegative_tells_an_action_from_its_opposite(name, planted):
    up = planted.X[0]
    model = METHODS[name](nonnegative=True).fit([up, -up], ["up", "down"])
    assert model.predict([-up, up]).tolist() == ["down", "up"]
    assert model.transform([up]).min() == 0


@pytest.mark.parametrize(
    "model", [CHiSLRClassifier(solver="paper"), SLRClassifier(solver="paper", lasso_iter=3)]
)
def test_the_iteration_of_the_paper_classifies(model, planted):
    tests = (planted.action + planted.rest)[:3]
    assert model.fit(planted.X, planted.y).predict(tests).tolist() == planted.truth[:3].tolist()


def test_works_in_a_search_and_a_pipeline(planted):
    search = GridSearchCV(CHiSLRClassifier(), {"lambda_g": [1, 4.5]}, cv=3).fit(list(planted.X), planted.y)
    assert search.best_score_ == 1
    pipeline = make_pipeline(SLRClassifier(), LogisticRegression(alpha=0.01)).fit(planted.X, planted.y)
    assert pipeline.score(planted.action, planted.truth) == 1


def test_two_classes_have_one_decision_and_two_scores(planted):
    model = LeastSquaresClassifier().fit(planted.X[:2], planted.y[:2])
    assert np.sign(model.decision_function(planted.X[:2])).tolist() == [1, -1]
    assert model.class_scores(planted.X[:2]).shape == (2, 2)


def test_zero_frames_give_no_atoms():
    model = SLRClassifier().fit([[[0, 0], [3, 4]], [[0, 2]]], ["a", "b"])
    np.testing.assert_allclose(model.dictionary_.atoms.T, [[0.6, 0.8], [0, 1]])
    assert model.atom_clips_.tolist() == [0, 1]


@pytest.mark.parametrize(
    ("X", "cause"),
    [
        ([np.ones((2, 3)), np.zeros((2, 3))], "every frame of 'b' is zero"),
        ([np.ones((2, 3)), np.ones((2, 4))], "clip 1 has shape"),
        ([np.ones((2, 3)), np.ones((0, 3))], "clip 1 has shape"),
        (np.ones((2, 2, 3, 3)), "frames × features"),
        ([np.ones((2, 3)), np.full((1, 3), np.nan)], "NaN"),
        (np.ones((3, 2, 3)), "inconsistent numbers"),
    ],
)
def test_bad_clips_are_refused(X, cause):
    with pytest.raises(ValueError, match=cause):
        SLRClassifier().fit(X, ["a", "b"])


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("slr", {"rule": "vote"}, "rule"),
        ("slr", {"solver": "slow"}, "solver"),
        ("slr", {"solver": "paper", "nonnegative": True}, "nonnegative"),
        ("c-hislr", {"lambda_l": 0}, "lambda_l"),
        ("c-hislr", {"lambda_g": -1}, "lambda_g"),
        ("src", {"sparsity": 35}, "sparsity"),
        ("ridge", {"lambda_r": np.nan}, "lambda_r"),
        ("c-hilasso", {"alpha": 0}, "alpha"),
    ],
)
def test_bad_options_are_refused_when_teaching(name, options, cause, planted):
    with pytest.raises(MienError, match=cause):
        METHODS[name](**options).fit(planted.X, planted.y)
