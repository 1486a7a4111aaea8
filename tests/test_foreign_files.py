"""Folders as teams have them, and the forms that no recorder in tests/clients can write."""

import base64
import gzip
import json
import zipfile

from support import ProgramTest, call, har, send

LAMP = b'{"name": "lamp"}'
PACKED = gzip.compress(LAMP, mtime=0)
GZIP = [{"name": "Content-Encoding", "value": "gzip"}]


def with_content(*contents, headers=()):
    log = json.loads(har(*[("GET", "/item", "", 200, "")] * len(contents)))
    for entry, content in zip(log["log"]["entries"], contents, strict=True):
        entry["response"] |= {"content": content, "headers": list(headers)}
    return json.dumps(log)


class Forms(ProgramTest):
    def assert_serves_lamp(self, name, target="/item"):
        with self.serving(name) as port:
            self.assertEqual(send(port, "GET", target).body, LAMP)

    def test_the_chunks_of_each_polly(self):
        chunks = [PACKED[:10], PACKED[10:]]
        in_hex = json.dumps([chunk.hex() for chunk in chunks])
        in_base64 = json.dumps([base64.b64encode(chunk).decode() for chunk in chunks])
        for content in [
            {"text": in_hex},
            {"text": in_hex, "_isBinary": True},
            {"text": in_base64, "encoding": "base64"},
        ]:
            self.assert_serves_lamp(self.write("a.har", with_content(content, headers=GZIP)))

    def test_an_attempt_that_broke_off_is_not_served(self):
        self.assert_serves_lamp(
            self.write("a.har", with_content({"size": -1}, {"text": LAMP.decode()}))
        )

    def test_a_zipped_har_and_a_bomb_in_one(self):
        for name, body, count in [("good.zip", LAMP, 1), ("bomb.zip", bytes(40 << 20), 9)]:
            with zipfile.ZipFile(self.folder / name, "w", zipfile.ZIP_DEFLATED) as archive:
                archive.writestr("har.har", with_content(*[{"_file": "body"}] * count))
                archive.writestr("body", body)
        self.assert_serves_lamp("good.zip")
        self.assert_refused("compressed more than 500 times", "serve", "bomb.zip")

    def test_the_bodies_of_the_test_proxy(self):
        for kind, body in [
            ("text/plain", ['{"name": ', '"lamp"}']),
            ("application/json", LAMP.decode()),
            ("application/octet-stream", base64.b64encode(LAMP).decode()),
        ]:
            entry = {"RequestUri": "https://a.test/item", "RequestMethod": "GET", "StatusCode": 200}
            entry |= {"ResponseHeaders": {"Content-Type": kind}, "ResponseBody": body}
            self.assert_serves_lamp(self.write("a.json", json.dumps({"Entries": [entry]})))

    def test_hoverflys_repeated_parameters(self):
        def pair(values, body):
            fields = {"path": "/item", "method": "GET"}
            request = {key: [{"matcher": "exact", "value": it}] for key, it in fields.items()}
            request["query"] = {"tag": [{"matcher": "exact", "value": values}]}
            return {"request": request, "response": {"status": 200, "body": body}}

        pairs = [pair("a", "{}"), pair("a;b", LAMP.decode()), pair("b", "{}")]
        name = self.write("a.json", json.dumps({"data": {"pairs": pairs}}))
        self.assert_serves_lamp(name, "/item?tag=a&tag=b")

    def test_a_body_that_vcrpy_wrote_as_a_map_and_a_304(self):
        def interaction(request, status, text):
            response = f"{{status: {{code: {status}}}, body: {{string: '{text}'}}}}"
            return f"- request: {{uri: 'https://a.test/x', {request}}}\n  response: {response}\n"

        text = "interactions:\n" + interaction(
            "method: GET, headers: {If-None-Match: [v1]}", 304, ""
        )
        text += interaction("method: GET", 200, "0")
        text += "".join(interaction(f"method: POST, body: {{n: {n}}}", 200, 11 * n) for n in (1, 2))
        with self.serving(self.write("a.yaml", text)) as port:
            self.assertEqual(call(port, "GET", "/x")[:2], (200, 0))
            self.assertEqual(send(port, "GET", "/x", None, {"If-None-Match": "v1"}).status, 304)
            self.assertEqual([call(port, "POST", "/x", {"n": n})[1] for n in (2, 1)], [22, 11])


class Folders(ProgramTest):
    def test_each_file_that_is_left_out_or_mangled_is_named(self):
        (self.folder / "r").mkdir()
        self.write("r/good.har", har(("GET", "/a", "", 200, '{"key": <FILTERED>}')))
        self.write("r/broken.yaml", "interactions:\n- request: {a: [\n")
        others = [self.write(f"r/other{number}.json", "[1]") for number in range(12)]
        result = self.run_program("serve", "r", "--", "true")
        self.assertEqual(result.returncode, 0)
        for text in [*others, "broken.yaml:3: invalid YAML", "does not parse", "good.har: entry 1"]:
            self.assertIn(text, result.stderr.decode())
        self.assert_refused("invalid YAML", "serve", "r/good.har", "r/broken.yaml")

    def test_a_stub_that_is_not_supported_is_named_and_answers_so(self):
        (self.folder / "w/mappings").mkdir(parents=True)
        loop = "{{#each (range 1 99999)}}" * 3 + "x" + "{{/each}}" * 3
        for name, body in [("jwt", "{{jwt a=1}}"), ("echo", "{{request.query.q}}"), ("loop", loop)]:
            response = {"body": body, "headers": {"X-Q": "{{request.query.q}}"}}
            stub = {"request": {"urlPath": f"/{name}"}, "response": response}
            self.write(f"w/mappings/{name}.json", json.dumps(stub))
        flags = ["--stubs", "w", "--global-response-templating"]
        self.assertIn(b"helper 'jwt'", self.run_program("serve", *flags, "--", "true").stderr)
        with self.serving(*flags) as port:
            self.assertEqual([call(port, "GET", it)[0] for it in ("/jwt", "/loop")], [501, 500])
            echo = send(port, "GET", "/echo?q=%7B%7Bnow%7D%7D%0D%0AA:b")
            self.assertEqual((echo.body, echo.getheader("A")), (b"{{now}}\r\nA:b", None))
