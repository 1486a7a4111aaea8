"""Runs the built program as a user does."""

import contextlib
import http.client
import http.server
import json
import os
import random
import signal
import subprocess
import tempfile
import threading
import unittest
import uuid
from pathlib import Path
from unittest import mock

ROOT = Path(__file__).resolve().parents[1]
PROGRAM = os.environ.get("TRACELORE", str(ROOT / "build" / "tracelore"))
TRACES = ROOT / "examples" / "shop-traces.jsonl.gz"
RECORDING = ROOT / "examples" / "shop-api.har.gz"


class ProgramTest(unittest.TestCase):
    """Each test works in an empty folder of its own."""

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        own = {name: value for name, value in os.environ.items() if "proxy" not in name.lower()}
        own["XDG_STATE_HOME"] = str(self.folder / "state")
        own["XDG_CACHE_HOME"] = str(self.folder / ".cache")
        self.enterContext(mock.patch.dict(os.environ, own, clear=True))

    def write(self, name, content):
        (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def write_notes(self, sessions):
        return [self.write(f"notes-{seed}.har", notes_har(seed)) for seed in range(sessions)]

    def run_program(self, *arguments, stdin=b""):
        command = [PROGRAM, *map(str, arguments)]
        # A server that should have been refused must not hold up all tests.
        return subprocess.run(
            command, cwd=self.folder, input=stdin, capture_output=True, timeout=600
        )

    def output(self, *arguments, stdin=b""):
        result = self.run_program(*arguments, stdin=stdin)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout.decode()

    def report(self, *arguments, stdin=b""):
        return json.loads(self.output(*arguments, "--format", "json", stdin=stdin))

    def assert_refused(self, message, *arguments):
        result = self.run_program(*arguments)
        self.assertEqual((result.returncode, result.stdout), (2, b""), result.stderr)
        # On a busy machine, a line of progress may come first.
        progress = r"(tracelore: reading .*\.\.\.\n)?"
        self.assertRegex(result.stderr.decode(), rf"\A{progress}tracelore: .*{message}.*; .+\n\Z")

    @contextlib.contextmanager
    def running(self, *arguments):
        """Gives a server's process, with its `port`. Unless killed, it must stop cleanly."""
        command = [PROGRAM, *map(str, arguments), "--port", "0"]
        with subprocess.Popen(command, cwd=self.folder, stdout=subprocess.PIPE) as server:
            try:
                line = server.stdout.readline().decode()
                self.assertRegex(line, r"\Alistening on https?://127\.0\.0\.1:\d+\n\Z")
                server.port = int(line.rsplit(":", 1)[1])
                yield server
            finally:
                server.terminate()
        self.assertIn(server.returncode, (0, -signal.SIGKILL))

    @contextlib.contextmanager
    def serving(self, *arguments):
        """Gives the port."""
        with self.running("serve", *arguments) as server:
            yield server.port

    def curl(self, *arguments):
        command = ["curl", "-sS", "--max-time", "30", *map(str, arguments)]
        result = subprocess.run(command, cwd=self.folder, capture_output=True)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout


def send(port, method, target, body=None, headers=None, timeout=60):
    """The response, with its bytes as `body`. What is not text or a stream is sent as JSON."""
    headers = dict(headers or {})
    if isinstance(body, dict | list):
        body = json.dumps(body)
        headers.setdefault("Content-Type", "application/json")
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, timeout)) as client:
        client.request(method, target, body, headers)
        reply = client.getresponse()
        reply.body = reply.read()
        return reply


def call(port, method, target, body=None):
    """The status, the JSON body and the basis of one answer."""
    reply = send(port, method, target, body, {"Content-Type": "application/json"})
    return reply.status, json.loads(reply.body or "null"), reply.getheader("X-Tracelore-Basis")


def har(*exchanges):
    """One session from (method, target, request body, status, response body) tuples."""
    entries = [
        {
            "request": {
                "method": method,
                "url": f"https://real.test{target}",
                "postData": {"mimeType": "application/json", "text": sent},
            },
            "response": {
                "status": status,
                "content": {"mimeType": "application/json", "text": answered},
            },
        }
        for method, target, sent, status, answered in exchanges
    ]
    return json.dumps({"log": {"version": "1.2", "entries": entries}}, indent=1)


def notes_har(seed):
    """One session of a service that keeps notes under ids of its own making."""
    rng = random.Random(seed)
    exchanges = []
    for _ in range(2):
        text, key = f"note {rng.randrange(10**6)}", str(uuid.UUID(int=rng.getrandbits(128)))
        note = json.dumps({"id": key, "text": text, "colour": "yellow"})
        exchanges += [
            ("POST", "/notes", json.dumps({"text": text}), 201, note),
            ("GET", f"/notes/{key}", "", 200, note),
        ]
    return har(*exchanges)


def spelled(findings):
    """Each finding as "a = 1 & b > 2 @ origin", with its conditions in alphabetical order."""

    def spell(finding):
        parts = [f"{c['attribute']} {c['op']} {c.get('value', '')}" for c in finding["conditions"]]
        text = " & ".join(sorted(part.strip() for part in parts))
        return f"{text} @ {finding['origin']}" if finding["origin"] else text

    return [spell(finding) for finding in findings]


@contextlib.contextmanager
def service(answer):
    """Gives a server's URL. `answer(method, target, headers, body)` gives a status and a body."""

    class Handler(http.server.BaseHTTPRequestHandler):
        protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

        def log_message(self, *_):
            pass

        def handle(self):
            # A proxy resets the connections that it no longer needs.
            with contextlib.suppress(ConnectionResetError):
                super().handle()

        def do_GET(self):
            sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, body = answer(self.command, self.path, self.headers, sent)
            text = body if isinstance(body, str) else json.dumps(body)
            self.send_response(status)
            self.send_header("Content-Type", "text/plain" if text is body else "application/json")
            self.send_header("Content-Length", len(text.encode()))
            self.end_headers()
            self.wfile.write(text.encode())

        do_POST = do_PUT = do_PATCH = do_DELETE = do_GET

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
