#!/usr/bin/env python3
"""Scores a corpus with and without its service's OpenAPI document, and beside Prism."""

import argparse
import contextlib
import dataclasses
import json
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from har import Request, Response
from score import Client, score
from suite import first_sessions, listening


class EchoCounter(Client):
    """Counts the plain fields of JSON requests that come back in their answers."""

    def __init__(self, authority: str, base: str = "") -> None:
        super().__init__(authority, timeout=30)
        self.base = base
        self.echoes: list[bool] = []

    def send(self, request: Request) -> Response:
        if self.base:
            # Prism serves without the base path, and wants credentials.
            headers = request.headers | {"Authorization": "Basic YTpi"}
            target = request.target.removeprefix(self.base)
            request = dataclasses.replace(request, target=target, headers=headers)
        response = super().send(request)
        if request.body.startswith("{"):
            shown = json.loads(response.body) if response.body.startswith("{") else {}
            sent = json.loads(request.body).items()
            self.echoes += [shown.get(k) == v for k, v in sent if not isinstance(v, list | dict)]
        return response


def report(name: str, corpus: Path, client: EchoCounter, reset: Callable[[], None]) -> str:
    figures = score(corpus, client, reset).metrics()
    echoed = sum(client.echoes) / len(client.echoes)
    shown = {key: figures[key] for key in ("status", "exact", "fields")} | {"echoed": echoed}
    return f"{name:<28}" + " ".join(f"{key}={value:.3f}" for key, value in shown.items())


def run_ours(args: argparse.Namespace, name: str, *files: Path) -> None:
    started = time.monotonic()
    with listening([args.bin, "serve", *map(str, files), "--port", "0"], quiet=True) as (place, _):
        ready = time.monotonic() - started
        client = EchoCounter(place)
        line = report(name, args.corpus, client, lambda: client.reset("/__admin/reset"))
        print(f"{line} ready_s={ready:.2f}")


def run_prism(args: argparse.Namespace) -> None:
    with socket.create_server(("127.0.0.1", 0)) as holder:
        port = holder.getsockname()[1]
    command = [args.prism, "mock", args.document, "--host", "127.0.0.1", "--port", str(port)]
    started = time.monotonic()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as prism:
        try:
            while prism.poll() is None:
                with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.05)
            ready = time.monotonic() - started
            base = json.loads(args.document.read_text(encoding="utf-8")).get("basePath", "")
            client = EchoCounter(f"127.0.0.1:{port}", base)
            print(f"{report('Prism', args.corpus, client, lambda: None)} ready_s={ready:.2f}")
        finally:
            prism.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", required=True)
    parser.add_argument("--corpus", type=Path, default=Path(__file__).parent / "corpora/gitea")
    parser.add_argument("--document", type=Path, required=True, help="as JSON")
    parser.add_argument("--prism", help="the program")
    args = parser.parse_args()
    run_ours(args, "document alone", args.document)
    if args.prism:
        run_prism(args)
    with tempfile.TemporaryDirectory() as scratch:
        recording = Path(scratch, "recording.har")
        for count in (1, 5, 320):
            first_sessions(args.corpus / "train.har.gz", count, recording)
            run_ours(args, f"{count} sessions", recording)
            run_ours(args, f"{count} sessions and document", recording, args.document)


if __name__ == "__main__":
    main()
