#!/usr/bin/env python3
"""Prints what each command and route costs on a usual input and ten times that, beside its peer."""

from __future__ import annotations

import argparse
import re
import shlex
import sys
import tempfile
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import inputs
from interfaces import Bench

sys.path += [str(Path(__file__).parents[1] / folder) for folder in ("", "localize")]
from serving import DISTINCT, NGINX, microseconds  # noqa: E402
from speed import cost  # noqa: E402


class Shape(NamedTuple):
    unit: str
    usual: int
    make: Callable[[int], Iterable[str]]
    query: str = ""  # DuckDB's load and one GROUP BY.


ROWS = Shape(
    "rows of CSV",
    50_000,
    inputs.weak_causes,
    """create table t as from read_csv('FILE');
    select c0, c1, count(*), avg((outcome = 'fault')::int) from t group by all""",
)
LOG = Shape(
    "lines of access log",
    100_000,
    inputs.access_log,
    """create table t as from read_csv('FILE', delim=' ', header=false);
    select column9, count(*), avg((column6 >= 500)::int) from t group by all""",
)
SPANS = Shape(
    "traces of OTLP JSON",
    4000,
    inputs.many_services,
    """create table t as select r.resource.attributes as resource,
    unnest(r.scopeSpans[1].spans) as span
    from (select unnest(resourceSpans) as r from read_json('FILE'));
    select resource, count(*), avg((span.status.code = 2)::int) from t group by all""",
)
RULES = Shape("rules", 20, inputs.routing_rules)
SESSIONS = Shape("sessions", 100, inputs.ticket_sessions)
CATALOGUE = Shape("items in one body", 500, inputs.catalogue)
CONTRACT = Shape("collections in OpenAPI", 50, inputs.contract)
DUCKDB = "DuckDB"
# The command, its input and its peer.
CASES = [
    ("inspect FILE", SPANS, DUCKDB),
    ("localize FILE", SPANS, DUCKDB),
    ("localize FILE --failures-only", SPANS, DUCKDB),
    ("localize FILE --format html", SPANS, DUCKDB),
    ("localize FILE", LOG, DUCKDB),
    ("localize FILE", ROWS, DUCKDB),
    ("canary FILE --candidate svc3=2.0.0", SPANS, DUCKDB),
    ("digest FILE -o DIGEST", SPANS, DUCKDB),
    ("watch --replay FILE", SPANS, "localize FILE"),
    ("avoid FILE", RULES, ""),
    ("check FILE s0=1.0.0", RULES, ""),
    ("inspect FILE", SESSIONS, ""),
    ("learn FILE -o MODEL", SESSIONS, "learn FILE -o MODEL --engine replay"),
    ("learn FILE -o MODEL", CATALOGUE, "learn FILE -o MODEL --engine replay"),
    ("learn FILE -o MODEL", CONTRACT, ""),
    ("eval FILE", SESSIONS, "eval FILE --engine replay"),
    ("openapi FILE", SESSIONS, ""),
    ("draw FILE", SESSIONS, ""),
    ("compare FILE --against URL --allow-writes --reset /__admin/reset", SESSIONS, ""),
]
ROUTES = [
    ("items of JSON", "application/json", inputs.listing),
    ("events", "text/event-stream", inputs.event_stream),
]


def measure_route(bench: Bench, kind: str, body: str) -> str:
    """A recorded answer to requests that all differ, beside nginx sending it from a file."""
    entry = inputs.entry("GET", "/feed", body)
    entry["response"]["content"]["mimeType"] = kind
    bench.file("feed", [body])
    settings = NGINX.replace("return 200 '%s'", f"root {bench.folder}")
    distinct = ["-s", str(bench.file("distinct.lua", [DISTINCT]))]
    with (
        bench.serving(bench.file("feed.har", inputs.har([[entry]]))) as own,
        bench.nginx("feed.conf", lambda port: settings % port) as peer,
    ):
        ours, theirs = (
            microseconds(pid, f"http://127.0.0.1:{port}/feed", *distinct)
            for pid, port in (own, peer)
        )
    return f"{ours:.0f} µs, {ours / theirs:.1f} times"


def measure(bench: Bench, duckdb: str, case: tuple[str, Shape, str], size: int) -> str:
    command, shape, peer = case
    path = bench.folder / f"{shape.make.__name__}{size}"
    if not path.exists():
        bench.file(path.name, shape.make(size))
    with ExitStack() as stack:
        if "URL" in command:
            port = stack.enter_context(bench.serving(path))[1]
            command = command.replace("URL", f"http://127.0.0.1:{port}")
        command = command.replace("DIGEST", f"{bench.folder}/d.digest")
        ours, megabytes = min(bench.cost(command, path) for _ in range(2))
    if peer == DUCKDB:
        query = shlex.quote(shape.query.replace("FILE", str(path)))
        theirs = min(cost(f"{duckdb} -c {query}", path)[0] for _ in range(3))
    else:
        theirs = bench.least(peer, path) if peer else 0
    return f"{ours:.2f} s, {megabytes:.0f} MB" + (f", {ours / theirs:.1f} times" if peer else "")


def plain(command: str) -> str:
    return re.sub(r" FILE| -o \w+| --against.*| --candidate.*| \S+=\S+", "", command)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", required=True)
    parser.add_argument("--duckdb", required=True, help="its program")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(args.bin, Path(folder), None)
        for case in CASES:
            command, shape, peer = case
            cells = [measure(bench, args.duckdb, case, n * shape.usual) for n in (1, 10)]
            shown = [it if it in ("", DUCKDB) else f"`{plain(it)}`" for it in (command, peer)]
            row = [shown[0], f"{shape.usual:,} {shape.unit}", shown[1], *cells]
            print("|", " | ".join(row), "|", flush=True)
        for unit, kind, make in ROUTES:
            cells = [measure_route(bench, kind, make(count)) for count in (20, 200)]
            print(f"| `serve`: a read | 20 {unit} | nginx | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
