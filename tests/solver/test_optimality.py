import warnings

import numpy as np
import pytest
from solver.problems import Case, planted

from mien.solver import ConvergenceWarning, Dictionary, decompose

SHAPES = [(14, 8, 3), (8, 24, 3), (12, 12, 1), (6, 30, 1), (3, 10, 7)]


def assert_certified(case, result, optimum):
    assert result.objective == pytest.approx(case.objective(result.coefficients), rel=1e-6)
    assert result.gap >= 1 - optimum / result.objective - 1e-12
    assert not case.nonnegative or result.coefficients.min() >= 0


@pytest.mark.parametrize("nonnegative", [False, True])
@pytest.mark.parametrize("lambda_g", [0, 0.1, 1.5])
@pytest.mark.parametrize("shape", SHAPES)
def test_agrees_with_cvxpy_and_never_understates_its_error(shape, lambda_g, nonnegative):
    case = planted(*shape, coherence=1, lambda_l=5, lambda_g=lambda_g, nonnegative=nonnegative)
    optimum = case.optimum()
    exact = case.solve(tol=1e-7)
    assert exact.converged and exact.coefficients.any()
    assert exact.objective == pytest.approx(optimum, rel=2e-6)
    assert_certified(case, exact, optimum)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        for steps in (1, 2, 5, 10, 20, 1000):
            assert_certified(case, case.solve(max_iter=steps), optimum)


def awkward(kind):
    Y, D, groups = planted(10, 16, 4, seed=1)[:3]
    return {
        "zero atoms": Case(Y, D * (np.arange(16) % 3 > 0), groups),
        "all atoms zero": Case(Y, 0 * D, groups),
        "duplicate atoms": Case(Y, D[:, np.arange(16) // 4], groups),
        "tall with duplicates": Case(Y, D[:, [0, 0, 1, 1, 2]], groups[:5]),
        "atoms of many sizes": Case(Y, D * np.geomspace(0.1, 10, 16), groups),
        "one atom": Case(Y, D[:, :1], groups[:1], 20),
        "one feature": Case(Y[:1], D[:1], groups, 20),
        "a group for each atom": Case(Y, D, np.arange(16), 6),
        "still clip": Case(Y[:, [0, 0, 0, 0]], D, groups),
        "repeated frames": Case(Y[:, [0, 0, 1, 1]], D[:, :6], groups[:6], 8),
        "a zero frame": Case(Y * [0, 1, 1, 1], D, groups),
        "the clip is atoms": Case(D[:, :3], D[:, :6], groups[:6], 10),
        "exact fit": Case(Y, D, groups, 1000, 0),
        "partly exact fit": Case(Y[:4, :].repeat(2, axis=1) + D[:4, :8], D[:4, :7], groups[:7], 20, 0, True),
        "no low-rank weight": Case(Y, D, groups, 0),
        "huge group weight": Case(Y, D, groups, 3, 1e4),
    }[kind]


@pytest.mark.filterwarnings("error::RuntimeWarning", "ignore:Solution may be inaccurate")
@pytest.mark.parametrize(
    "kind",
    [
        *("zero atoms", "all atoms zero", "duplicate atoms", "tall with duplicates", "atoms of many sizes"),
        *(
            "one atom",
            "one feature",
            "a group for each atom",
            "still clip",
            "repeated frames",
            "a zero frame",
        ),
        *("the clip is atoms", "exact fit", "partly exact fit", "no low-rank weight", "huge group weight"),
    ],
)
def test_degenerate_problems_reach_the_optimum(kind):
    case = awkward(kind)
    optimum = case.optimum()
    for tol in (1e-3, 1e-6):
        result = case.solve(tol=tol)
        assert result.converged
        assert result.objective == pytest.approx(case.objective(result.coefficients), rel=1e-6)
        assert result.objective * (1 - result.gap) <= optimum + 1e-9


def test_recovers_the_planted_group():
    case = planted(200, 24, 6, lambda_l=4, lambda_g=2)
    X = case.solve().coefficients
    assert X[case.groups == 1].any() and not X[case.groups != 1].any()


@pytest.mark.parametrize(("lambda_g", "frames"), [(0, 1), (1, 1), (0, 4), (2, 4)])
def test_working_sets_of_a_large_dictionary_miss_no_atom(lambda_g, frames):
    case = planted(60, 5000, frames, coherence=1, noise=1, lambda_g=lambda_g, nonnegative=True)
    result = case.solve(tol=1e-6)
    assert result.converged
    assert result.objective == pytest.approx(case.objective(result.coefficients), rel=1e-9)
    # A textbook dual point, checked against every atom.
    left, _, right = np.linalg.svd(case.Y - case.D @ result.coefficients, full_matrices=False)
    excess = np.maximum(case.lambda_l * case.D.T @ left @ right - 1.02, 0)
    assert max(np.linalg.norm(excess[case.groups == group]) for group in range(4)) <= lambda_g


def test_a_long_clip_whose_rest_loses_rank_does_not_stall():
    case = planted(60, 300, 20, seed=2, coherence=1, noise=0.5, lambda_l=8, lambda_g=3)
    assert case.solve(max_iter=300).converged


def test_slr_on_near_duplicate_atoms_has_no_slow_tail():
    result = planted(40, 200, 5, coherence=30, lambda_l=15, lambda_g=0).solve(tol=1e-8)
    assert result.converged and result.n_iter < 400


@pytest.mark.parametrize(("lambda_g", "tol", "optimum"), [(4.5, 1e-6, 83.3194), (0, 1e-6, 64.4453)])
def test_reaches_the_optimum_on_the_papers_action_unit_clip(shared_data, lambda_g, tol, optimum):
    data = np.load(shared_data / "mpi_16x16.npz")
    result = decompose(data["clip"], Dictionary(data["atoms"], data["groups"]), 15, lambda_g, tol=tol)
    assert result.converged
    assert result.objective == pytest.approx(optimum, abs=1e-4)


def sketched(kind, lambda_g):
    """Return a dictionary large enough for a sketch, whose atoms lie near a few directions."""
    d, n = (150, 900) if kind == "wide" else (500, 380)
    case = planted(d, n, 4, coherence=8, noise=0.5, lambda_l=6, lambda_g=lambda_g)
    frames = {"still clip": [0, 0, 0, 0], "one frame": [0]}.get(kind, slice(None))
    return case._replace(Y=case.D[:, :4] if kind == "the clip is atoms" else case.Y[:, frames])


@pytest.mark.filterwarnings("error::RuntimeWarning", "ignore::mien.solver.ConvergenceWarning")
@pytest.mark.parametrize("lambda_g", [0, 2])
@pytest.mark.parametrize("kind", ["tall", "wide", "still clip", "one frame", "the clip is atoms"])
def test_answers_from_a_sketch_are_certified_on_the_whole_dictionary(kind, lambda_g):
    case = sketched(kind, lambda_g)
    dictionary = Dictionary(case.D, case.groups)
    best = case.objective(decompose(case.Y, dictionary, *case[3:], tol=1e-6).coefficients)
    for steps in (1, 4, 14, 15, 20, 10_000):
        result = decompose(case.Y, dictionary, *case[3:], max_iter=steps)
        assert_certified(case, result, best)
        assert result.n_iter <= steps
    assert result.converged


def test_a_slow_clips_second_sketch_holds_what_its_atoms_add():
    certificates = []
    planted(500, 380, 4, coherence=2, noise=0.5, lambda_l=6).solve(callback=certificates.append)
    assert certificates[0].gap[0] < 0.01  # The first sketch alone leaves 0.04.
