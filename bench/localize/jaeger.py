#!/usr/bin/env python3
"""Runs the real Jaeger on loopback, fills it, and compares `localize --jaeger` with the file.

With --hotrod, Jaeger's demo application runs twice, the second time with a slower database. It
listens on all interfaces, so run that in a network namespace of its own.
"""

from __future__ import annotations

import argparse
import contextlib
import json
import os
import socket
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random
from typing import Any

DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))
LISTENERS = [
    "admin.http.host-port",
    "collector.grpc-server.host-port",
    "collector.http-server.host-port",
    "collector.zipkin.host-port",
    "http-server.host-port",
    "processor.jaeger-binary.server-host-port",
    "processor.jaeger-compact.server-host-port",
    "processor.zipkin-compact.server-host-port",
    "query.grpc-server.host-port",
    "query.http-server.host-port",
]


def fetch(url: str, body: bytes | None = None) -> bytes:
    request = urllib.request.Request(url, body, {"Content-Type": "application/json"})
    with DIRECT.open(request, timeout=60) as answer:
        return bytes(answer.read())


@contextlib.contextmanager
def running(command: list[str], url: str, **variables: str) -> Iterator[None]:
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, stdout=quiet, stderr=quiet, env=os.environ | variables) as child:
        try:
            for _ in range(200):
                with contextlib.suppress(OSError):
                    fetch(url)
                    break
                time.sleep(0.1)
            yield
        finally:
            child.terminate()


def free_ports(count: int) -> list[int]:
    with contextlib.ExitStack() as stack:
        holders = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        ports = [holder.getsockname()[1] for holder in holders]
    return ports


def make_trace(rng: Random, number: int, count: int, start: int) -> list[dict[str, Any]]:
    """Payment fails in yen on one plan, and becomes slow for the last third."""
    tags = {"currency": rng.choice(["EUR", "JPY", "USD"]), "plan": rng.choice(["free", "team"])}
    error = {"error": "true"} if tags == {"currency": "JPY", "plan": "team"} else {}
    took = round((200_000 if 3 * number > 2 * count else 10_000) * rng.lognormvariate(0, 0.3))
    common = {"traceId": f"{rng.getrandbits(128):032x}", "kind": "SERVER", "timestamp": start}
    shop = {"id": f"{1:016x}", "name": "buy", "duration": took + 5000, "tags": tags | error}
    pay = {"id": f"{2:016x}", "parentId": shop["id"], "name": "charge", "duration": took}
    return [
        common | shop | {"localEndpoint": {"serviceName": "shop"}},
        common | pay | {"localEndpoint": {"serviceName": "payment"}, "tags": error},
    ]


def localize(program: str, *arguments: str) -> Any:
    command = [program, "localize", *arguments, "--format", "json"]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def cpu_seconds() -> float:
    return os.times().children_user + os.times().children_system


def compare_with_file(program: str, intake: str, query: str, count: int) -> None:
    rng, first = Random(1), round((time.time() - 1800) * 1e6)
    traces = [make_trace(rng, n, count, first + 1_500_000_000 // count * n) for n in range(count)]
    for start in range(0, count, 100):
        spans = [span for trace in traces[start : start + 100] for span in trace]
        fetch(f"{intake}/api/v2/spans", json.dumps(spans).encode())
        # It drops what its queue cannot hold.
        time.sleep(0.03)
    time.sleep(1)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "traces.json"
        path.write_text(json.dumps(traces))
        before = cpu_seconds()
        from_file = localize(program, str(path))
    between = cpu_seconds()
    started = time.monotonic()
    from_server = localize(program, "--jaeger", query, "--since", "1h")
    seconds = time.monotonic() - started
    keys = ["traces", "spans", "faults", "rules", "slowdowns", "warnings", "conclusion"]
    differing = [key for key in keys if from_file[key] != from_server[key]]
    for key in differing:
        print(key, from_file[key], from_server[key], sep="\n  ")
    found = len(from_server["rules"]) + len(from_server["slowdowns"])
    print(
        f"jaeger: traces={from_server['traces']} findings={found}"
        f" differing={len(differing)} seconds={seconds:.1f}"
        f" cpu={cpu_seconds() - between:.2f} file_cpu={between - before:.2f}"
    )


def try_hotrod(program: str, hotrod: str, agent: int, query: str) -> None:
    home = "http://127.0.0.1:8080"
    for delay in ("30ms", "300ms"):
        command = [hotrod, "all", "--fix-disable-db-conn-mutex", "--fix-db-query-delay", delay]
        # Its parts connect to each other a while after its page is up.
        ready = f"{home}/dispatch?customer=123"
        with running(command, ready, JAEGER_AGENT_PORT=str(agent)), ThreadPoolExecutor(4) as pool:
            for customer in [123, 392, 731, 567] * 30:
                pool.submit(fetch, f"{home}/dispatch?customer={customer}")
            pool.shutdown()
            time.sleep(2)
    slowdowns = localize(program, "--jaeger", query)["slowdowns"]
    for slowdown in slowdowns:
        print(f"{slowdown['origin']}: {slowdown['summary']}")
    print(f"hotrod: right={int([slowdown['origin'] for slowdown in slowdowns] == ['mysql'])}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", required=True)
    parser.add_argument("--jaeger", default="jaeger-all-in-one", help="the program")
    parser.add_argument("--hotrod", help="the program example-hotrod")
    parser.add_argument("--traces", type=int, default=5000)
    args = parser.parse_args()
    ports = dict(zip(LISTENERS, free_ports(len(LISTENERS)), strict=True))
    query = f"http://127.0.0.1:{ports['query.http-server.host-port']}"
    with running(
        [args.jaeger, *(f"--{flag}=127.0.0.1:{port}" for flag, port in ports.items())], query
    ):
        if args.hotrod:
            try_hotrod(
                args.bin, args.hotrod, ports["processor.jaeger-compact.server-host-port"], query
            )
        else:
            compare_with_file(
                args.bin,
                f"http://127.0.0.1:{ports['collector.zipkin.host-port']}",
                query,
                args.traces,
            )


if __name__ == "__main__":
    main()
