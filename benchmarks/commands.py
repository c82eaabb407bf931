"""Time start-up and OpenFace tables, beside a budget or the nearest simpler job."""

from pathlib import Path

from inputs import FOLDER, TABLE_FPS, run_uncached, table
from timing import row, run_mien, run_python, typical

HELP_BUDGET, PREDICT_BUDGET = 0.3, 1.5
READ_TABLES = "import pandas, sys\nfor path in sys.argv[1:]: pandas.read_csv(path)"


def start_rows(data: Path) -> list[dict]:
    model, clip = FOLDER / "javanese.mien", min((data / "javanese").glob("*.mp4"))
    run_mien("fit", data / "javanese" / "manifest.csv", "-o", model)
    predict = typical(lambda: run_uncached("predict", model, clip))
    return [
        row("--help, s", typical(lambda: run_mien("--help")).seconds, HELP_BUDGET, "1×"),
        row("predict, one clip, s", predict.seconds, PREDICT_BUDGET, "1×"),
    ]


def table_rows(data: Path) -> list[dict]:
    examples, model = data / "buhmap" / "manifest.csv", FOLDER / "buhmap.mien"
    hour = table(0, 0, 3600 * TABLE_FPS)
    read_all = run_python("-c", READ_TABLES, *examples.parent.glob("*.csv")).seconds
    return [
        row(f"{work}, against pandas reading, s", run_uncached(*arguments).seconds, baseline)
        for work, arguments, baseline in [
            ("fit 320 tables", ("fit", examples, "-o", model), read_all),
            ("predict 320 tables", ("predict", model, examples), read_all),
            ("evaluate 320 tables", ("evaluate", examples), read_all),
            ("scan an hour's table", ("scan", model, hour), run_python("-c", READ_TABLES, hour).seconds),
        ]
    ]


def rows(data: Path) -> list[dict]:
    return [*start_rows(data), *table_rows(data)]
