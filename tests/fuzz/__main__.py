"""Fuzzes the stub's parsers, with many more inputs than `make test`."""

import argparse
import sys

from fuzz.fuzzing import TARGETS, run_fuzzer

parser = argparse.ArgumentParser(prog="make fuzz ARGS=...", description=__doc__)
parser.add_argument("target", nargs="?", choices=TARGETS, help="default: all")
parser.add_argument("--runs", type=int, default=10_000_000)
parser.add_argument("--seed", type=int, default=0, help="default: a new one")
arguments = parser.parse_args()
for name in [arguments.target] if arguments.target else TARGETS:
    if run_fuzzer(name, arguments.runs, arguments.seed).returncode:
        sys.exit(f"fuzz_{name}.c found a fault")
