from urllib.parse import urlsplit

import httpx2
import pytest
from actors import perform

from mien.app.contents import id_of

ADDRESSES = ["/", "/api/state", "/app/web/main.js", "/viewer/web/player.js", "/api/piece", "/nothing"]


@pytest.fixture
def stranger(client):
    del client.http.headers["Authorization"]
    return client.http


def test_everything_needs_the_token(stranger):
    for address in ADDRESSES:
        for query in ({}, {"token": ""}, {"token": "é"}):
            assert stranger.get(address, params=query).status_code == 403
    for route in stranger.app.routes:
        if "POST" in (getattr(route, "methods", None) or ()):
            assert stranger.post(route.path, json={}).status_code == 403


def test_the_token_becomes_a_cookie_that_no_script_or_other_site_can_use(client, stranger):
    page = stranger.get("/", params={"token": client.keys.token})
    assert page.status_code == 200 and "default-src 'self'" in page.headers["Content-Security-Policy"]
    assert {"HttpOnly", "SameSite=Strict"} <= set(page.headers["Set-Cookie"].split("; "))
    assert stranger.get("/api/state").status_code == 200


def test_the_browsers_ticket_works_once(client, stranger):
    address = f"/?token={client.keys.ticket}"
    assert stranger.get(address).status_code == 200
    stranger.cookies.clear()
    assert stranger.get(address).status_code == 403


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "rebound.invalid:1"}, 403),
        ({"Host": "127.0.0.1.rebound.invalid"}, 403),
        ({"Origin": "http://other.invalid"}, 403),
        ({"Origin": "http://127.0.0.1:2"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Origin": "http://127.0.0.1:1", "Sec-Fetch-Site": "same-origin"}, 200),
        ({"Host": "localhost:9", "Origin": "http://localhost:9"}, 200),
    ],
)
def test_host_and_origin_are_checked_even_with_the_token(client, headers, status):
    assert client.http.get("/api/state", headers=headers).status_code == status


def test_only_the_folders_recordings_and_those_that_its_marks_name_are_served(connect, folder):
    for name in ("named.csv", "private.csv"):
        perform(folder.parent / name, 2)
    (folder / "marks.csv").write_text("path,label,start,end\n../named.csv,sneer,0.5,1\n")
    client = connect(folder)

    def status(recording):
        return client.http.get("/api/piece", params={"recording": recording, "second": 0}).status_code

    assert [status(id_of(name)) for name in ("a.csv", "../named.csv", "../private.csv")] == [200, 200, 404]
    assert status("../private.csv") == 404
    outside = client.row("sneer", 0, 1, "../private.csv")
    assert client.send("change_marks", name="Mark", changes=[[None, outside]]).status_code == 400
    assert client.http.post("/api/coding", json={"name": "../private.csv"}).status_code == 404
    enrolment = {"name": "../private.csv", "gesture": "pout", "prompts": [], "talk": [0, 1]}
    assert client.http.post("/api/enrolment", json=enrolment).status_code == 404
    assert client.http.post("/api/check", json={"name": "../private.csv"}).status_code == 404
    assert client.http.get("/api/exported", params={"id": id_of(str(folder / "a.csv"))}).status_code == 404
    assert client.http.get("/app/web/%2e%2e/api.py").status_code == 404


@pytest.mark.parametrize(
    "row",
    [
        {"start": 3, "end": 2},
        {"start": -1},
        {"start": "nan"},
        {"end": None},
        {"end": 1e9},
        {"label": " "},
        {"label": "a\0"},
        {"label": 7},
        {"face": "middle"},
        {"notes": {"label": "twice"}},
    ],
)
def test_an_edit_that_would_spoil_the_manifest_is_refused(client, saved, row):
    changes = [[None, client.row("sneer", 2, 3) | row]]
    assert client.send("change_marks", name="Mark", changes=changes).status_code == 400
    assert saved() == []


def test_a_tab_of_another_folder_cannot_write_here(client):
    body = {"id": "1", "study": ["other"], "kind": "add_action", "given": {"name": "pout"}}
    recording = {"study": ["other"], "gesture": "pout", "data": ""}
    for noun, sent in {"edit": body, "recording": recording}.items():
        refusal = client.http.post(f"/api/{noun}", json=sent)
        assert refusal.status_code == 503 and "another folder" in refusal.text


def test_the_command_prints_its_address_and_names_a_port_in_use(serve, folder, capfd):
    address = serve(folder).address
    assert address.startswith("http://127.0.0.1:") and httpx2.get(address, trust_env=False).status_code == 200
    assert serve(folder, urlsplit(address).port).wait(60) == 2
    assert "cannot be used" in capfd.readouterr().err
