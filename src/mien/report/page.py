"""Put data, and the modules that show it, into one HTML file that can reach no network."""

import base64
import hashlib
import json
import re
from pathlib import Path
from string import Template
from typing import Any

from mien.viewer import WEB

PAGE = Path(__file__).parent / "web"
# A module with a data address has no folder, so its imports go by bare file name, through an import map.
_FOLDERS_OF_IMPORT = re.compile(r'(?<= from ")\.[./\w]*/(?=\w+\.js")')


def page_showing(data: dict[str, Any]) -> str:
    """The whole page."""
    modules = {path.name: _address(path) for folder in (WEB, PAGE) for path in sorted(folder.glob("*.js"))}
    import_map = json.dumps({"imports": modules})
    return Template(_text(PAGE / "report.html")).substitute(
        style=_text(WEB / "viewer.css") + _text(PAGE / "report.css"),
        import_map=import_map,
        import_map_hash=base64.b64encode(hashlib.sha256(import_map.encode()).digest()).decode(),
        # With every < escaped, no label or file name can close the script element that holds the data.
        data=json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c"),
    )


def _address(module: Path) -> str:
    source = _FOLDERS_OF_IMPORT.sub("", _text(module))
    return f"data:text/javascript;base64,{base64.b64encode(source.encode()).decode()}"


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8")
