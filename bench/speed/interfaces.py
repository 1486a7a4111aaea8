#!/usr/bin/env python3
"""Times the interfaces where cost can grow, each beside its peer or a smaller input, in one run."""

from __future__ import annotations

import argparse
import json
import os
import socket
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import inputs

BENCH = Path(__file__).resolve().parents[1]
sys.path += [str(BENCH), str(BENCH / "localize")]
from serving import (  # noqa: E402
    CART,
    DISTINCT,
    NGINX,
    RECORDING,
    ask,
    cpu_seconds,
    microseconds,
    peak_megabytes,
    port_of,
    running,
)
from speed import cost, gigabyte, million  # noqa: E402

Figures = Iterator[tuple[str, float]]
CREATE = """local n = 0
wrk.method, wrk.headers["Content-Type"] = "POST", "application/json"
function request() n = n + 1; return wrk.format(nil, nil, nil, string.format([[%s]], n)) end
"""
PROXY = """upstream real { server 127.0.0.1:%d; keepalive 32; }
server { listen 127.0.0.1:%d; location / {
  proxy_pass http://real; proxy_http_version 1.1; proxy_set_header Connection ""; } } }"""
J48 = "java -cp /usr/share/java/weka.jar weka.classifiers.trees.J48 -B -no-cv -v -t FILE"


@dataclass
class Bench:
    program: str
    folder: Path
    cassettes: Path | None

    def file(self, name: str, lines: Iterable[str]) -> Path:
        with (self.folder / name).open("w", encoding="utf-8") as out:
            out.writelines(lines)
        return self.folder / name

    def cost(self, command: str, path: Path) -> tuple[float, float]:
        verdicts = (0, 1, 3) if command.startswith(("canary", "check", "compare")) else (0,)
        command = command.replace("MODEL", f"{self.folder}/m.yaml")
        return cost(f"{self.program} {command}", path, verdicts)

    def least(self, command: str, path: Path) -> float:
        return min(self.cost(command, path)[0] for _ in range(3))

    @contextmanager
    def serving(self, recording: Path) -> Iterator[tuple[int, int]]:
        """Gives the process and the port."""
        self.cost("learn FILE -o MODEL --no-check", recording)
        with running([self.program, "serve", f"{self.folder}/m.yaml", "--port", "0"]) as server:
            yield server.pid, port_of(server)

    @contextmanager
    def nginx(self, name: str, settings: Callable[[int], str]) -> Iterator[tuple[int, int]]:
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        path = self.file(name, [settings(port)])
        with running(["/usr/sbin/nginx", "-p", str(self.folder), "-c", str(path)]) as server:
            time.sleep(0.2)
            yield server.pid, port


def milliseconds(pid: int, count: int, call: Callable[[int], Any]) -> float:
    before = cpu_seconds(pid)
    for number in range(count):
        call(number)
    return 1000 * (cpu_seconds(pid) - before) / count


def requests(bench: Bench) -> Figures:
    distinct = ["-s", str(bench.file("distinct.lua", [DISTINCT]))]
    sent = json.dumps({**CART, "customer": "Customer %d"})
    create = ["-s", str(bench.file("create.lua", [CREATE % sent]))]
    with bench.serving(RECORDING) as (pid, port):
        made = ask(port, "POST", "/carts", CART)
        path = f"/carts/{json.loads(made)['id']}"
        with bench.nginx("fixed.conf", lambda own: NGINX % (own, made)) as (fixed, real):

            def time_of(server: int, own: int, target: str = path, *flags: str) -> float:
                url = f"http://127.0.0.1:{own}{target}"
                return statistics.median(microseconds(server, url, *flags) for _ in range(3))

            yield "read", time_of(pid, port, path, *distinct) / time_of(fixed, real)
            yield "create", time_of(pid, port, "/carts", *create) / time_of(fixed, real)
            record = ["record", "--upstream", f"http://127.0.0.1:{real}", "--port", "0"]
            head = NGINX[: NGINX.index("  server {")].replace("nginx.pid", "proxy.pid")
            with (
                running([bench.program, *record, "-o", f"{bench.folder}/r.har"]) as recorder,
                bench.nginx("proxy.conf", lambda own: head + PROXY % (real, own)) as proxy,
            ):
                yield "record", time_of(recorder.pid, port_of(recorder)) / time_of(*proxy)
    (bench.folder / "r.har").unlink()


def cassettes(bench: Bench) -> Figures:
    learn = "learn FILE -o MODEL"
    for path in sorted(bench.cassettes.iterdir()) if bench.cassettes else []:
        ratio = bench.cost(learn, path)[0] / bench.least(learn + " --engine replay", path)
        yield path.name.partition(".")[0], ratio


