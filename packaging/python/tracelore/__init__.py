"""The tracelore program, and the type of its pytest fixture."""

from __future__ import annotations

import os
import signal
import sys
from typing import NamedTuple

PROGRAM = os.path.join(os.path.dirname(__file__), "bundle", "bin", "tracelore")


class StandIn(NamedTuple):
    """One test's stand-in."""

    url: str


def main() -> None:
    # Python ignores these, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(PROGRAM, [PROGRAM, *sys.argv[1:]])
