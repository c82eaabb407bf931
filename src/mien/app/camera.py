"""The addresses of the camera screen. Pictures and recordings come in base 64."""

import base64
from functools import partial

from starlette.exceptions import HTTPException

from mien.app import enrolling
from mien.app.contents import id_of
from mien.app.learner import Learner
from mien.app.rows import Json
from mien.app.study import Study
from mien.app.watching import Watcher


class CameraApi:
    """As `mien.app.api.Api`, each public method answers one address."""

    def __init__(self, study: Study, learner: Learner) -> None:
        self._study, self._learner, self._watcher = study, learner, Watcher()

    def post_picture(self, page: str, time: float, data: str) -> Json:
        return self._watcher.push(page, self._learner.taught.model, base64.b64decode(data), time)

    def post_unwatch(self, page: str) -> None:
        self._watcher.forget(page)

    def post_gesture(self, name: str) -> str:
        """The name as it will be marked, if a gesture can be enrolled here."""
        return enrolling.gesture_name(self._study.contents, name)

    def post_recording(self, study: list[str], gesture: str, data: str) -> Json:
        self._study.require_same(study)
        name = enrolling.keep(self._study.contents, gesture, base64.b64decode(data, validate=True))
        self._study.refresh(relist=True)
        return {"name": name, "id": id_of(name)}

    def post_enrolment(self, name: str, gesture: str, prompts: list[float], talk: list[float]) -> None:
        """Mark a recording. Asked again, it adds nothing."""
        contents, name, (start, end) = self._study.contents, self._listed(name), talk
        gesture = enrolling.gesture_name(contents, gesture)
        rows = enrolling.find_marks(contents, name, gesture, prompts, (start, end))
        self._study.commit(f"enrol {id_of(name)}", partial(enrolling.enrolment, rows=rows))
        self._learner.notice()

    def post_check(self, name: str) -> Json:
        return enrolling.check(self._study.contents, self._listed(name))

    def _listed(self, name: str) -> str:
        if name not in self._study.contents.listing.recordings:
            raise HTTPException(404, "That recording is no longer in the folder.")
        return name