def learning(bench: Bench) -> Figures:
    for name, lines in (
        ("reads_1000", inputs.single_reads(1000)),
        ("reads_5000", inputs.single_reads(5000)),
        ("browser", inputs.browsing(220)),
        ("bodies", inputs.large_bodies(20)),
    ):
        seconds, megabytes = bench.cost("learn FILE -o MODEL", bench.file("large.har", lines))
        yield from ((f"{name}_s", seconds), (f"{name}_mb", megabytes))


def sessions(bench: Bench) -> Figures:
    sent = {"subject": "mine", "queue": "amber"}
    for count in (500, 5000):
        with bench.serving(bench.file("c.har", inputs.catalogue(count))) as (pid, port):
            ask(port, "POST", "/tickets", sent)
            before = peak_megabytes(pid)
            used = milliseconds(
                pid, 500, lambda n: ask(port, "POST", f"/__session/{n}/tickets", sent)
            )
            yield f"session_{count}_ms", used
            yield f"session_{count}_mb", (peak_megabytes(pid) - before) / 500


def lists(bench: Bench) -> Figures:
    with bench.serving(bench.file("t.har", inputs.ticket_sessions(40))) as (pid, port):
        held = 0
        for count in (10_000, 100_000):
            for start in range(held, count, 5000):
                made = ({"subject": f"s{n}", "queue": f"q{n}"} for n in range(start, start + 5000))
                seeds = [{"method": "POST", "url": "/tickets", "body": body} for body in made]
                ask(port, "POST", "/__admin/seed", seeds)
            held = count
            assert len(json.loads(ask(port, "GET", "/tickets?limit=7"))) == 7
            assert json.loads(ask(port, "GET", "/tickets?queue=q5000"))[0]["subject"] == "s5000"
            page = milliseconds(pid, 500, lambda n: ask(port, "GET", f"/tickets?limit={5 + n % 9}"))
            match = milliseconds(pid, 500, lambda n: ask(port, "GET", f"/tickets?queue=q{n}"))
            yield from ((f"page_{count}_ms", page), (f"filter_{count}_ms", match))
        yield "lists_mb", peak_megabytes(pid)


def second_start(bench: Bench) -> Figures:
    os.environ["XDG_CACHE_HOME"] = str(bench.folder)

    def ready(source: Path) -> float:
        start = time.perf_counter()
        with running([bench.program, "serve", str(source), "--port", "0"]) as server:
            ask(port_of(server), "GET", "/carts")
            return time.perf_counter() - start

    bench.cost("learn FILE -o MODEL", RECORDING)
    ready(RECORDING)
    again, model = (min(ready(it) for _ in range(5)) for it in (RECORDING, bench.folder / "m.yaml"))
    yield "second_start", again / model


def localizing(bench: Bench) -> Figures:
    for name, lines in (
        ("services", inputs.many_services(10_000)),
        ("causes", inputs.weak_causes(50_000)),
    ):
        path = bench.file(name, lines)
        replay = bench.cost("watch --replay FILE", path)[0]
        yield f"replay_{name}", replay / bench.least("localize FILE", path)
    yield "avoid_s", bench.least("avoid FILE", bench.file("rules", inputs.routing_rules(200)))
    yield (
        "counts_s",
        bench.least("localize FILE", bench.file("counts", inputs.weak_effects(20_000))),
    )


def rows(bench: Bench) -> Figures:
    """Weka is given ARFF, which it reads faster than CSV."""
    path = bench.file("rows.csv", million("speed"))
    head, *lines = path.read_text().splitlines()
    columns = zip(
        head.split(","), zip(*(line.split(",") for line in lines), strict=True), strict=True
    )
    declared = [f"@attribute {name} {{{','.join(sorted(set(cells)))}}}" for name, cells in columns]
    arff = bench.file("rows.arff", ["\n".join(["@relation rows", *declared, "@data", *lines])])
    ratios = (cost(J48, arff)[0] / bench.least("localize FILE", path) for _ in range(3))
    yield "j48_over_ours", statistics.median(ratios)


def spans(bench: Bench) -> Figures:
    path = bench.file("spans.jsonl", gigabyte())
    parse = f"{Path(bench.program).parent}/parse_only FILE"
    floor = min(cost(parse, path)[0] for _ in range(3))
    yield "otlp_failures", bench.least("localize FILE --failures-only", path) / floor
    yield "otlp", bench.least("localize FILE", path) / floor


TRIALS = [requests, cassettes, learning, sessions, lists, second_start, localizing, rows, spans]


def main() -> None:
    by_name = {trial.__name__: trial for trial in TRIALS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trials", nargs="*", metavar="TRIAL", help=", ".join(by_name))
    parser.add_argument("--bin", required=True)
    parser.add_argument("--cassettes", type=Path, help="a folder of sets")
    args = parser.parse_args()
    figures = []
    for name in args.trials or by_name:
        with tempfile.TemporaryDirectory() as folder:
            bench = Bench(args.bin, Path(folder), args.cassettes)
            figures += [f"{key}={value:.3f}" for key, value in by_name[name](bench)]
    print("interfaces:", *figures)


if __name__ == "__main__":
    main()
