#!/usr/bin/env python3
"""Runs the benchmarks, and fails if a figure is below its target."""

import argparse
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import classifiers

BENCH = Path(__file__).resolve().parent
PROGRAM = BENCH.parent / "build" / "tracelore"

# These tests need --latency, or a webhook that their recordings lack.
STREAMING = "incremental|webhook"

Check = tuple[str, bool]


def summary(script: Path, *arguments: str, python: str = sys.executable) -> dict[str, float]:
    """Runs a benchmark and returns the NAME=NUMBER pairs of its last line."""
    command = [python, "-B", str(script), *arguments, "--bin", str(PROGRAM)]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    print(output, end="", flush=True)
    pairs = re.findall(r"(\w+)=([\d.]+)", output.splitlines()[-1])
    return {name: float(value) for name, value in pairs}


def check_tree(_: Path) -> Iterator[Check]:
    scenarios = ["--scenario", "S1", "S2", "S3", "S4"]
    figures = summary(BENCH / "localize/bench.py", "score", *scenarios, "--args=--method tree")
    yield "tree: F1 1.00 on S1 to S4", figures["min_f1"] == 1


def check_search(data: Path) -> Iterator[Check]:
    bench = BENCH / "localize/bench.py"
    fresh = ["--first-seed", "101"]
    figures = summary(bench, "score", *fresh)
    yield "search: mean F1 0.99", figures["mean_f1"] >= 0.99
    yield "search: worst scenario 0.95", figures["min_f1"] >= 0.95
    figures = summary(bench, "score", "--scenario", "null", "--seeds", "200", *fresh)
    yield "search: at most 2 rules in 200 causeless files", figures["null_false_rules"] <= 2
    figures = summary(bench, "detect", "--seeds", "9", *fresh)
    for scenario, faults in [("S1", 4), ("S2", 3), ("S3", 3)]:
        yield f"search: {scenario} from {faults} faults", figures[scenario] <= faults
    yield "search: no wrong answer before", figures["wrong_answers"] == 0
    if (data / "localize/public").is_dir():
        figures = summary(bench, "public", "--data", str(data / "localize/public"))
        yield "search: RobustSpot 0.86", figures["robustspot_f1"] >= 0.86
        yield "search: MixTgTe 1.00", figures["mixtgte_f1"] == 1
        figures = summary(BENCH / "localize/shop.py", "--data", str(data / "samples/otlp-shop"))
        yield "search: the shop's causes", (figures["found"], figures["false_rules"]) == (3, 0)


def check_watch(_: Path) -> Iterator[Check]:
    drift = BENCH / "localize/drift.py"
    figures = summary(drift, "replay")
    lags = [figures[f"lag{phase}"] for phase in range(1, 6)]
    yield "watch: right after 2,500 traces, or 3,500", max(lags[:4]) <= 2500 and lags[4] <= 3500
    yield "watch: 0.3 wrong rules in a run", figures["wrong_rules_per_run"] <= 0.3
    figures = summary(drift, "null", "--seeds", "10")
    yield "watch: no alarm without a cause", figures["wrong_rules_per_run"] == 0


def check_slowness(data: Path) -> Iterator[Check]:
    bench = BENCH / "localize/slowness.py"
    figures = summary(bench, "--seeds", "2", "--first-seed", "101")
    yield "slowness: origin and rule in 95%", min(figures["origin"], figures["rule"]) >= 0.95
    yield "slowness: no finding in a healthy file", figures["null_false"] == 0
    if (nezha := data / "localize/public/nezha").is_dir():
        figures = summary(bench, "--data", str(nezha))
        yield "slowness: each origin of Nezha", figures["origin"] == 1
        yield "slowness: at most 3 of its healthy files", figures["null_false"] <= 3
    figures = summary(BENCH / "localize/slow_streams.py", "--seeds", "1")
    yield "slow streams: found within 300 traces", figures["worst_lag"] <= 300
    yield "slow streams: no miss and no alarm", figures["missed"] + figures["alarms"] == 0


def check_canary(_: Path) -> Iterator[Check]:
    figures = summary(BENCH / "localize/canary.py", "--seeds", "20")
    yield "canary: each trial right in 95%", min(figures.values()) >= 0.95


def check_jaeger(_: Path) -> Iterator[Check]:
    jaeger = PROGRAM.parent / "jaeger/bin/jaeger-all-in-one"
    figures = summary(BENCH / "localize/jaeger.py", "--jaeger", str(jaeger))
    yield "Jaeger: the report of the file", (figures["findings"], figures["differing"]) == (2, 0)


def check_probe(_: Path) -> Iterator[Check]:
    figures = summary(BENCH / "localize/probing.py")
    yield "probe: exact in at most 45 probes", figures["exact"] == 20 and figures["most"] <= 45
    figures = summary(BENCH / "localize/probing.py", "--rate", "0.7")
    yield "probe: exact in 19 of 20 when flaky", figures["exact"] >= 19


