"""Time every interface of mien beside its baseline, in one run. A ratio is the baseline over ours."""

import argparse
import compileall
from functools import partial
from pathlib import Path

import commands
import live
import paper
import rescan
import scaling
import solver
import video
from timing import print_rows

import mien


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data")
    parser.add_argument(
        "groups", nargs="*", help="video, rescan, live, commands, scaling, solver or paper; or else all"
    )
    parser.add_argument("--peer", type=Path, help=f"a Python with {video.PEER}; by default one is made")
    given = parser.parse_intermixed_args()
    groups = {
        "video": partial(video.rows, peer=given.peer),
        "rescan": rescan.rows,
        "live": live.rows,
        "commands": commands.rows,
        "scaling": scaling.rows,
        "solver": solver.rows,
        "paper": paper.rows,
    }
    if unknown := set(given.groups) - set(groups):
        parser.error(f"no group is called {', '.join(sorted(unknown))}")
    compileall.compile_dir(Path(mien.__file__).parent, quiet=1)  # As pip does, though not for a checkout.
    for name in given.groups or groups:
        print(f"\n{name}", flush=True)
        print_rows(groups[name](given.data.resolve()))


if __name__ == "__main__":
    main()
