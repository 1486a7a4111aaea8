#!/usr/bin/env python3
"""Scores how faithfully the HTTP service at --url answers a corpus's test sessions."""

from __future__ import annotations

import argparse
import http.client
import json
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from har import Request, Response, load_sessions
from rules import Bindings, Comparison, Rules

MAX_FAILURES_IN_A_ROW = 20


class ServiceError(Exception):
    """The service cannot be scored at all."""


class Client:
    """One keep-alive connection, reopened when the service closes it."""

    def __init__(self, authority: str, timeout: float) -> None:
        self._authority = authority
        self._connection = http.client.HTTPConnection(authority, timeout=timeout)
        self._failures = 0

    def send(self, request: Request) -> Response:
        """A request that gets no well-formed answer gives status 0."""
        reused = self._connection.sock is not None
        try:
            response = self._exchange(request)
        except (OSError, ValueError, http.client.HTTPException) as error:
            self._connection.close()
            if reused and isinstance(error, ConnectionError):
                return self.send(request)
            self._failures += 1
            if self._failures >= MAX_FAILURES_IN_A_ROW:
                raise ServiceError(f"{self._authority} is not answering: {error}") from error
            return Response(0, {}, "")
        self._failures = 0
        return response

    def reset(self, path: str) -> None:
        status = self.send(Request("POST", self._authority, path, {}, "")).status
        if not 200 <= status < 300:
            raise ServiceError(f"POST {path} got {status or 'no answer'} from {self._authority}")

    def _exchange(self, request: Request) -> Response:
        # The service's own address and the recorded one stand for each other.
        headers = {
            name: value.replace(request.authority, self._authority)
            for name, value in request.headers.items()
            if name.lower() != "content-length"
        }
        sent = request.body.encode() or None
        self._connection.request(request.method, request.target, sent, headers)
        reply = self._connection.getresponse()
        body = reply.read().decode(errors="replace").replace(self._authority, request.authority)
        answered = {
            name.lower(): value.replace(self._authority, request.authority)
            for name, value in reply.getheaders()
        }
        return Response(reply.status, answered, body)


# The headers of an answer, and whether it was right.
Mark = tuple[dict[str, str], bool]


def is_vouched_for(headers: dict[str, str]) -> bool:
    return headers.get("x-tracelore-basis") in ("recorded", "learned")


@dataclass
class Tally:
    responses: int = 0
    right_status: int = 0
    exact: int = 0
    matched_leaves: int = 0
    leaves: int = 0
    sessions: int = 0
    exact_sessions: int = 0
    misses: list[str] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)

    def metrics(self) -> dict[str, float]:
        vouched = [right for headers, right in self.marks if is_vouched_for(headers)]
        return {
            "status": self.right_status / self.responses,
            "exact": self.exact / self.responses,
            "fields": 2 * self.matched_leaves / self.leaves if self.leaves else 1.0,
            "sessions": self.exact_sessions / self.sessions,
            "vouched": len(vouched) / self.responses,
            "vouched_right": sum(vouched) / len(vouched) if vouched else 1.0,
        }


def score(corpus: Path, client: Client, reset: Callable[[], None]) -> Tally:
    all_rules = Rules.parse(json.loads((corpus / "manifest.json").read_text(encoding="utf-8")))
    tally = Tally()
    for session in load_sessions(corpus / "test.har.gz"):
        reset()
        bindings = Bindings()
        misses_before = len(tally.misses)
        for step, (request, recorded) in enumerate(session.exchanges, 1):
            rules = all_rules.for_request(request)
            sent = bindings.rebind(request, rules)
            answered = client.send(sent)
            comparison = Comparison(rules, bindings)
            comparison.responses(recorded, answered)
            tally.responses += 1
            tally.right_status += answered.status == recorded.status
            tally.exact += not comparison.misses
            tally.marks.append((answered.headers, not comparison.misses))
            tally.matched_leaves += comparison.matched
            tally.leaves += comparison.leaves
            if comparison.misses:
                title = f"{session.name} step {step}: {sent.method} {sent.target}"
                tally.misses.append("\n    ".join([title, *comparison.misses[:8]]))
        tally.sessions += 1
        tally.exact_sessions += len(tally.misses) == misses_before
    return tally


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="folder with manifest.json and test.har.gz")
    parser.add_argument("--url", required=True, help="http://127.0.0.1:PORT")
    parser.add_argument("--reset-path", default="/__admin/reset", help="POSTed before each session")
    parser.add_argument("--no-reset", action="store_true", help="do not POST the reset path")
    parser.add_argument("--json", action="store_true", help="print the summary line as JSON")
    parser.add_argument("--show-misses", type=int, default=0, metavar="N", help="explain N misses")
    parser.add_argument("--timeout", type=float, default=10, help="seconds to wait for an answer")
    args = parser.parse_args()
    url = urlsplit(args.url)
    if url.scheme != "http" or not url.hostname or url.path not in ("", "/"):
        parser.error("--url must look like http://127.0.0.1:PORT")

    try:
        client = Client(url.netloc, args.timeout)
        tally = score(
            args.corpus, client, lambda: None if args.no_reset else client.reset(args.reset_path)
        )
    except (ServiceError, OSError, http.client.InvalidURL) as error:
        print(f"score.py: {error}", file=sys.stderr)
        return 2

    for miss in tally.misses[: args.show_misses]:
        print(miss)
    name, metrics = args.corpus.resolve().name, tally.metrics()
    if args.json:
        print(
            json.dumps(
                {
                    "corpus": name,
                    **metrics,
                    "response_count": tally.responses,
                    "session_count": tally.sessions,
                }
            )
        )
    else:
        shares = " ".join(f"{metric}={value:.1%}" for metric, value in metrics.items())
        print(f"{name}: {shares} ({tally.responses} responses, {tally.sessions} sessions)")
    return 0


if __name__ == "__main__":
    sys.exit(main())
