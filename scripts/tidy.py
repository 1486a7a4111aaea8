"""tidy.py BUILD_FOLDER: runs clang-tidy on the source files that standard input names.

Nearly all of its time goes into library headers, so the files of a target are checked as one
translation unit, with the flags of them all. That also shows that any batch of them compiles.
"""

import json
import os
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

FlagsOfSources = dict[Path, list[str]]


def expanded(flag: str) -> list[str]:
    return Path(flag[1:]).read_text(encoding="utf-8").split() if flag[0] == "@" else [flag]


def findings(unit: FlagsOfSources) -> str:
    flags = dict.fromkeys(flag for own in unit.values() for flag in own)
    with tempfile.NamedTemporaryFile("w", suffix=".cc") as file:
        file.writelines(f'#include "{source}"  // NOLINT\n' for source in sorted(unit))
        file.flush()
        command = ["clang-tidy-16", "--quiet", "--config-file=.clang-tidy", file.name, "--", *flags]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode == 0:
        return ""
    return result.stdout or result.stderr or "clang-tidy failed without a message\n"


def main() -> int:
    entries = json.loads(Path(sys.argv[1], "compile_commands.json").read_text(encoding="utf-8"))
    entry_of = {Path(entry["file"]).resolve(): entry for entry in entries}
    units: dict[str, FlagsOfSources] = defaultdict(dict)
    for name in sys.stdin.read().split():
        source = Path(name).resolve()
        # A command is: COMPILER FLAGS -o CMakeFiles/TARGET.dir/OBJECT -c SOURCE.
        words = shlex.split(entry_of[source]["command"].replace("-isystem ", "-isystem"))
        units[Path(words[-3]).parts[1]][source] = [
            f for word in words[1:-4] for f in expanded(word)
        ]

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        report = "".join(pool.map(findings, sorted(units.values(), key=len, reverse=True)))
    print(report, end="")
    return 1 if report else 0


if __name__ == "__main__":
    sys.exit(main())
