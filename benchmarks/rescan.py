"""Time a newly taught model on half an hour that is cached, beside the first scan of it."""

import os
import shutil
from pathlib import Path

from inputs import FOLDER, conversation, conversation_marks, empty_cache
from stages import described, stages_of
from timing import row, run_mien, typical


def rows(data: Path, always_profile: bool) -> list[dict]:
    """The first new model has its texture measured in the cached tracks. Later ones find that cached too."""
    video, marks, model = conversation(data, 1800), FOLDER / "grins.csv", FOLDER / "grin.mien"
    smiles, found = conversation_marks(data, video, 1).query("label == 'smile'"), []
    with empty_cache() as scanned:
        first = run_mien("scan", video, **scanned)

        def on_a_copy(run):
            with empty_cache() as own:
                shutil.copytree(
                    scanned["MIEN_CACHE"], own["MIEN_CACHE"], copy_function=os.link, dirs_exist_ok=True
                )
                return run("scan", model, video, **own)

        for name, count in ("first", 3), ("next", 4):
            smiles[:count].assign(label="grin").to_csv(marks, index=False)
            run_mien("fit", marks, "--add-to", "builtin", "-o", model, "--force", **scanned)
            cost = typical(lambda: on_a_copy(run_mien))
            found.append(row(f"half an hour, the {name} new model, s", cost.seconds, first.seconds, "10×"))
            if always_profile or found[-1]["met"] != "yes":
                found[-1]["profile"] = described(on_a_copy(stages_of), cost)
            run_mien("scan", model, video, **scanned)
    return found
