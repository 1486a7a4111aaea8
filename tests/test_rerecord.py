"""Recording again changes a file only if the service or the test has changed."""

import contextlib
import itertools
import json
import os
import random
import subprocess
import time
import uuid
from datetime import UTC, datetime
from urllib.parse import quote

from support import PROGRAM, ProgramTest, call, send, service


class Accounts:
    def __init__(self):
        self.accounts, self.numbers = {}, itertools.count(7)
        self.more, self.life, self.status = {"plan": "free", "credit": 250}, 3600, 201

    def answer(self, method, target, headers, body):
        if method == "GET":
            return 200, self.accounts[int(target.split("/")[2])]
        number, now = next(self.numbers), time.time()
        expires = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(now + self.life))
        made = {"id": number, "ref": str(uuid.uuid4()), "made": int(now * 1000), "expires": expires}
        self.accounts[number] = {**made, **json.loads(body), **self.more}
        return self.status, self.accounts[number]


def sign_up(port, base, seats=2):
    name = f"team-{random.randrange(10**7, 10**8):x}0"
    sent = {"name": name, "mail": f"{name}@example.com", "seats": seats, "key": str(uuid.uuid4())}
    number = call(port, "POST", f"{base}/accounts", sent)[1]["id"]
    call(port, "GET", f"{base}/accounts/{number}")


class Rerecord(ProgramTest):
    def setUp(self):
        super().setUp()
        self.real = Accounts()
        self.url = self.enterContext(service(self.real.answer))

    def record(self, **test):
        with self.running(
            "record", "--upstream", self.url, "-o", "r.har", "--overwrite"
        ) as recorder:
            sign_up(recorder.port, "", **test)
        return (self.folder / "r.har").read_text()

    @contextlib.contextmanager
    def fixture(self, upstream=""):
        command = [PROGRAM, "serve", "recordings", "--fixture", "--journal-size", "0"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        environment = {**os.environ, "TRACELORE_RECORD": upstream}
        with subprocess.Popen(command, cwd=self.folder, env=environment, **pipes) as server:
            yield int(server.stdout.readline().rsplit(b":", 1)[1])
        self.assertEqual(server.returncode, 0)

    def begin(self, port, name):
        url = send(port, "POST", f"/__admin/test/begin?name={quote(name)}").body.decode()
        return url.removeprefix(f"http://127.0.0.1:{port}")

    def test_other_ids_times_and_drawn_names_change_nothing(self):
        first = self.record()
        for _ in range(5):
            self.assertEqual(self.record(), first)

    def test_each_change_of_the_service_or_the_test_shows(self):
        last = self.record()
        for name, value in [
            ("more", {"plan": "trial", "credit": 250}),
            ("more", {"plan": "trial", "credit": 300}),
            ("more", {"plan": "trial", "credit": "300"}),
            ("more", {"plan": "trial", "credit": "300", "region": None}),
            ("more", {"plan": "trial"}),
            ("life", 7200),
            ("status", 200),
        ]:
            setattr(self.real, name, value)
            before, last = last, self.record()
            self.assertNotEqual(before, last, value)
        self.assertNotEqual(self.record(seats=3), last)

    def test_fixtures_record_side_by_side_and_each_test_keeps_its_file(self):
        names = ["t.py::test[a.b]", "t.py::test[a/b]", "x" * 600 + "1", "x" * 600 + "2"]
        texts = []
        for _ in range(2):
            with self.fixture(self.url) as one, self.fixture(self.url) as other:
                for port, name in zip([one, other, other, one], names, strict=True):
                    base = self.begin(port, name)
                    sign_up(port, base)
                    self.assertEqual(send(port, "POST", base + "/__admin/test/end").body, b"")
                texts.append({path: path.read_text() for path in self.folder.glob("recordings/*")})
        self.assertEqual(len(texts[0]), 4)
        self.assertEqual(texts[0], texts[1])

        with self.fixture() as port:
            base, innocent = self.begin(port, names[0]), self.begin(port, names[1])
            sign_up(port, base)
            send(port, "GET", base + "/acounts/7?api_key=Zx81kQp0vB7nLm3RtY6w")
            self.assertEqual(send(port, "POST", innocent + "/__admin/test/end").body, b"")
            failure = send(port, "POST", base + "/__admin/test/check").body.decode()
            self.assertRegex(failure, r"GET /acounts/7(.|\n)*Nearest known request: GET /accounts/")
            self.assertNotIn("Zx81", failure)
            self.assertEqual(send(port, "POST", base + "/__admin/test/end").body, b"")

    def test_a_time_that_stops_moving_or_changes_its_form_shows(self):
        def record(stamp):
            def answer(method, *_):
                if method != "GET" or not stamps:
                    time.sleep(0.003)
                    stamps.append(datetime.now(UTC))
                return 200, {"updated": stamp(stamps)}

            stamps = []
            with (
                service(answer) as url,
                self.running("record", "--upstream", url, "-o", "r.har", "--overwrite") as recorder,
            ):
                for method in ("GET", "PATCH", "GET"):
                    send(recorder.port, method, "/profile")
            return (self.folder / "r.har").read_text()

        def usual(stamps):
            return stamps[-1].isoformat(timespec="milliseconds")

        for changed in (lambda all: usual(all[:1]), lambda all: usual(all).replace("+00:00", "Z")):
            before = record(usual)
            self.assertEqual(record(usual), before)
            self.assertNotEqual(record(changed), before)

    def test_a_test_that_does_not_end_keeps_its_old_file_and_one_that_does_retires_repairs(self):
        with self.fixture(self.url) as port:
            base = self.begin(port, "t")
            sign_up(port, base)
            send(port, "POST", base + "/__admin/test/end")
        [file] = self.folder.glob("recordings/*")
        whole = file.read_text()
        repair = self.folder / "recordings/repairs" / file.name
        repair.parent.mkdir()
        repair.write_text(whole)
        for last_step in ("check", "abandon", "end"):
            self.assertEqual((file.read_text(), repair.exists()), (whole, True))
            with self.fixture(self.url) as port:
                base = self.begin(port, "t")
                call(port, "POST", base + "/accounts", {"name": "half"})
                self.assertEqual(file.read_text(), whole)
                send(port, "POST", f"{base}/__admin/test/{last_step}")
        self.assertIn("half", file.read_text())
        self.assertEqual(sorted(os.listdir(file.parent)), ["repairs", file.name])
        self.assertEqual(os.listdir(repair.parent), ["." + file.name])

    def test_a_fixture_without_recordings_says_how_to_make_them(self):
        self.assert_refused("no recordings yet", "serve", "recordings", "--fixture")
