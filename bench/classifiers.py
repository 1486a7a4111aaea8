#!/usr/bin/env python3
"""Compares C4.5 and RIPPER with Weka's J48 and JRip, on the data of Debian's weka package."""

import json
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

PROGRAM = Path(__file__).resolve().parents[1] / "build" / "classifier_bench"
EXAMPLES = Path("/usr/share/doc/weka/examples")
NAMES = ["contact-lenses", "credit-g", "soybean", "vote", "weather.nominal", "weather.numeric"]
SEEDS = range(1, 11)


@dataclass(frozen=True)
class Scores:
    leaves: int
    training_correct: int
    ripper_percent: float


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def weka(classifier: str, data: Path, *options: str) -> str:
    jar = "/usr/share/java/weka.jar"
    return run("java", "-cp", jar, f"weka.classifiers.{classifier}", "-t", data, *options)


def measure_weka(name: str) -> Scores:
    data = EXAMPLES / f"{name}.arff"
    correct = re.compile(r"Correctly Classified Instances\s+(\d+)\s+([\d.]+)")
    tree = weka("trees.J48", data, "-no-cv")
    folds = [weka("rules.JRip", data, "-s", str(seed), "-S", str(seed)) for seed in SEEDS]
    return Scores(
        leaves=int(re.findall(r"Number of Leaves\s*:\s*(\d+)", tree)[0]),
        training_correct=int(correct.findall(tree)[0][0]),
        ripper_percent=fmean(float(correct.findall(report)[-1][1]) for report in folds),
    )


def measure_ours(name: str) -> Scores:
    report = json.loads(run(PROGRAM, EXAMPLES / f"{name}.arff"))
    percent = 100 * report["ripper_correct"] / report["rows"]
    return Scores(report["leaves"], report["training_correct"], percent)


def compare() -> dict[str, tuple[Scores, Scores]]:
    """Prints and returns our scores and Weka's for each data set."""
    results = {}
    for name in NAMES:
        ours, theirs = results[name] = measure_ours(name), measure_weka(name)
        print(
            f"{name:<16} leaves {ours.leaves} (J48 {theirs.leaves})",
            f"training correct {ours.training_correct} (J48 {theirs.training_correct})",
            f"RIPPER {ours.ripper_percent:.1f}% (JRip {theirs.ripper_percent:.1f}%)",
            sep=", ",
            flush=True,
        )
    return results


if __name__ == "__main__":
    compare()
