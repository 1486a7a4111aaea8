"""What keeps large states and recordings quick must not change an answer."""

import contextlib
import http.client
import json
import random
import select
import subprocess
import sys

from support import PROGRAM, ROOT, ProgramTest, send

sys.path.append(str(ROOT / "bench" / "speed"))
import inputs


def ask(client, method, target, body=None):
    client.request(method, target, body and json.dumps(body), {"Content-Type": "application/json"})
    return json.loads(client.getresponse().read() or "null")


def tickets(count, queue):
    made = ({"subject": f"s{n}", "queue": queue()} for n in range(count))
    return [{"method": "POST", "url": "/tickets", "body": body} for body in made]


class Growth(ProgramTest):
    def connect(self, port):
        return self.enterContext(contextlib.closing(http.client.HTTPConnection("127.0.0.1", port)))

    def recording(self, lines):
        return self.write("tickets.har", "".join(lines))

    def test_long_lists_follow_creates_and_deletes(self):
        rng = random.Random(1)
        with self.serving(self.recording(inputs.ticket_sessions(40))) as port:
            client = self.connect(port)
            ask(client, "POST", "/__admin/seed", tickets(500, lambda: rng.choice("abcde")))
            live = ask(client, "GET", "/tickets?limit=1000")
            self.assertEqual([it["subject"] for it in live], [f"s{n}" for n in range(500)])
            for _ in range(200):
                ask(client, "DELETE", f"/tickets/{live.pop(rng.randrange(len(live)))['id']}")
                queue, limit = rng.choice("abcdef"), rng.randint(1, 20)
                self.assertEqual(ask(client, "GET", f"/tickets?limit={limit}"), live[:limit])
                wanted = [it for it in live if it["queue"] == queue][:limit]
                self.assertEqual(
                    ask(client, "GET", f"/tickets?queue={queue}&limit={limit}"), wanted
                )

    def test_a_costly_request_does_not_hold_up_another_session(self):
        with self.serving(self.recording(inputs.ticket_sessions(40))) as port:
            slow, quick = self.connect(port), self.connect(port)
            slow.request("POST", "/__admin/seed", json.dumps(tickets(10_000, lambda: "a")))
            for _ in range(50):
                self.assertEqual(ask(quick, "GET", "/__session/other/tickets?limit=1"), [])
            self.assertEqual(select.select([slow.sock], [], [], 0)[0], [])
            self.assertEqual(slow.getresponse().status, 200)

    def test_repeated_reads_still_echo_their_request_and_show_later_writes(self):
        def read(trace, tags):
            entry = inputs.entry("GET", "/tags/7", {"id": 7, "tags": tags})
            for part in ("request", "response"):
                entry[part]["headers"] = [{"name": "X-Request-Id", "value": trace}]
            return entry

        tags = {"tags": ["pale"]}
        write = inputs.entry("PUT", "/tags/7", {"id": 7, **tags}, tags)
        session = [read("req-5f1c9a77", ["dark"]), write, read("req-83be04d2", ["pale"])]
        with self.serving(self.recording(inputs.har([session]))) as port:
            for tag in ("dark", "amber", "teal"):
                if tag != "dark":
                    send(port, "PUT", "/tags/7", {"tags": [tag]})
                for number in range(30):
                    own = f"req-a{number:03}f{len(tag)}c9"
                    reply = send(port, "GET", "/tags/7", None, {"X-Request-Id": own})
                    self.assertEqual(json.loads(reply.body), {"id": 7, "tags": [tag]})
                    self.assertEqual(reply.getheader("X-Request-Id"), own)

    def test_running_out_of_memory_is_an_error(self):
        recording = self.recording(inputs.large_bodies(20))
        limited = ["prlimit", f"--as={200 << 20}", PROGRAM, "learn", recording, "-o", "m.yaml"]
        run = subprocess.run(limited, cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(run.returncode, 2)
        self.assertIn("out of memory", run.stderr)

    def test_abridged_trials_leave_the_model_whole(self):
        recording = self.recording(inputs.large_bodies(6))
        recorded = json.loads((self.folder / recording).read_text())["log"]["entries"][0]
        with self.serving(recording) as port:
            served = ask(self.connect(port), "GET", "/products?page=0")
        self.assertEqual(served, json.loads(recorded["response"]["content"]["text"]))
