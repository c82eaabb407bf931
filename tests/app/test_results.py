"""What is left of mien's events beside marks, how that is counted, and how the exports fit together."""

from xml.etree import ElementTree

import pandas as pd
import pytest
from actors import perform

from mien.app.importing import open_coding

TRIMMED = {"notes": {"replaces": "4.000 to 25.000"}}
REMAINDER = {"notes": {"replaces": "4.000 to 16.000", "continues": "yes"}}
REJECTED = {"action": "sneer"}
# Marks on an event from 4 to 25 s, what is left of it, and the summary's count, confirmed and seconds.
CASES = [
    ([("sneer", 13, 16, {})], [[4, 13], [16, 25]], [1, 1, 21]),
    ([("sneer", 5, 23, {})], [], [1, 1, 18]),
    ([("sneer", 13, 16, TRIMMED)], [], [1, 1, 3]),
    ([("sneer", 8, 10, {}), ("sneer", 18, 20, {})], [[4, 8], [10, 18], [20, 25]], [2, 2, 21]),
    ([("sneer", 4, 16, REMAINDER), ("sneer", 16, 19, {})], [[19, 25]], [1, 1, 21]),
    ([("sneer", 4, 16, {}), ("sneer", 16, 25, {})], [], [2, 2, 21]),
    ([("sneer", 24, 30, {})], [[4, 24]], [1, 1, 26]),
    ([("(none)", 13, 16, REJECTED)], [[4, 13], [16, 25]], [2, 0, 18]),
    ([("(none)", 4.5, 25, REJECTED)], [], [0, 0, 0]),
    ([("(coded)", 10, 30, {})], [], [0, 0, 0]),
    ([("(coded)", 13, 16, {})], [[4, 13], [16, 25]], [2, 0, 18]),
]


def test_a_short_mark_leaves_the_rest_of_an_event_and_they_count_once(client, folder):
    (scan := folder / "scan.csv").write_text("path,label,start,end,confidence\na.csv,sneer,4,25,0.8\n")
    open_coding(client.study, scan)
    client.settled()
    client.close()  # The scan's event stands in for the model's, so nothing need be learned.
    for marks, left, figures in CASES:
        changes = [[None, client.row(*row, **cells)] for *row, cells in marks]
        client.edit("change_marks", name="Mark", changes=changes)
        found = client.get("timeline", recording=client.id_of())["found"]
        asked = client.get("queue", action="sneer", every=1)["spans"]
        for events in (found, asked):
            assert [[one["start"], one["end"]] for one in events if one["label"] == "sneer"] == left, marks
        (row,) = (one for one in client.get("summary", by="recording")["rows"] if one["label"] == "sneer")
        assert [row["count"], row["confirmed"], row["total_duration"]] == pytest.approx(figures), marks
        client.edit("undo")


def test_exports_join_keep_their_names_and_credit_mien_with_its_own_tiers_only(client, folder):
    client.mark("sneer", 2, 3)
    (alone,) = client.export("elan")
    credits = {tier.get("TIER_ID"): tier.get("ANNOTATOR") for tier in ElementTree.parse(alone).iter("TIER")}
    assert (credits["mien face 1: sneer"], credits["confirmed face 1: sneer"]) == ("mien", None)
    perform(folder / "b.csv", 5, [("sneer", 2, 3)])
    client.study.refresh(relist=True)
    assert client.export("elan") == sorted(alone.parent.iterdir()) == [alone, alone.with_stem("events-b")]
    events, summary = (set(pd.read_csv(client.export(kind)[0])["path"]) for kind in ("events", "summary"))
    assert events == summary == {"../a.csv", "../b.csv"}
    client.edit("name_person", path="a.csv", face=1, name="Ann")
    assert set(pd.read_csv(client.export("summary", by="person")[0])["path"].dropna()) == {"../b.csv"}


def test_a_new_action_moves_no_key_and_has_a_colour_of_its_own(client):
    def listed():
        return [(one["name"], one["colour"]) for one in client.get("state")["actions"]]

    client.close()
    for add in (
        lambda: client.mark("sneer", 2, 3),
        lambda: client.edit("add_action", name="pout"),
        lambda: client.mark("curl", 7, 8),
    ):
        before, _ = listed(), add()
        assert listed()[:-1] == before
    before = listed()
    assert len(dict(map(reversed, before))) == len(before)
    client.edit("rename_action", name="sneer", to="snarl")
    assert listed() == [(name.replace("sneer", "snarl"), colour) for name, colour in before]
