"""The commands that the README, the docs and the recipes show do their job."""

import gzip
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from support import PROGRAM, RECORDING, ROOT, TRACES, ProgramTest, notes_har, service
from test_logs import LAYOUTS, log
from test_query_servers import apis, make_traces
from watching import rows

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
COMMAND = re.compile(r"^    (\$ )?(?:build/)?(tracelore (?:.*\\\n)*.*)\n", re.M)
ADDRESS = re.compile(r"https?://[^\s/]+")
TEST_SUITE = f"""#!{sys.executable}
import os, urllib.request
url = os.environ.get("API_URL") or os.environ.get("SHOP_URL") or os.environ["TRACELORE_URL"]
note = urllib.request.Request(url + "/notes", b'{{"text": "a"}}')
note.add_header("Content-Type", "application/json")
urllib.request.urlopen(note)
"""
EXPERIMENT = """#!/bin/sh
! grep JPY | grep -q 'pricing:service.version": *"2.0.0'
"""


class Manual(ProgramTest):
    def setUp(self):
        super().setUp()
        for folder in ("monday", "tuesday", "recordings"):
            (self.folder / folder).mkdir()
        for seed in range(5):
            self.write(f"recordings/{seed}.har", notes_har(seed))
        for name, script in [("pytest", TEST_SUITE), ("try-setting.py", EXPERIMENT)]:
            (self.folder / self.write(name, script)).chmod(0o755)
        os.environ["PATH"] = f"{self.folder}:{Path(PROGRAM).parent}:{os.environ['PATH']}"

    def make_the_files_that_are_named(self):
        self.write("traces.jsonl", gzip.decompress(TRACES.read_bytes()))
        self.write("shop.har", gzip.decompress(RECORDING.read_bytes()))
        for number, name in enumerate(["traces.csv", "monday/a.csv", "tuesday/a.csv"]):
            self.write(name, rows(1000 * number, 1000))
        self.write("access.log", log(LAYOUTS["combined with more"]))
        self.output("localize", TRACES, "--save", "rules.yaml")
        self.output("learn", RECORDING, "-o", "shop.yaml")

    def starts_and_stops(self, words, folder):
        port = ["--listen", "127.0.0.1:0"] if words[1] == "watch" else ["--port", "0"]
        if port[0] in words:
            del words[words.index(port[0]) : words.index(port[0]) + 2]
        with subprocess.Popen([*words, *port], cwd=folder, stdout=subprocess.PIPE) as server:
            self.assertIn(b"listening on", server.stdout.readline())
            server.terminate()
        self.assertEqual(server.returncode, 0)

    def runs(self, command, shown, folder):
        words = shlex.split(command.removesuffix("&"), comments=True)
        if words[1] in ("serve", "record", "watch") and not {"--", "--replay"} & set(words):
            return self.starts_and_stops(words, folder)
        shell = ["bash", "-o", "pipefail", "-c", command]
        result = subprocess.run(shell, cwd=folder, capture_output=True, text=True)
        # The deployment that the gates are shown is one to stop.
        self.assertEqual(result.returncode, int(words[1] in ("check", "canary")), result.stderr)
        for line in shown:
            self.assertIn(line.strip().removesuffix("..."), result.stdout)

    def test_the_commands_of_each_page(self):
        self.make_the_files_that_are_named()
        prepared = shutil.copytree(self.folder, self.folder / "prepared")
        # Each address that a page names becomes this server's.
        own = f"http://127.0.0.1:{self.enterContext(self.serving('recordings'))}"
        jaeger = self.enterContext(service(apis(make_traces(50))))
        count = 0
        for page in PAGES:
            folder = shutil.copytree(prepared, self.folder / page.stem.upper())
            (folder / "examples").symlink_to(ROOT / "examples")
            text = page.read_text()
            for match in COMMAND.finditer(text):
                command = ADDRESS.sub(jaeger if "--jaeger" in match[2] else own, match[2])
                command = command.replace(" /reset", " /__admin/reset")
                shown = re.match(r"(    [^$].*\n|\n)*", text[match.end() :])[0] if match[1] else ""
                with self.subTest(page=page.name, command=command):
                    self.runs(command.replace("\\\n", ""), shown.splitlines(), folder)
                count += 1
        self.assertGreater(count, 30)

    def test_the_ci_recipe_gives_the_status_of_the_tests(self):
        for tests, status in [("pytest", 0), ("false", 1)]:
            command = [ROOT / "packaging/ci.sh", "recordings", tests]
            result = subprocess.run(command, cwd=self.folder, capture_output=True)
            self.assertEqual(result.returncode, status, result.stderr)

    def test_the_command_of_the_systemd_unit(self):
        unit = (ROOT / "packaging/tracelore-watch.service").read_text()
        command = re.search("ExecStart=/usr/bin/(.*)", unit)[1].replace("/var/lib/", "")
        self.starts_and_stops(command.split(), self.folder)

    def test_links_lead_to_a_file_and_a_heading(self):
        for page in PAGES:
            for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
                target = page.parent / (path or page.name)
                with self.subTest(page=page.name, link=f"{path}#{anchor}"):
                    self.assertTrue(target.exists())
                    if anchor:
                        headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
                        plain = [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]
                        self.assertIn(anchor, plain)
