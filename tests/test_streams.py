"""Streams of events, protobuf over plain HTTP, and protocols that cannot be recorded."""

import base64
import contextlib
import http.client
import http.server
import itertools
import json
import threading
import time
import uuid

from support import ProgramTest, call, notes_har, send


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
        report = json.loads(result.stdout)
        self.assertEqual((report["traces"], report["differences"]), (1, []))

    def test_a_stream_that_lists_records_lists_the_live_ones(self):
        for kind, form, end in (
            ("text/event-stream", "event: note\ndata: %s\n\n", "data: [DONE]\n\n"),
            ("application/x-ndjson", "%s\n", ""),
        ):
            log = json.loads(notes_har(1))
            entries = log["log"]["entries"]
            notes = [entry["response"]["content"]["text"] for entry in entries[::2]]
            text = "".join(form % note for note in notes) + end
            request = {"method": "GET", "url": "https://real.test/notes"}
            content = {"mimeType": kind, "text": text}
            entries.append({"request": request, "response": {"status": 200, "content": content}})
            with self.subTest(kind), self.serving(self.write("n.har", json.dumps(log))) as port:
                made = [call(port, "POST", "/notes", {"text": f"x\n{n}"})[1] for n in range(3)]
                text = "".join(form % json.dumps(note, separators=",:") for note in made) + end
                self.assertEqual(send(port, "GET", "/notes").body.decode(), text)

    def test_protobuf_over_plain_http_is_learned_by_its_numbers(self):
        def field(number, text):
            return bytes([number << 3 | 2, len(text)]) + text.encode()

        def entry(method, path, sent, answered):
            def content(data):
                text = base64.b64encode(data).decode()
                return {"mimeType": "application/x-protobuf", "text": text, "encoding": "base64"}

            request = {"method": method, "url": "https://real.test" + path}
            response = {"status": 200, "content": content(answered)}
            return {"request": {**request, "postData": content(sent)}, "response": response}

        entries = []
        for title in ("first title", "another one"):
            key = uuid.uuid5(uuid.NAMESPACE_URL, title).hex
            note = field(1, key) + field(2, title)
            entries += [entry("POST", "/notes", field(1, title), note)]
            entries += [entry("GET", f"/notes/{key}", b"", note)]
        with self.serving(self.write("p.har", json.dumps({"log": {"entries": entries}}))) as port:
            kind = {"Content-Type": "application/x-protobuf"}
            made = send(port, "POST", "/notes", field(1, "mine"), kind)
            key = made.body[2:34].decode()
            self.assertEqual(made.body, field(1, key) + field(2, "mine"))
            self.assertEqual(made.getheader("Content-Type"), kind["Content-Type"])
            self.assertEqual(send(port, "GET", f"/notes/{key}").body, made.body)

    def test_other_protocols_are_refused_by_name(self):
        with self.running("record", "--upstream", self.url, "-o", "r.har") as recorder:
            asked = {"Connection": "Upgrade", "Upgrade": "SPDY/3.1"}
            answer = send(recorder.port, "GET", "/", None, asked)
            self.assertEqual((answer.status, b"SPDY" in answer.body), (501, True))
            kind = {"Content-Type": "application/grpc"}
            answer = send(recorder.port, "POST", "/a.B/C", bytes(5), kind)
            self.assertIn("HTTP/2", answer.getheader("grpc-message"))
        (entry,) = json.loads((self.folder / "r.har").read_text())["log"]["entries"]
        self.assertEqual(entry["response"]["status"], 0)
