"""Finds file-local functions that a batch would turn into overloads of another file's.

Other clashes of names do not compile. This one does, and may change which function is called.
"""

import json
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

CTAGS = ["ctags-universal", "--output-format=json", "--languages=c++", "--kinds-c++=fp", "-R"]
# Otherwise ctags takes the statements of a property test for declarations.
PROPERTY_TESTS = ["-D", "RC_GTEST_PROP(...)=TEST()"]
ANONYMOUS = re.compile(r"::__anon\w+")


def may_share_batch(source: Path, other: Path) -> bool:
    are_alike = source.stem.endswith("_test") == other.stem.endswith("_test")
    return source.parts[:2] == other.parts[:2] and (are_alike or other.suffix == ".h")


def main() -> int:
    files_of: dict[str, set[Path]] = defaultdict(set)
    local: set[tuple[str, Path]] = set()
    for line in subprocess.check_output([*CTAGS, *PROPERTY_TESTS, "src"], text=True).splitlines():
        tag = json.loads(line)
        # To ctags, a macro such as TEST is a function.
        if tag.get("scopeKind") != "namespace" or tag["name"].isupper():
            continue
        namespace, is_local = ANONYMOUS.subn("", tag["scope"])
        name, file = f"{namespace}::{tag['name']}", Path(tag["path"])
        files_of[name].add(file)
        if is_local:
            local.add((name, file))
    clashes = [
        f"{file}: {name} is also in {other}; give it a name that says more"
        for name, file in sorted(local)
        for other in sorted(files_of[name] - {file})
        if may_share_batch(file, other)
    ]
    for clash in clashes:
        print(clash)
    return 1 if clashes else 0


if __name__ == "__main__":
    sys.exit(main())
