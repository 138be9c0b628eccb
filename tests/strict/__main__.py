"""`make mutate`: removes each hardware precaution in turn. The model must fail."""

import argparse
import re
import sys
from concurrent.futures import ProcessPoolExecutor

from harness import build
from pistub.boards import BOARDS
from strict.mutation import EXEMPTION, find_sites, find_violation, run_mutant


def main():
    parser = argparse.ArgumentParser(prog="make mutate ARGS=", description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="for FILE:LINE: TEXT")
    pattern = parser.parse_args().pattern
    sites = [site for site in find_sites() if re.search(pattern, str(site))]
    if not sites:
        return f"No precaution matches {pattern!r}."
    mutable_sites = [site for site in sites if not site.is_exempt]

    boards = list(BOARDS.values())
    kernels = [build.make_kernel(board) for board in boards]
    missed_count = 0
    with ProcessPoolExecutor() as pool:
        for board, violation in zip(boards, pool.map(find_violation, boards, kernels)):
            if violation:
                return f"The unchanged {board.name} stub has a violation: {violation}"
        for site, result in zip(mutable_sites, pool.map(run_mutant, mutable_sites)):
            verdict = f"{result[0].name} {result[1].rule}" if result else "MISSED"
            print(f"{verdict:26}{site}", flush=True)
            missed_count += not result
    print(
        f"{len(mutable_sites) - missed_count} caught, {missed_count} missed,"
        f" {len(sites) - len(mutable_sites)} marked `{EXEMPTION}`"
    )
    return 1 if missed_count else 0


if __name__ == "__main__":
    sys.exit(main())
