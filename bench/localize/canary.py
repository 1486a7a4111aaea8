#!/usr/bin/env python3
"""Judges generated releases with `canary`, and counts the right verdicts.

Routes fail 1% of the time, except a slow one that fails 20% and is 5% of the traffic.
"""

from __future__ import annotations

import argparse
import subprocess
from dataclasses import dataclass
from random import Random

ROUTES: dict[str, float] = {
    "/home": 30,
    "/search": 25,
    "/cart": 15,
    "/checkout": 15,
    "/account": 10,
    "/report": 5,
}
MILLISECONDS = {"/home": 20, "/search": 60, "/cart": 35, "/checkout": 120, "/account": 30}


@dataclass(frozen=True)
class Trial:
    status: int  # The right exit status.
    requests: int = 2000  # Of the candidate, among 20,000.
    is_harder: bool = False  # The slow route is 40% of the candidate's traffic.
    more_failures: float = 0
    more_in_checkout: float = 0
    slower: float = 1


TRIALS = {
    "healthy": Trial(0),
    "harder": Trial(0, is_harder=True),
    "failing": Trial(1, more_failures=0.025),
    "one_route": Trial(1, more_in_checkout=0.15),
    "slower": Trial(1, slower=1.6),
    "few": Trial(3, requests=40),
}


def traffic(trial: Trial, seed: str) -> str:
    rng = Random(seed)
    harder = {**ROUTES, "/report": 95 * 40 / 60}
    lines = ["timestamp,version,route,region,status,duration_ms\n"]
    for number in range(20_000):
        is_new = rng.random() < trial.requests / 20_000
        mix = harder if is_new and trial.is_harder else ROUTES
        route = rng.choices(list(mix), list(mix.values()))[0]
        rate = 0.2 if route == "/report" else 0.01
        took = MILLISECONDS.get(route, 900) * rng.lognormvariate(0, 0.5)
        if is_new:
            rate += trial.more_failures + trial.more_in_checkout * (route == "/checkout")
            took *= trial.slower
        version, status = "1.1" if is_new else "1.0", 500 if rng.random() < rate else 200
        region = rng.choice(["eu", "us", "ap"])
        lines.append(f"{1_700_000_000 + number},{version},{route},{region},{status},{took:.1f}\n")
    return "".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", required=True)
    parser.add_argument("--seeds", type=int, default=100)
    parser.add_argument("--first-seed", type=int, default=1)
    args = parser.parse_args()
    right = dict.fromkeys(TRIALS, 0)
    for name, trial in TRIALS.items():
        for seed in range(args.first_seed, args.first_seed + args.seeds):
            command = [args.bin, "canary", "-", "--candidate", "version=1.1"]
            text = traffic(trial, f"{name} {seed}")
            done = subprocess.run(command, input=text, capture_output=True, text=True)
            right[name] += done.returncode == trial.status
            if done.returncode != trial.status:
                print(f"{name} {seed}: status {done.returncode}\n{done.stdout}{done.stderr}")
    print("canary:", *(f"{name}={count / args.seeds:.2f}" for name, count in right.items()))


if __name__ == "__main__":
    main()
