"""check_scorers.py FOLDER: each scorer in bench/ gives the figures of its original there."""

import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
FIGURE = re.compile(r"(\w+)=([\d.]+)")
TIMED = re.compile(r"seconds|cpu|_s$|_mb$")


def figures(script: Path, arguments: list[str]) -> dict[str, float]:
    command = [
        sys.executable,
        "-B",
        str(script),
        *arguments,
        "--bin",
        str(ROOT / "build/tracelore"),
    ]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    pairs = FIGURE.findall(output.splitlines()[-1])
    return {name: float(value) for name, value in pairs if not TIMED.search(name)}


def main() -> int:
    originals = Path(sys.argv[1])
    # Small cases in which the program makes mistakes, since perfect scores would always agree.
    cases = {
        "fidelity/suite.py": "--sessions 5",
        "localize/bench.py": "score --scenario skewed drift --seeds 1 --args=--method=tree",
        "cassettes/run.py": f"--sets {originals}/cassettes/sets --only okta --trials unseen",
    }
    differing = 0
    for script, arguments in cases.items():
        own, original = (
            figures(home / script, arguments.split()) for home in (ROOT / "bench", originals)
        )
        is_same = bool(own) and own == original
        print("same     " if is_same else "DIFFERENT", script, own, "" if is_same else original)
        differing += not is_same
    return 1 if differing else 0


if __name__ == "__main__":
    sys.exit(main())
