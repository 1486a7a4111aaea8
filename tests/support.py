"""Runs the built program as a user does."""

import contextlib
import http.client
import json
import os
import random
import subprocess
import tempfile
import unittest
import uuid
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PROGRAM = os.environ.get("TRACELORE", str(ROOT / "build" / "tracelore"))
TRACES = ROOT / "examples" / "shop-traces.jsonl.gz"
RECORDING = ROOT / "examples" / "shop-api.har.gz"


class ProgramTest(unittest.TestCase):
    """Each test works in an empty folder of its own."""

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write(self, name, content):
        (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def write_notes(self, sessions):
        return [self.write(f"notes-{seed}.har", notes_har(seed)) for seed in range(sessions)]

    def run_program(self, *arguments, stdin=b""):
        command = [PROGRAM, *map(str, arguments)]
        return subprocess.run(command, cwd=self.folder, input=stdin, capture_output=True)

    def output(self, *arguments, stdin=b""):
        result = self.run_program(*arguments, stdin=stdin)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout.decode()

    def report(self, *arguments, stdin=b""):
        return json.loads(self.output(*arguments, "--format", "json", stdin=stdin))

    def assert_refused(self, message, *arguments):
        result = self.run_program(*arguments)
        self.assertEqual((result.returncode, result.stdout), (2, b""), result.stderr)
        self.assertRegex(result.stderr.decode(), rf"\Atracelore: .*{message}.*; .+\n\Z")

    @contextlib.contextmanager
    def serving(self, *arguments):
        """Gives the port. Afterwards the server must stop cleanly on SIGTERM."""
        command = [PROGRAM, "serve", *map(str, arguments), "--port", "0"]
        with subprocess.Popen(command, cwd=self.folder, stdout=subprocess.PIPE) as server:
            try:
                line = server.stdout.readline().decode()
                self.assertRegex(line, r"\Alistening on http://127\.0\.0\.1:\d+\n\Z")
                yield int(line.rsplit(":", 1)[1])
            finally:
                server.terminate()
        self.assertEqual(server.returncode, 0)


def call(port, method, target, body=None):
    """The status, the JSON body and the basis of one answer."""
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port)) as client:
        sent = None if body is None else json.dumps(body)
        client.request(method, target, sent, {"Content-Type": "application/json"})
        reply = client.getresponse()
        return reply.status, json.load(reply), reply.getheader("X-Tracelore-Basis")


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
