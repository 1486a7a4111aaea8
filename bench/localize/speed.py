#!/usr/bin/env python3
"""Measures the CPU time and memory of localize on large inputs, in turn with any peers."""

from __future__ import annotations

import argparse
import gzip
import itertools
import os
import re
import shlex
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random
from statistics import median

from rules import Condition
from scenarios import SCENARIOS, Cause, World, choice, labels, lognormal

SHOP = Path(__file__).resolve().parents[2] / "examples/shop-traces.jsonl.gz"
SHOP_COPIES = 37


def million(scenario: str) -> Iterator[str]:
    return itertools.islice(SCENARIOS[scenario].build(Random(1)).lines("speed"), 1_000_001)


def wide() -> Iterator[str]:
    """300 columns by 20,000 rows, with three causes and 2% noise."""
    sizes = itertools.cycle([2, 3, 5, 5, 10, 20, 40])
    blocks = [choice(name, labels("v", next(sizes)), 1.0) for name in labels("c", 270)]
    blocks += [lognormal(name, 100, 1.0) for name in labels("n", 30)]
    a, b, c, d, e, f = (Condition(f"c{column}", "=", "v2") for column in (3, 74, 111, 200, 33, 251))
    causes = [Cause((a, b, c)), Cause((d, e), 0.6), Cause((Condition("n7", ">", 500), f))]
    return itertools.islice(World(blocks, causes, 0.02).lines("wide"), 20_001)


def gigabyte() -> Iterator[str]:
    """The shop's traces again and again, later and under other ids."""
    for copy in range(SHOP_COPIES):
        with gzip.open(SHOP, "rt", encoding="utf-8") as lines:
            for line in lines:
                line = re.sub(r'(?<="traceId":")..', f"{copy + 1:02x}", line)
                line = re.sub(r'(?<="app.order.id","value":{"stringValue":")', f"{copy}-", line)
                yield re.sub(r'(?<=TimeUnixNano":")\d{8}', str(17_982_200 + 2 * copy), line)


INPUTS: dict[str, Callable[[], Iterator[str]]] = {
    "speed": lambda: million("speed"),
    "skewed": lambda: million("skewed"),
    "wide": wide,
    "otlp": gigabyte,
}


def cost(command: str, path: Path, verdicts: tuple[int, ...] = (0,)) -> tuple[float, float]:
    """CPU seconds and peak megabytes."""
    words = [str(path) if word == "FILE" else word for word in shlex.split(command)]
    child = subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if os.waitstatus_to_exitcode(status) not in verdicts:
        raise SystemExit(f"{command} failed on {path}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("input", choices=INPUTS)
    parser.add_argument("--bin", required=True)
    parser.add_argument("--peer", action="append", default=[], help="a command, with FILE in it")
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()
    commands = [f"{args.bin} localize FILE --format json", *args.peer]
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "traces")
        with path.open("w", encoding="utf-8") as out:
            out.writelines(INPUTS[args.input]())
        runs = [[cost(command, path) for command in commands] for _ in range(args.runs)]
    for command, costs in zip(commands, zip(*runs, strict=True), strict=True):
        seconds, megabytes = zip(*costs, strict=True)
        print(f"{median(seconds):6.2f} s {max(megabytes):5.0f} MB  {command}")


if __name__ == "__main__":
    main()
