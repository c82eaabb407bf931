import pytest
from numbered import write_numbered

# Time zero is at this pixel, and ten seconds take a thousand.
LEFT = 151
ROWS = {"ruler": 214, "smile": 240, "blink": 266, "locked": 292}


@pytest.fixture
def timeline(bench):
    bench.evaluate(
        """() => {
            const span = (id, start, end, kind, label = "smile") => ({ id, start, end, kind, label });
            const smiles = [span("a", 1, 2, "marked"), span("b", 4.013, 5, "found")];
            smiles.push(span("c", 7, 9, "found", "(missing)"));
            window.data = { duration: 10, lanes: [
                { id: "smile", label: "smile", colour: 0, spans: smiles },
                { id: "blink", label: "blink", colour: 1, spans: [span("d", 3, 3.2, "found", "blink")] },
                { id: "locked", label: "locked", locked: true },
            ] };
            below.style.width = "1152px";
            Object.assign(window, { timeline: new Timeline(below, { editable: true }), heard: [] });
            const pen = below.querySelector("canvas").getContext("2d");
            window.pixel = (x, y) => [...pen.getImageData(x, y, 1, 1).data];
            timeline.setData(data);
            timeline.draw();
            timeline.on("seek", (time) => heard.push(["seek", time]));
            timeline.on("select", (placed) => heard.push(["select", placed?.span.id]));
            for (const name of ["changing", "changed"]) {
                timeline.on(name, ({ lane, span, start, end, edge }) => {
                    heard.push([name, lane.id, span?.id, start, end, edge]);
                });
            }
        }"""
    )
    return bench


def drag(page, row, start, end, meanwhile=lambda: None):
    page.mouse.move(LEFT + 100 * start, ROWS[row])
    page.mouse.down()
    page.mouse.move(LEFT + 100 * end, ROWS[row], steps=2)
    meanwhile()
    page.mouse.up()


def heard(page, name):
    return [values for kind, *values in page.evaluate("heard") if kind == name]


def test_marks_are_made_moved_and_resized_on_frames(timeline, tmp_path):
    timeline.evaluate(
        "(path) => { timeline.footage = footageOf(path, 10) }",
        str(write_numbered(tmp_path / "v.mp4", 100, 10)),
    )
    expected = [
        (("blink", 6.03, 5.18), ["blink", None, 5.2, 6, "start"]),
        (("smile", 1.5, 2.03), ["smile", "a", 1.5, 2.5, "both"]),
        (("smile", 4.5, 5.5), ["smile", None, 4.5, 5.5, "end"]),
        (("smile", 4.02, 5.48), ["smile", None, 4, 5.5, "end"]),
        (("smile", 1, 2.72), ["smile", "a", 2, 2.7, "end"]),
        (("smile", 7.5, 8), ["smile", None, 7.5, 8, "end"]),
    ]
    for count, (gesture, _) in enumerate(expected, 1):
        drag(timeline, *gesture, lambda: timeline.evaluate("timeline.setData(structuredClone(data))"))
        timeline.wait_for_function(
            "(count) => heard.filter(([name]) => name === 'changed').length === count", arg=count
        )
    assert heard(timeline, "changed") == [change for _, change in expected]
    assert len(heard(timeline, "changing")) == 2 * len(expected)


def test_what_mien_found_is_adjusted_once_it_is_selected(timeline):
    drag(timeline, "smile", 4.5, 4.5)
    drag(timeline, "smile", 5, 5.5)
    assert heard(timeline, "changed") == [["smile", "b", 4.013, 5.5, "end"]]


def test_clicks_escape_and_locks_change_nothing(timeline):
    drag(timeline, "smile", 1.5, 3, lambda: timeline.keyboard.press("Escape"))
    drag(timeline, "locked", 1, 2)
    drag(timeline, "blink", 3.1, 3.11)
    drag(timeline, "smile", 8, 8)
    drag(timeline, "ruler", 2, 2)
    timeline.evaluate("timeline.editable = false")
    drag(timeline, "smile", 1.5, 3)
    assert heard(timeline, "changed") == []
    assert heard(timeline, "select") == [["a"], ["d"], [None]]
    assert heard(timeline, "seek") == [[8], [2]]


def test_the_view_outlasts_the_data_and_follows_the_selection(timeline):
    timeline.evaluate("timeline.setTime(2); timeline.zoom(5); timeline.select('a')")
    timeline.evaluate("timeline.setData({ ...data, duration: 20 })")
    assert timeline.evaluate("timeline.view") == pytest.approx({"start": 1.6, "end": 3.6})
    assert timeline.evaluate("[1, -1].map((way) => timeline.neighbour(way)?.span.id)") == ["d", None]
    view = timeline.evaluate("timeline.select(timeline.neighbour(1, 'smile').span.id); timeline.view")
    assert view["start"] < 4.013 < 5 < view["end"] == pytest.approx(view["start"] + 2)
    timeline.get_by_label("Show the whole recording").click()
    assert timeline.evaluate("timeline.view") == {"start": 0, "end": 20}


def test_marked_found_and_unseen_differ_in_light_and_dark(timeline):
    looks = []
    for scheme in ("light", "dark"):
        timeline.emulate_media(color_scheme=scheme)
        timeline.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
        looks += timeline.evaluate("[150, 450, 850].map((x) => String(pixel(x, 38)))")
    assert len(set(looks)) == 6


def test_one_frames_peak_is_seen_in_an_hour(timeline):
    is_drawn = timeline.evaluate(
        """() => {
            const values = new Float32Array(108000);
            values.fill(NaN, 0, 10800)[59430] = 1;
            const lane = { id: "a", label: "a", curve: { values, step: 1 / 30 } };
            timeline.setData({ duration: 3600, lanes: [lane] });
            timeline.draw();
            return [[550, 31], [553, 31], [553, 65], [50, 65]].map(([x, y]) => pixel(x, y)[3] > 100);
        }"""
    )
    assert is_drawn == [True, False, True, False]


def test_long_names_show_where_they_differ(timeline):
    labels = [f"eyebrows raised in a question, {side}" for side in ("left", "right")]
    labels += [f"a-long-study/participant-00{number}/video-of-the-first-session.mp4" for number in (1, 2)]
    timeline.evaluate(
        "(labels) => timeline.setData({ duration: 1, lanes: labels.map((label) => ({ id: label, label })) })",
        labels,
    )
    names = timeline.locator(".timeline-name")
    assert names.all_text_contents() == labels
    assert len({name.screenshot() for name in names.all()}) == 4
