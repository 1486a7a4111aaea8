"""What users stored opens whole, and what a later version stored is refused and left alone."""

import gzip
import json
import re
import shutil
import sqlite3

from support import ROOT, call, spelled
from watching import CAUSE, WatchTest

FIXTURES = ROOT / "tests" / "fixtures"
TINY = "--engine ssbv --units 8 --layers 1 --history 1 --iterations 300 --no-check".split()
PROBE = ["probe", "traces.csv", "--journal", "probes-1.jsonl"]
TRIAL = ["--", "sh", "-c", "! grep v2 | grep -q JPY"]


class FixtureTest(WatchTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(FIXTURES, self.folder, dirs_exist_ok=True)
        for packed in self.folder.glob("store-*.sqlite.gz"):
            store = self.folder / packed.name.removesuffix(".sqlite.gz")
            store.mkdir()
            (store / "traces.sqlite").write_bytes(gzip.decompress(packed.read_bytes()))


class Opening(FixtureTest):
    def test_the_latest_version_of_each_format_has_a_fixture(self):
        formats = re.findall(r"^  (?:journal of )?(\w+).* (\d+)$", self.output("--version"), re.M)
        self.assertGreaterEqual(len(formats), 9)
        for name, version in formats:
            self.assertTrue(list(FIXTURES.glob(f"{name}-{version}*")), name)

    def test_recording(self):
        report = self.report("inspect", "recording-1.har")
        self.assertEqual((report["sessions"], report["exchanges"], report["skipped"]), (4, 16, 0))
        with self.running("record", "--upstream", "http://127.0.0.1:9", "-o", "recording-1.har"):
            pass
        self.assertEqual(self.report("inspect", "recording-1.har"), report)

    def test_models(self):
        note = {"text": "buy oat milk", "colour": "yellow"}
        for name in ["1-state", "1-cbv", "1-efsm", "1-replay", "2", "3-state", "3-examples"]:
            with self.subTest(name), self.serving(f"model-{name}.yaml") as port:
                sent = note if name == "1-replay" else {**note, "text": "never seen"}
                self.assertEqual(call(port, "POST", "/notes", sent)[:2], (201, {**sent, "id": 1}))
                self.assertEqual(call(port, "GET", "/notes/1")[:2], (200, {**sent, "id": 1}))
                self.assertEqual(call(port, "DELETE", "/notes/1")[0], 200)
                if name != "1-efsm":
                    self.assertEqual(call(port, "GET", "/notes/1")[0], 404)
        for name in ["1-ssbv", "2"]:
            with self.subTest(name), self.serving(f"model-{name}.yaml") as port:
                self.assertEqual(call(port, "GET", "/ping")[:2], (200, {"pong": 1}))

    def test_overrides(self):
        for model in ["model-1-state.yaml", "model-3-state.yaml", "model-3-examples.yaml"]:
            with (
                self.subTest(model),
                self.serving(model, "--overrides", "overrides-1.yaml") as port,
            ):
                note = call(port, "POST", "/notes", {"text": "new", "colour": "red"})[1]
                self.assertEqual(note, {"text": "new", "colour": "blue", "id": 1})

    def test_rules(self):
        for currency, status in [("JPY", 1), ("EUR", 0)]:
            result = self.run_program("check", "rules-1.yaml", "pricing=v2", f"currency={currency}")
            self.assertEqual(result.returncode, status)

    def test_settings(self):
        report = self.report("inspect", "traces.csv", "--config", "settings-1.yaml")
        self.assertEqual([a["name"] for a in report["attributes"]], ["pricing", "currency"])

    def test_digest(self):
        report = self.report("localize", "digest-1.jsonl")
        self.assertEqual((report["traces"], report["spans"]), (200, 1000))
        self.assertRegex(spelled(report["rules"])[0], "version = 2 & front:items >= .. @ cart")
        stored = (self.folder / "digest-1.jsonl").read_text().splitlines()
        self.assertEqual(len(self.output("digest", "digest-1.jsonl").splitlines()), len(stored))

    def test_a_model_with_a_document(self):
        with self.serving("model-3-openapi.yaml") as port:
            self.assertEqual(call(port, "PUT", "/api/things/a", {"size": 2})[0], 201)
            self.assertEqual(call(port, "GET", "/api/things/a")[1], {"slug": "a", "size": 2})

    def test_digest_with_timings(self):
        report = self.report("localize", "digest-2.jsonl")
        self.assertEqual(report["traces"], 160)
        self.assertEqual(
            spelled(report["slowdowns"]), ["pricing:service.version = 2.0.0 @ pricing"]
        )

    def test_stores(self):
        for name, traces, rule, flags in [
            ("store-1-spans", 200, "f1fae3ba", []),
            ("store-1-pool", 150, "80b6aab7", ["--method", "tree"]),
        ]:
            self.assertEqual(self.report("inspect", name)["traces"], traces)
            with self.watching("--store", name, *flags) as watch:
                state = watch.get("/api/rules")
                self.assertEqual((state["traces"], state["rules"][0]["id"]), (traces, rule))
                self.assertEqual(bool(state["pool"]), bool(flags))
                self.assertEqual(watch.get("/api/history")["events"][0]["rule"]["id"], rule)

    def test_checkpoint(self):
        self.output("learn", "ping.har", *TINY, "--checkpoint", "checkpoint-1", "-o", "m.yaml")
        with self.serving("m.yaml") as port:
            self.assertEqual(call(port, "GET", "/ping")[:2], (200, {"pong": 1}))

    def test_journal_of_probes(self):
        before = (self.folder / "probes-1.jsonl").read_text()
        report = json.loads(self.output(*PROBE, "--format", "json", *TRIAL))
        self.assertEqual(spelled(report["rules"]), [CAUSE])
        self.assertTrue((self.folder / "probes-1.jsonl").read_text().startswith(before))


class LaterVersions(FixtureTest):
    def assert_left_alone(self, name, *commands):
        before = (self.folder / name).read_bytes()
        for command in commands:
            with self.subTest(command):
                self.assert_refused(f"{name}.*format version 99", *command)
                self.assertEqual((self.folder / name).read_bytes(), before)

    def later(self, name, version=rb'(version"?: ?"?)\d(?!\.)', written=rb"\g<1>99"):
        content = (self.folder / name).read_bytes()
        return self.write(name, re.sub(version, written, content, count=1))

    def test_files(self):
        name = self.later("overrides-1.yaml")
        self.assert_left_alone(name, ["serve", "model-2.yaml", "--overrides", name])
        name = self.later("recording-1.har")
        record = ["record", "--upstream", "http://127.0.0.1:9", "--port", 0, "-o", name]
        self.assert_left_alone(name, ["learn", name, "-o", "m.yaml"], record)
        name = self.later("model-2.yaml")
        self.assert_left_alone(name, ["serve", name], ["learn", "ping.har", "-o", name])
        name = self.later("rules-1.yaml")
        self.assert_left_alone(name, ["avoid", name], ["localize", "traces.csv", "--save", name])
        name = self.later("digest-1.jsonl")
        self.assert_left_alone(name, ["localize", name], ["digest", "traces.csv", "-o", name])
        name = self.later("settings-1.yaml")
        self.assert_left_alone(name, ["localize", "traces.csv", "--config", name])
        self.assert_left_alone(self.later("probes-1.jsonl"), [*PROBE, *TRIAL])
        name = self.later("checkpoint-1", rb"(checkpoint\n)\x01", rb"\g<1>" + bytes([99]))
        self.assert_left_alone(name, ["learn", "ping.har", *TINY, "--checkpoint", name, "-o", "m"])

    def test_store(self):
        name = "store-1-pool/traces.sqlite"
        database = sqlite3.connect(self.folder / name)
        database.execute("PRAGMA user_version = 99")
        database.close()
        watch = ["watch", "--listen", "127.0.0.1:0", "--store", "store-1-pool"]
        self.assert_left_alone(name, watch, ["localize", "store-1-pool"])
