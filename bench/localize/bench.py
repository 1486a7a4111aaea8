#!/usr/bin/env python3
"""Generate labelled traces with planted causes, and score a localizer on them."""

from __future__ import annotations

import argparse
import contextlib
import dataclasses
import itertools
import json
import os
import resource
import shlex
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from statistics import fmean, median

import public_sets
from rules import ContractError, Rule, Sample, Verdict, describe, judge, parse_rules
from scenarios import DRIFT_CHANGES, SCENARIOS, World

FAULT_LADDER = (1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 16, 20, 24, 32, 48, 64)


@dataclasses.dataclass(frozen=True)
class Run:
    """One call of the localizer; `verdict` is None after a crash, a timeout or bad output."""

    verdict: Verdict | None
    cpu_seconds: float
    peak_mb: float


def run(
    args: argparse.Namespace, label: str, path: Path, truth: Sequence[Rule], sample: Sample
) -> Run:
    command = [args.bin, "localize", str(path), "--format", "json", *shlex.split(args.args)]

    def confine() -> None:
        os.setpgid(0, 0)
        resource.setrlimit(resource.RLIMIT_CPU, (args.timeout, args.timeout))

    with tempfile.TemporaryFile() as out:
        child = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=out, preexec_fn=confine)
        watchdog = threading.Timer(10 * args.timeout, os.killpg, (child.pid, signal.SIGKILL))
        watchdog.daemon = True
        watchdog.start()
        _, status, usage = os.wait4(child.pid, 0)
        watchdog.cancel()
        child.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        text = out.read().decode(errors="replace")
    verdict = None
    try:
        if child.returncode not in args.ok_status:
            raise ContractError(f"exit status {child.returncode}")
        verdict = judge(parse_rules(text), truth, sample)
    except ContractError as error:
        print(f"{label}: failed: {error}", file=sys.stderr)
    if verdict and args.verbose:
        for kind, rules in (("missed", verdict.missed), ("false", verdict.false)):
            for rule in rules[:5]:
                print(f"{label}: {kind}: {describe(rule)}", file=sys.stderr)
    return Run(verdict, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def make_world(name: str, seed: int, noise: float | None) -> tuple[World, Iterator[str]]:
    world = SCENARIOS[name].build(Random(f"causes {name} {seed}"))
    if noise is not None:
        world = dataclasses.replace(world, background=noise)
    return world, world.lines(f"traffic {name} {seed}")


def seeds(args: argparse.Namespace) -> range:
    return range(args.first_seed, args.first_seed + args.seeds)


def gen(args: argparse.Namespace) -> None:
    world, lines = make_world(args.scenario, args.seed, args.noise)
    traces = args.traces or SCENARIOS[args.scenario].traces
    if args.truth:
        causes = [
            {
                "conditions": [c.to_json() for c in x.rule],
                "fail_rate": x.fail_rate,
                "start": x.start,
                "end": x.end,
            }
            for x in world.causes
        ]
        active = [
            entry for entry, x in zip(causes, world.causes, strict=True) if x.active(traces - 1)
        ]
        truth = {"rules": active, "timeline": causes, "background": world.background}
        args.truth.write_text(json.dumps(truth, indent=1) + "\n")
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    sys.stdout.writelines(itertools.islice(lines, traces + 1))


def print_row(name: str, runs: Sequence[Run]) -> float:
    """Print one line of the score table and return its mean F1. A failed run scores 0."""
    good = [r.verdict for r in runs if r.verdict]
    precision, recall, f1 = (
        sum(getattr(v, key) for v in good) / len(runs) for key in ("precision", "recall", "f1")
    )
    print(
        f"{name:<10} precision={precision:.2f} recall={recall:.2f} f1={f1:.2f}"
        f" false_rules={sum(len(v.false) for v in good) / len(runs):.1f}"
        f" failed={len(runs) - len(good)}/{len(runs)}"
        f" cpu_s={fmean(r.cpu_seconds for r in runs):.2f}"
        f" peak_mb={max(r.peak_mb for r in runs):.0f}",
        flush=True,
    )
    return float(f1)


def score_seed(args: argparse.Namespace, name: str, seed: int, folder: Path) -> Iterator[Run]:
    scenario = SCENARIOS[name]
    for traces in (args.traces,) if args.traces else scenario.checkpoints or (scenario.traces,):
        world, lines = make_world(name, seed, args.noise)
        path = folder / f"{name}-{seed}-{traces}-{world.background}.csv"
        if not path.exists():
            with tempfile.NamedTemporaryFile("w", dir=folder, delete=False) as out:
                out.writelines(itertools.islice(lines, traces + 1))
            os.replace(out.name, path)
        yield run(
            args, f"{name} seed {seed} traces {traces}", path, world.truth(traces), world.sample()
        )
        if not args.cache:
            path.unlink()


def score(args: argparse.Namespace) -> None:
    f1s, false_on_null, failed = [], "n/a", 0
    with tempfile.TemporaryDirectory() as scratch:
        folder = args.cache or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        for name in args.scenario or [n for n, s in SCENARIOS.items() if s.in_suite]:
            runs = [r for seed in seeds(args) for r in score_seed(args, name, seed, folder)]
            f1 = print_row(name, runs)
            failed += sum(r.verdict is None for r in runs)
            if name == "null":
                false_on_null = str(sum(len(r.verdict.false) for r in runs if r.verdict))
            else:
                f1s.append(f1)
    summary = f"mean_f1={fmean(f1s):.3f} min_f1={min(f1s):.3f}" if f1s else "mean_f1=n/a min_f1=n/a"
    print(
        f"score: {summary} null_false_rules={false_on_null} failed_runs={failed} seeds={args.seeds}"
    )


def detect_seed(
    args: argparse.Namespace, name: str, seed: int, start: int, path: Path
) -> tuple[int | None, int]:
    """Faults after trace `start` until the first exact answer, and wrong answers before it."""
    world, lines = make_world(name, seed, args.noise)
    truth, sample = world.truth(start + 1), world.sample()
    faults = wrong = 0
    with path.open("w") as out:
        out.writelines(itertools.islice(lines, start + 1))
        for traces, line in enumerate(lines, start + 1):
            if faults >= args.max_faults or world.truth(traces) != truth:
                break
            out.write(line)
            if not line.endswith(",fault\n"):
                continue
            faults += 1
            if faults in FAULT_LADDER:
                out.flush()
                verdict = run(
                    args, f"{name} seed {seed} faults {faults}", path, truth, sample
                ).verdict
                if verdict and verdict.exact:
                    return faults, wrong
                wrong += verdict is None or bool(verdict.false)
    return None, wrong


def detect(args: argparse.Namespace) -> None:
    summary, all_wrong = [], 0
    with tempfile.TemporaryDirectory() as scratch:
        for name in args.scenario or ["S1", "S2", "S3"]:
            for start in DRIFT_CHANGES if name == "drift" else (0,):
                results = [
                    detect_seed(args, name, s, start, Path(scratch, "traces.csv"))
                    for s in seeds(args)
                ]
                middle = median(faults or float("inf") for faults, _ in results)
                shown = f"{middle:g}" if middle <= args.max_faults else f">{args.max_faults}"
                each = ",".join(str(faults or f">{args.max_faults}") for faults, _ in results)
                label, wrong = f"{name}@{start}" if start else name, sum(w for _, w in results)
                print(
                    f"{label:<12} median_faults={shown} per_seed={each} wrong_answers={wrong}",
                    flush=True,
                )
                summary.append(f"{label}={shown}")
                all_wrong += wrong
    print(f"detect: median faults {' '.join(summary)} wrong_answers={all_wrong} seeds={args.seeds}")


def public(args: argparse.Namespace) -> None:
    summary = []
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "traces.csv")
        for name, load in public_sets.LOADERS.items():
            runs = []
            for case in load(args.data / name):
                case.write(path)
                runs.append(run(args, f"{name} {case.name}", path, case.truth, case.sample()))
            if runs:
                summary.append(f"{name}_f1={print_row(name, runs):.3f}")
    print(f"public: {' '.join(summary) or 'no cases found'}")


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def parser() -> argparse.ArgumentParser:
    tool = argparse.ArgumentParser(add_help=False)
    tool.add_argument("--bin", required=True, help="called as BIN localize FILE --format json")
    tool.add_argument("--args", default="", help="further arguments, as in --args='--window 8000'")
    tool.add_argument("--timeout", type=positive, default=60, help="CPU seconds allowed per call")
    tool.add_argument(
        "--ok-status", type=int, nargs="+", default=[0], help="exit statuses that are not failures"
    )
    tool.add_argument("--verbose", "-v", action="store_true", help="list missed and false rules")
    noisy = argparse.ArgumentParser(add_help=False)
    noisy.add_argument("--noise", type=float, help="share of healthy traces that fail anyway")
    suite = argparse.ArgumentParser(add_help=False, parents=[tool, noisy])
    suite.add_argument("--scenario", nargs="+", action="extend", choices=SCENARIOS)
    suite.add_argument("--seeds", type=positive, default=3)
    suite.add_argument("--first-seed", type=int, default=1)

    top = argparse.ArgumentParser(description=__doc__)
    commands = top.add_subparsers(required=True)
    sub = commands.add_parser(
        "gen", parents=[noisy], help="write one scenario as CSV to standard output"
    )
    sub.add_argument("scenario", choices=SCENARIOS)
    sub.add_argument("--seed", type=int, default=1)
    sub.add_argument("--traces", type=positive)
    sub.add_argument("--truth", type=Path, help="write the planted rules to this JSON file")
    sub.set_defaults(command=gen)
    sub = commands.add_parser("score", parents=[suite], help="rule-level precision, recall and F1")
    sub.add_argument("--traces", type=positive)
    sub.add_argument("--cache", type=Path, help="keep generated files in this folder")
    sub.set_defaults(command=score)
    sub = commands.add_parser(
        "detect", parents=[suite], help="fewest faults before the answer is exactly right"
    )
    sub.add_argument("--max-faults", type=int, choices=FAULT_LADDER, default=32)
    sub.set_defaults(command=detect)
    sub = commands.add_parser("public", parents=[tool], help="score on the real data sets")
    sub.add_argument("--data", type=Path, required=True, help="holds robustspot/ and mixtgte/")
    sub.set_defaults(command=public)
    return top


def main() -> None:
    args = parser().parse_args()
    try:
        with contextlib.suppress(BrokenPipeError):
            args.command(args)
    except OSError as error:
        sys.exit(f"bench.py: {error}")


if __name__ == "__main__":
    main()
