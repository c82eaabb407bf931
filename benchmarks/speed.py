"""Time every interface of mien beside its baseline, in one run. A ratio is the baseline over ours."""

import argparse
import compileall
from functools import partial
from pathlib import Path

import app
import app_requests
import commands
import live
import paper
import rescan
import scaling
import solver
import tenfold
import video
from timing import print_rows

import mien

USUAL = ["video", "rescan", "tenfold", "app", "app_requests", "solver"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data")
    parser.add_argument(
        "groups",
        nargs="*",
        default=USUAL,
        help=f"by default {', '.join(USUAL)}. Also live, commands, scaling, paper, "
        f"and the rows of video: {', '.join(video.TARGETS)}",
    )
    parser.add_argument("--peer", type=Path, help=f"a Python with {video.PEER}; by default one is made")
    parser.add_argument(
        "--profile", action="store_true", help="profile the scans that meet their targets too"
    )
    given = parser.parse_intermixed_args()
    scans = partial(video.rows, peer=given.peer, always_profile=given.profile)
    groups = {
        "video": partial(scans, names=video.TARGETS),
        **{name: partial(scans, names=[name]) for name in video.TARGETS},
        "rescan": partial(rescan.rows, always_profile=given.profile),
        **{
            one.__name__: one.rows
            for one in (tenfold, app, app_requests, solver, live, commands, scaling, paper)
        },
    }
    if unknown := set(given.groups) - set(groups):
        parser.error(f"no group is called {', '.join(sorted(unknown))}")
    compileall.compile_dir(Path(mien.__file__).parent, quiet=1)  # As pip does, though not for a checkout.
    for name in given.groups:
        print(f"\n{name}", flush=True)
        print_rows(groups[name](given.data.resolve()))


if __name__ == "__main__":
    main()
