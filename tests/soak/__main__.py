"""make soak [ARGS="--board pi2 --kills 100 --steps 0"]"""

import argparse
import collections
from contextlib import closing

from harness import build
from harness.client import PacketClient
from harness.pi import Pi
from pistub.boards import BOARDS
from soak.kills import kill_repeatedly
from soak.stack_usage import StackMonitor
from soak.steps import PROGRAM, step_repeatedly

REPORT_COUNT = 10


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--board", choices=BOARDS, default="pi1")
    parser.add_argument("--kills", type=int, default=1000)
    parser.add_argument("--steps", type=int, default=1_000_000)
    parser.add_argument("--first-seed", type=int, default=0)
    options = parser.parse_args()
    board = BOARDS[options.board]
    elf = build.compile_program(board, PROGRAM)
    with closing(Pi(board, build.make_image(board, build.make_kernel(board)))) as pi:
        pi.wait_for_stub()
        stack = StackMonitor(pi)
        seeds = range(options.first_seed, options.first_seed + options.kills)
        run_kills(pi, elf, seeds)
        with PacketClient(pi.port) as client:
            run_steps(client, pi, elf, options.steps, stack)


def run_kills(pi, elf, seeds):
    jobs = collections.Counter()

    def report(seed, job):
        jobs[job.split(" /")[0]] += 1
        if jobs.total() % max(1, len(seeds) // REPORT_COUNT) == 0:
            print(f"{jobs.total():,} kills, to seed {seed}", flush=True)

    kill_repeatedly(pi, elf, seeds, report)
    print(f"The program survived {jobs.total():,} kills: {dict(jobs)}")


def run_steps(client, pi, elf, count, stack):
    depths = []

    def report(step_count):
        if step_count % max(1, count // REPORT_COUNT) == 0:
            depths.append(stack.get_max_depth())
            del pi.capture.sent[:], pi.capture.received[:]
            used = f"{depths[-1]} of {stack.size} bytes"
            print(f"{step_count:,} steps; the stack has used {used}", flush=True)

    step_repeatedly(client, pi, elf, count, report)
    assert len(set(depths)) <= 1, "the stub's stack grows"


main()
