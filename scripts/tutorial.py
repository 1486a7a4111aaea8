"""tutorial.py incident|python|node: prints a bash script that follows a tutorial and checks it.

The script needs PACKAGES, and no Python, so it can run where there is only Node.
"""

import re
import shlex
import socket
import sys
from collections.abc import Iterator
from pathlib import Path

DOCS = Path(__file__).resolve().parents[1] / "docs"
BLOCK = re.compile(r"(?:`([\w.]+)`:\n\n)?^```(\w+)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
START = """set -u
work=$(mktemp -d) && mkdir "$work/project" && cd "$work/project" || exit 1
trap 'kill $(jobs -p) 2>/dev/null; rm -rf "$work"' EXIT
export XDG_CACHE_HOME=$work/cache PIP_NO_INDEX=1 npm_config_offline=true
fail() { cat "$work/output"; echo "tutorial: $1"; exit 1; } >&2
"""
# Debian's pytest is in the system's packages.
VENV = '/usr/bin/python3 -m venv --system-site-packages "$work/env" && . "$work/env/bin/activate"'


def text_of(tutorial: str) -> str:
    if tutorial == "incident":
        return (DOCS / "tutorial-incident.md").read_text()
    python, node = (DOCS / "tutorial-tests.md").read_text().split("## The same with Node")
    return {"python": python, "node": node}[tutorial]


def with_free_ports(text: str) -> str:
    with socket.create_server(("127.0.0.1", 0)) as a, socket.create_server(("127.0.0.1", 0)) as b:
        ports = {"3000": a.getsockname()[1], "8080": b.getsockname()[1]}
    text = re.sub(r"(?m)^(\$ .*tracelore repair.*)", r"\1 --url http://127.0.0.1:8080", text)
    return re.sub(r"\b(3000|8080)\b", lambda port: str(ports[port[0]]), text)


def step(command: str, shown: list[str]) -> Iterator[str]:
    if server := re.search(r"(\d+) &$", command):
        listens = f"(: </dev/tcp/127.0.0.1/{server[1]}) 2>/dev/null"
        yield f"{command}\nfor _ in $(seq 600); do {listens} && break; sleep 0.05; done"
        return
    words, _, status = command.partition("# exits with ")
    yield f'{{ {words}; }} >"$work/output" 2>&1'
    yield f"[[ $? == {status or 0} ]] || fail {shlex.quote('another status from ' + command)}"
    if command.startswith("kill"):
        yield "wait $! 2>/dev/null"
    for line in filter(None, (line.strip().removesuffix("...") for line in shown)):
        yield f'grep -qF -- {shlex.quote(line)} "$work/output" || fail {shlex.quote("no " + line)}'


def script(tutorial: str) -> Iterator[str]:
    yield START
    if tutorial == "python":
        yield VENV
    for name, language, content in BLOCK.findall(with_free_ports(text_of(tutorial))):
        if language != "console":
            yield f"printf %s {shlex.quote(content)} >{name}"
            continue
        for part in re.split(r"^\$ ", content, flags=re.MULTILINE)[1:]:
            command, *shown = part.splitlines()
            yield from step(command, shown)
    yield f"echo 'tutorial: {tutorial} passed'"


if __name__ == "__main__":
    print(*script(sys.argv[1]), sep="\n")
