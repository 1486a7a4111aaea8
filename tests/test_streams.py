"""Streams of events that never end, and protocols that cannot be recorded."""

import contextlib
import http.client
import http.server
import itertools
import json
import threading
import time

from support import ProgramTest, send


class Endless(http.server.BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        with contextlib.suppress(OSError):
            self.wfile.write(b"data: ")
            for number in itertools.count():
                self.wfile.write(b"%d\n\ndata: " % number)
                time.sleep(0.02)


class Streams(ProgramTest):
    def setUp(self):
        super().setUp()
        server = self.enterContext(http.server.ThreadingHTTPServer(("127.0.0.1", 0), Endless))
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        self.addCleanup(server.shutdown)
        self.url = f"http://127.0.0.1:{server.server_port}"

    def test_whole_events_are_kept_when_the_client_leaves_and_compare_ends(self):
        with self.running("record", "--upstream", self.url, "-o", "r.har") as recorder:
            with contextlib.closing(
                http.client.HTTPConnection("127.0.0.1", recorder.port)
            ) as client:
                client.request("GET", "/events")
                with client.getresponse() as answer:
                    seen = b"".join(answer.readline() for _ in range(6))
        with self.serving("r.har") as port:
            served = send(port, "GET", "/events").body
        self.assertEqual((served[: len(seen)], served[-2:]), (seen, b"\n\n"))
        result = self.run_program(
            "compare", "r.har", "--against", self.url, "--timeout", "1s", "--format", "json"
        )
        self.assertEqual(json.loads(result.stdout)["traces"], 1)

    def test_other_protocols_are_refused_by_name(self):
        with self.running("record", "--upstream", self.url, "-o", "r.har") as recorder:
            socket = send(
                recorder.port, "GET", "/", None, {"Connection": "Upgrade", "Upgrade": "websocket"}
            )
            self.assertEqual((socket.status, b"WebSocket" in socket.body), (501, True))
            call = send(
                recorder.port, "POST", "/a.B/C", bytes(5), {"Content-Type": "application/grpc"}
            )
            self.assertEqual(call.getheader("grpc-status"), "12")
        self.assertEqual(json.loads((self.folder / "r.har").read_text())["log"]["entries"], [])
