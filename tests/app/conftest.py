import csv
import itertools
import signal
import subprocess
import sys
import time
from contextlib import closing

import pytest
from actors import perform
from starlette.testclient import TestClient

import mien
from mien.app.api import Api
from mien.app.security import Keys
from mien.app.server import application
from mien.app.study import Study

SNEERS = [("sneer", start, start + 1) for start in (2, 7, 12, 17, 22, 27)]


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never came about"
        time.sleep(0.05)
    return result


@pytest.fixture
def until():
    return wait_for


@pytest.fixture
def folder(tmp_path):
    """A study of one table, in which someone sneers every five seconds from 2 s on."""
    (path := tmp_path / "study").mkdir()
    perform(path / "a.csv", 30, SNEERS)
    return path


@pytest.fixture
def saved(folder):
    """Gives the cells of marks.csv as it is on disk now."""

    def read(*columns, folder=folder):
        path, columns = folder / "marks.csv", columns or ("label", "start", "end")
        rows = csv.DictReader(path.read_text("utf-8").splitlines() if path.exists() else [])
        return [
            tuple(float(row[one]) if one in ("start", "end") else row[one] for one in columns) for row in rows
        ]

    return read


class Client:
    """Asks the application what the page would."""

    numbers = itertools.count()

    def __init__(self, folder):
        self.study, self.keys = Study(folder, mien.builtin().actions), Keys()
        self.api = Api(self.study)
        headers = {"Authorization": f"token {self.keys.token}"}
        self.http = TestClient(application(self.api, self.keys, 1), "http://127.0.0.1:1", headers=headers)

    def close(self):
        self.api.close()

    def get(self, noun, **query):
        return self._checked(self.http.get(f"/api/{noun}", params=query))

    def post(self, noun, **body):
        return self._checked(self.http.post(f"/api/{noun}", json=body))

    def send(self, kind, identity=None, **given):
        body = {
            "id": identity or f"e{next(self.numbers)}",
            "study": self.study.ids,
            "kind": kind,
            "given": given,
        }
        return self.http.post("/api/edit", json=body)

    def edit(self, kind, **given):
        return self._checked(self.send(kind, **given))

    @staticmethod
    def row(label, start, end, path="a.csv", **cells):
        return {"path": path, "face": 1, "label": label, "start": start, "end": end, **cells}

    def mark(self, *row, **cells):
        return self.edit("change_marks", name="Mark", changes=[[None, self.row(*row, **cells)]])

    def settled(self):
        def state():
            now = self.get("state")
            return now["isTaught"] and all(one["isCurrent"] for one in now["recordings"]) and now

        return wait_for(state)

    def id_of(self, name="a.csv"):
        return next(one["id"] for one in self.get("state")["recordings"] if one["name"] == name)

    def found(self, label, name="a.csv"):
        """The whole seconds at which unanswered events start."""
        self.settled()
        events = self.get("timeline", recording=self.id_of(name))["found"]
        return sorted(round(one["start"]) for one in events if one["label"] == label)

    def export(self, kind, **options):
        self.settled()
        return [self.study.folder / file["name"] for file in self.post("export", kind=kind, **options)]

    @staticmethod
    def _checked(response):
        assert response.status_code == 200, response.text
        return response.json()


@pytest.fixture
def connect():
    """Opens folders in this process."""
    clients = []
    yield lambda folder: clients.append(Client(folder)) or clients[-1]
    for client in clients:
        client.close()


@pytest.fixture
def client(connect, folder):
    return connect(folder)


@pytest.fixture
def serve():
    """Runs `mien app`, and gives the process with the ``address`` that it printed."""
    processes = []

    def start(target, port=0):
        command = [sys.executable, "-m", "mien", "app", target, "--port", str(port), "--no-browser"]
        processes.append(process := subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        with closing(process.stdout):
            process.address = process.stdout.readline().strip()
        return process

    yield start
    for process in processes:
        if process.poll() is None:
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 0
