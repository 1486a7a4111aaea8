"""A second `serve` from recordings learns nothing again, and never answers from stale files."""

import json
import os
import threading

from support import ProgramTest, call


def motto(**content):
    request = {"method": "GET", "url": "https://shop.test/motto"}
    response = {"status": 200, "content": {"mimeType": "application/json", **content}}
    return json.dumps({"log": {"entries": [{"request": request, "response": response}]}})


class Cache(ProgramTest):
    def served(self, *arguments):
        with self.serving(*arguments) as port:
            return call(port, "GET", "/motto")[1]

    def cached(self, ending):
        return {path: path.stat().st_ino for path in self.folder.glob(f".cache/*/*.{ending}")}

    def test_it_follows_the_file_and_may_be_damaged(self):
        def check(text):
            self.assertEqual(self.served(self.write("a.har", motto(text=f'["{text}"]'))), [text])
            return self.cached("yaml"), self.cached("reading")

        first = check("one")
        self.assertEqual([len(files) for files in first], [1, 1])
        self.assertEqual(check("one"), first)
        self.assertEqual([len(files) for files in check("two")], [2, 2])
        for files in first:
            (path,) = files
            whole = path.read_bytes()
            path.write_bytes(whole[:-40])
            check("one")
            self.assertEqual(path.read_bytes(), whole)

    def test_it_follows_a_body_in_another_file(self):
        self.write("a.har", motto(_file="body.json"))
        for text in ("one", "two"):
            self.write("body.json", f'["{text}"]')
            self.assertEqual(self.served("a.har"), [text])

    def test_it_follows_a_broken_part_of_a_document_once_that_is_mended(self):
        (self.folder / "api").mkdir()
        self.write("api/a.har", motto(text="[1]"))
        answer = {"content": {"application/json": {"schema": {"$ref": "pet.yaml"}}}}
        paths = {"/pet": {"get": {"responses": {"200": answer}}}}
        self.write("api/api.json", json.dumps({"openapi": "3.0.0", "paths": paths}))
        for schema, status in (("type: [object", 501), ("type: object", 200)):
            self.write("api/pet.yaml", schema)
            with self.serving("api") as port:
                self.assertEqual(call(port, "GET", "/pet")[0], status)

    def test_it_follows_a_file_that_is_replaced_during_the_start(self):
        self.write("a.har", motto(text='["old"]'))
        os.mkfifo(self.folder / "settings")

        def replace():
            # The program opens its settings after its first file.
            with (self.folder / "settings").open("w") as settings:
                (self.folder / self.write("b", motto(text='["new"]'))).rename(self.folder / "a.har")
                settings.write("{}")

        threading.Thread(target=replace, daemon=True).start()
        self.served("a.har", "--config", "settings")
        self.assertEqual(self.served("a.har"), ["new"])

    def test_it_follows_the_rules_for_secrets(self):
        self.write("a.har", motto(text='{"motto": "rosebud-1941"}'))
        self.assertEqual(self.served("a.har"), {"motto": "rosebud-1941"})
        self.assertNotEqual(
            self.served("a.har", "--secret-name", "motto"), {"motto": "rosebud-1941"}
        )

    def test_it_follows_a_repair_beside_the_file(self):
        self.write("a.har", motto(text='["old"]'))
        self.assertEqual(self.served("a.har"), ["old"])
        (self.folder / "a.har.repairs").mkdir()
        self.write("a.har.repairs/b.har", motto(text='["new"]').replace("/motto", "/other"))
        with self.serving("a.har") as port:
            self.assertEqual(call(port, "GET", "/other")[1], ["new"])

    def test_a_second_start_repeats_what_the_first_said_of_the_files(self):
        (self.folder / "tapes").mkdir()
        self.write("tapes/a.har", motto(text="[1]"))
        self.write("tapes/notes.md", "Recorded on staging.")
        for _ in range(2):
            said = self.run_program("serve", "tapes", "--port", "0", "--", "true").stderr.decode()
            self.assertIn("are not used: tapes/notes.md", said)
            self.assertEqual(len(self.cached("reading")), 1)
