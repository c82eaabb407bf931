import mien
from mien.viewer.colours import BUILT_IN, colours_of


def test_every_built_in_action_has_a_colour_of_its_own():
    assert list(BUILT_IN) == mien.builtin().actions


def test_twelve_actions_have_twelve_colours():
    assert sorted(colours_of([*"abcdefghij", "smile", "blink"])) == list(range(12))