def check_compare(_: Path) -> Iterator[Check]:
    figures = summary(BENCH / "fidelity/stand_ins.py")
    yield "compare: no stand-in differs from its corpus", figures["differing"] == 0


def check_classifiers(_: Path) -> Iterator[Check]:
    for name, (ours, weka) in classifiers.compare().items():
        same_tree = (ours.leaves, ours.training_correct) == (weka.leaves, weka.training_correct)
        yield f"{name}: the leaves and accuracy of J48", same_tree
        if name in ("credit-g", "soybean", "vote"):
            yield f"{name}: within 3 points of JRip", ours.ripper_percent >= weka.ripper_percent - 3


def check_cbv(_: Path) -> Iterator[Check]:
    figures = summary(BENCH / "fidelity/suite.py", "--args=--engine cbv")
    yield "cbv: 10 points above nearest replay's 26.4%", figures["exact"] >= 0.364


def check_state(_: Path) -> Iterator[Check]:
    for sessions, mean, worst in [(320, 0.97, 0.92), (20, 0.88, 0.78), (5, 0.72, 0.55)]:
        figures = summary(BENCH / "fidelity/suite.py", "--sessions", str(sessions))
        yield f"state, {sessions} sessions: mean {mean:.0%}", figures["exact"] >= mean
        yield f"state, {sessions} sessions: worst {worst:.0%}", figures["min_exact"] >= worst
        if sessions > 5:
            yield (
                f"state, {sessions} sessions: 97% of the vouched",
                figures["vouched_right"] >= 0.97,
            )
        if sessions == 320:
            yield "state: 80% of whole sessions", figures["sessions"] >= 0.8


def check_hard_cases(_: Path) -> Iterator[Check]:
    figures = summary(BENCH / "fidelity/disguise.py")
    yield "state, meaningless words: 85%", figures["disguised"] >= 0.85
    figures = summary(BENCH / "fidelity/never_reset.py")
    yield "state, a service that is never reset: 95%", figures["without"] >= 0.95


def check_openapi(_: Path) -> Iterator[Check]:
    # Debian's packages belong to Debian's Python.
    figures = summary(BENCH / "fidelity/openapi_out.py", python="/usr/bin/python3")
    yield "openapi: 99% of each corpus's answers are valid", figures["worst"] >= 0.99


def check_grpc(_: Path) -> Iterator[Check]:
    figures = summary(BENCH / "protocols/etcd.py", python="/usr/bin/python3")
    yield "gRPC: within 5 points of etcd's gateway", figures["schema"] >= figures["gateway"] - 0.05
    figures = summary(BENCH / "protocols/styles.py", python="/usr/bin/python3")
    yield "gRPC: every style, with and without a schema", min(figures.values()) == 1


def check_serving(_: Path) -> Iterator[Check]:
    figures = summary(BENCH / "serving.py")
    yield "serve: at most 50 MB under load", figures["peak_mb"] <= 50


def check_cassettes(data: Path) -> Iterator[Check]:
    if not (sets := data / "cassettes/sets").is_dir():
        return
    figures = summary(BENCH / "cassettes/run.py", "--sets", str(sets))
    for trial, least in [("rerun", 1), ("renamed", 0.99), ("twice", 0.95), ("unseen", 0.6)]:
        yield f"cassettes, {trial}: {least:.0%} of tests", figures[f"{trial}_tests"] >= least
    yield "cassettes, unseen: 95% of the vouched", figures["unseen_vouched_right"] >= 0.95


def check_suites(_: Path) -> Iterator[Check]:
    clients = PROGRAM.parent / "sdks/bin/python"
    figures = summary(BENCH / "suites/run.py", "--python", str(clients), "--without", STREAMING)
    for setting in ("unchanged", "reversed", "alone", "random", "strict"):
        yield f"suites, {setting}: every test", figures[setting] == 1
    yield "suites: 85% of new tests", figures["new"] >= 0.85


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--data", type=Path, default=BENCH, help="holds public sets, if you have them"
    )
    data = parser.parse_args().data
    runs = (
        check_search,
        check_tree,
        check_watch,
        check_slowness,
        check_canary,
        check_jaeger,
        check_probe,
        check_compare,
        check_classifiers,
        check_cbv,
        check_state,
        check_hard_cases,
        check_cassettes,
        check_suites,
        check_openapi,
        check_grpc,
        check_serving,
    )
    checks = [check for run in runs for check in run(data)]
    for target, met in checks:
        print("met   " if met else "MISSED", target)
    return 0 if all(met for _, met in checks) else 1


if __name__ == "__main__":
    sys.exit(main())
