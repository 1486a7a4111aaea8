#!/usr/bin/env python3
"""Replays generated traces through `watch`: how soon a slow rollout is found, and false alarms."""

from __future__ import annotations

import argparse
import itertools
import json
import subprocess
import tempfile
from pathlib import Path
from random import Random
from typing import Any

from slowness import SCENARIOS, Request, World, make_world

FAULTY = ("rollout", "slight", "version_input", "n_plus_one", "database")
HEALTHY = ("healthy", "slow_route", "mix_shift", "periodic", "skewed_canary")


def world_of(scenario: str, seed: int) -> World:
    rng = Random(f"stream {scenario} {seed}")
    while True:
        world = make_world(rng)
        try:
            SCENARIOS[scenario](world, rng)
        except IndexError:
            continue
        return world


def replay(args: argparse.Namespace, scenario: str, seed: int) -> tuple[list[Any], list[int], str]:
    """The announcements, how many traces were affected up to each trace, and the true origin."""
    world = world_of(scenario, seed)
    affected = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "traces.jsonl"
        with path.open("w") as out:
            for number in range(args.traces):
                request = Request(world, f"{scenario} {seed} {number}", number / args.traces)
                out.write(request.otlp(f"{number + 1:032x}"))
                affected.append(
                    any(f.service in request.reached and request.meets(f) for f in world.faults)
                )
        command = [args.bin, "watch", "--replay", str(path), "--format", "json"]
        output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    events = [json.loads(line) for line in output.splitlines()]
    found = [event for event in events if event["event"] == "slowdown"]
    origin = world.faults[0].service if world.faults else ""
    return found, list(itertools.accumulate(affected, initial=0)), origin


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", required=True)
    parser.add_argument("--traces", type=int, default=4000, help="in each stream")
    parser.add_argument("--seeds", type=int, default=4, help="for each of five kinds of stream")
    parser.add_argument("--first-seed", type=int, default=1)
    args = parser.parse_args()
    seeds = range(args.first_seed, args.first_seed + args.seeds)
    lags, missed, wrong, alarms = [], 0, 0, 0
    for scenario, seed in itertools.product(FAULTY, seeds):
        found, affected, origin = replay(args, scenario, seed)
        right = [affected[event["trace"]] for event in found if event["rule"]["origin"] == origin]
        print(f"{scenario} {seed}: announced after {right} of {affected[-1]} affected traces")
        lags += right[:1]
        missed += not right
        wrong += len(found) - len(right)
    for scenario, seed in itertools.product(HEALTHY, seeds):
        found, _, _ = replay(args, scenario, seed)
        for event in found:
            print(f"{scenario} {seed}: false alarm: {event['title']}. {event['details'][0]}")
        alarms += len(found)
    lags.sort()
    print(
        f"slow streams: median_lag={lags[len(lags) // 2]} worst_lag={lags[-1]} missed={missed}"
        f" wrong_origins={wrong} alarms={alarms} streams={len(HEALTHY) * args.seeds}"
    )


if __name__ == "__main__":
    main()
