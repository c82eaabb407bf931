"""Time the commands other than scan, beside a budget or the nearest simpler job."""

from pathlib import Path
from statistics import median

from inputs import FOLDER, TABLE_FPS, javanese_model, looped, run_uncached, table
from timing import row, run_mien, run_python

REPEATS = 5
HELP_BUDGET, PREDICT_BUDGET = 0.3, 1.5
READ_TABLES = "import pandas, sys\nfor path in sys.argv[1:]: pandas.read_csv(path)"


def typical(run, *arguments) -> float:
    return median(run(*arguments).seconds for _ in range(REPEATS))


def video_rows(data: Path) -> list[dict]:
    model, examples = javanese_model(data), data / "javanese" / "manifest.csv"
    clip, video = min(examples.parent.glob("*.mp4")), looped(data / "portrait.mp4", 5)
    predict = typical(run_uncached, "predict", model, clip)
    explain = run_uncached("explain", model, clip, "-o", FOLDER / "why.png")
    fit, evaluate = run_mien("fit", examples, "-o", FOLDER / "again.mien"), run_mien("evaluate", examples)
    report = run_uncached("scan", model, video, "--report", FOLDER / "report.html")
    return [
        row("--help, s", typical(run_mien, "--help"), HELP_BUDGET, "1×"),
        row("predict, one clip, s", predict, PREDICT_BUDGET, "1×"),
        row("explain, against predict, s", explain.seconds, predict),
        row("evaluate javanese, against fit, tracks cached, s", evaluate.seconds, fit.seconds),
        row("scan --report, against scan, s", report.seconds, run_uncached("scan", model, video).seconds),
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
    return [*video_rows(data), *table_rows(data)]
