"""`canary`: its three verdicts, on like traffic, from each source and in each format."""

import json
import random
from xml.etree import ElementTree

from support import spelled
from traffic_maker import SERVER, Span, call, front, otlp, table
from watching import WatchTest

CANDIDATE = ("--candidate", "version=1.1")


def traffic(change=lambda request: None, share=0.2, count=10_000):
    """/report is slow and often fails. `change` edits each request of the candidate."""
    rng, rows = random.Random(1), []
    for number in range(count):
        request = {"route": rng.choices(["/home", "/pay", "/report"], [80, 15, 5])[0]}
        request |= {"more": 0, "factor": 1, "rng": rng, "at": number / count}
        is_new = rng.random() < share
        if is_new:
            change(request)
        rate, usual = (0.2, 800) if request["route"] == "/report" else (0.01, 30)
        fails = rng.random() < rate + request["more"]
        rows.append({
            "time": 1_714_557_600 + number,
            "version": "1.1" if is_new else "1.0",
            "pod": "new-1" if is_new else rng.choice(["old-1", "old-2"]),
            "route": request["route"],
            "status": 500 if fails else 200,
            "size": 91 if fails else rng.randrange(100, 9000),
            "duration_ms": round(usual * request["factor"] * rng.lognormvariate(0, 0.4), 1),
        })  # fmt: skip
    return table(rows)


def break_pay(request):
    request["more"] = 0.15 * (request["route"] == "/pay")


class Verdicts(WatchTest):
    def judge(self, text, *flags):
        result = self.run_program("canary", self.write("t.csv", text), *flags, "--format", "json")
        return result.returncode, json.loads(result.stdout)

    def test_a_harmless_release_passes_also_with_harder_traffic(self):
        def harder(request):
            if request["rng"].random() < 0.4:
                request["route"] = "/report"

        for text in (traffic(), traffic(harder)):
            status, report = self.judge(text, *CANDIDATE)
            self.assertEqual((status, report["verdict"], report["rules"]), (0, "pass", []))

    def test_a_worse_one_gets_its_rule(self):
        def stall(request):
            request["factor"] = 20 if request["rng"].random() < 0.04 else 1

        for change, rule, measure in [
            (lambda request: request.update(more=0.03), "version = 1.1", "failures"),
            (break_pay, "route = /pay & version = 1.1", "failures"),
            (lambda request: request.update(factor=1.6), "version = 1.1", "time"),
            (
                lambda it: it.update(factor=1 + 2 * (it["route"] == "/report")),
                "route = /report & version = 1.1",
                "time",
            ),
            (stall, "version = 1.1", "stalls"),
        ]:
            with self.subTest(rule=rule, measure=measure):
                status, report = self.judge(traffic(change), *CANDIDATE)
                found = report["rules"][0] | {"origin": None}
                self.assertEqual((status, spelled([found]), found["measure"]), (1, [rule], measure))

    def test_too_little_says_how_much_it_takes(self):
        status, report = self.judge(traffic(share=0.004), *CANDIDATE)
        self.assertEqual((status, report["verdict"]), (3, "unknown"))
        self.assertTrue(300 < report["needed"] < 4000, report["needed"])
        self.assertEqual(self.judge(traffic(), *CANDIDATE, "--failure-tolerance", "0.1")[0], 3)
        self.assertEqual(self.judge(traffic(share=1), *CANDIDATE)[0], 3)
        status, report = self.judge(traffic(), "--candidate", "version=1.2")
        self.assertEqual((status, "1.1" in report["notes"][0]), (3, True))

    def test_a_candidate_that_never_met_a_route_cannot_pass(self):
        text = traffic(lambda request: request.update(route="/home"))
        self.assertEqual(self.judge(text.replace("/pay", "/report"), *CANDIDATE)[0], 3)

    def test_before_and_after_a_time(self):
        text = traffic(lambda request: request.update(more=0.05 * (request["at"] >= 0.7)), share=1)
        self.assertEqual(self.judge(text, "--at", "2024-05-01T11:56:40Z")[0], 1)
        self.assertEqual(self.judge(traffic(), "--at", "50m")[0], 0)

    def test_a_service_in_spans_against_a_named_baseline(self):
        def make(rng):
            version = rng.choice("123")
            return front(
                call(
                    "front",
                    Span("pay", "charge", SERVER, version, rng.random() < 0.2 * (version == "1")),
                )
            )

        rng = random.Random(1)
        name = self.write("t.jsonl", otlp([make(rng) for _ in range(1800)]))
        for candidate, baseline, status in [("pay=1", "pay=2", 1), ("version=3", "pay=2", 0)]:
            result = self.run_program(
                "canary", name, "--candidate", candidate, "--baseline", baseline
            )
            self.assertEqual(result.returncode, status, result.stdout)

    def test_formats_and_bad_usage(self):
        name = self.write("t.csv", traffic(break_pay).replace("/pay", "/<pay>_*"))
        junit = ElementTree.fromstring(
            self.run_program("canary", name, *CANDIDATE, "--format", "junit").stdout
        )
        self.assertEqual((junit.get("tests"), junit.get("failures")), ("3", "1"))
        self.assertIn("/<pay>_*", junit.find("testcase/failure").get("message"))
        markdown = self.run_program("canary", name, *CANDIDATE, "--format", "markdown").stdout
        self.assertRegex(markdown.decode(), r"^## Worse: ")
        self.assertNotIn(b"<pay>_*", markdown)
        self.assert_refused("nothing says which", "canary", name)
        self.assert_refused("no attribute 'colour'", "canary", name, "--candidate", "colour=red")

    def test_a_running_watch(self):
        with self.watching() as watch:
            url = f"http://127.0.0.1:{watch.port}"
            self.assert_refused("no trace has been judged", "canary", url, *CANDIDATE)
            watch.take(traffic(break_pay))
            watch.settled()
            result = self.run_program("canary", url, *CANDIDATE)
            self.assertEqual(result.returncode, 1, result.stderr)
            self.assertIn(b"version = 1.1 and route = /pay fails more often", result.stdout)
