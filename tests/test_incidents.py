"""Symptoms, headlines, flags and newer conventions; what is shown where no rule passes."""

import itertools
import json
import random

from support import spelled
from traffic_maker import SERVER, Span, call, front, otlp, table
from watching import WatchTest, span
from watching import otlp as batch


def pairs(attributes):
    return [{"key": key, "value": {"stringValue": text}} for key, text in attributes.items()]


class Tables(WatchTest):
    def localize(self, rows, *flags):
        return self.report("localize", self.write("t.csv", table(rows)), *flags)

    def test_symptoms_give_themselves_away_without_a_telling_name(self):
        def row(rng):
            node = rng.choice("abcd")
            fails = (node == "c" and rng.random() < 0.4) or rng.random() < 0.004
            later = {"m1": 91, "m2": "", "pack": "skipped"}
            later = later if fails else {"m1": rng.randrange(200, 999), "m2": 5, "pack": "done"}
            return {"node": node, **later, "result": "fault" if fails else "success"}

        rng = random.Random(1)
        report = self.localize(row(rng) for _ in range(3000))
        self.assertEqual(spelled(report["rules"]), ["node = c"])

    def test_a_cause_that_always_fails_stays_above_what_goes_with_it(self):
        def row(rng):
            country = rng.choice(["jp", "de", "us"])
            currency = "JPY" if rng.random() < (0.8 if country == "jp" else 0.02) else "EUR"
            return {"country": country, "currency": currency, "failed": currency == "JPY"}

        rng = random.Random(1)
        report = self.localize(row(rng) for _ in range(2000))
        self.assertEqual(spelled(report["rules"]), ["currency = JPY"])
        self.assertEqual(spelled(report["suspects"]), ["country = jp"])

    def test_segments_that_differ_by_themselves_leave_one_headline_for_each_cause(self):
        rng = random.Random(3)
        rows = []
        for cdn, device, rate in itertools.product(
            "abcdef", "12345", ["low", "mid", "high", "top"]
        ):
            viewers, chance = rng.randrange(50, 900), 0.01 * rng.lognormvariate(0, 0.6)
            chance *= 25 if cdn == "b" or (device, rate) == ("4", "top") else 1
            failed = sum(rng.random() < min(chance, 0.85) for _ in range(viewers))
            rows.append(
                {"cdn": cdn, "device": "d" + device, "rate": rate, "n": viewers, "bad": failed}
            )
        rules = self.localize(rows, "--total", "n", "--failures", "bad")["rules"]
        self.assertEqual(spelled(rules), ["cdn = b", "device = d4 & rate = top"])

    def test_without_a_rule_the_attributes_are_ranked(self):
        rng = random.Random(1)
        rows = [
            {"zone": rng.choice("ab"), "plan": rng.choice("wxyz"), "ok": True} for _ in range(2000)
        ]
        for number, plan in enumerate("xxxxyx"):
            rows[300 * number + 7] = {"zone": "ab"[number % 2], "plan": plan, "ok": False}
        report = self.localize(rows)
        first = report["differences"][0]
        self.assertEqual((report["rules"], first["attribute"]), ([], "plan"))
        self.assertEqual(
            (first["values"][0]["value"], first["values"][0]["of_faults"]), ("x", 0.833)
        )
        self.assertIn("plan: x in 83.3% of faults", self.output("localize", "t.csv"))

    def test_a_small_matrix_gets_its_smallest_combination(self):
        rows = [
            {
                "os": os,
                "python": python,
                "db": db,
                "result": "failed" if (os, python) == ("win", "py39") else "passed",
            }
            for os, python, db in itertools.product(
                ["linux", "mac", "win"], ["py39", "py311"], ["pg", "lite"]
            )
        ]
        report = self.localize(rows)
        self.assertEqual(
            (report["rules"], spelled(report["suspects"])[:1]), ([], ["os = win & python = py39"])
        )

    def test_sql_and_messages_become_templates(self):
        for name, forms, template in [
            (
                "query",
                ["SELECT * FROM a WHERE id = {}", "DELETE FROM b WHERE k IN ('x{}', 'y')"],
                "DELETE FROM b WHERE k IN (?)",
            ),
            ("message", ["ship order {}", "bill user u-{}."], "bill user {id}."),
        ]:
            rng = random.Random(1)
            kinds = [rng.random() < 0.2 for _ in range(800)]
            rows = [
                {name: forms[bad].format(rng.randrange(10**5, 10**6)), "failed": bad}
                for bad in kinds
            ]
            self.assertEqual(
                spelled(self.localize(rows)["rules"]), [f"{name}.template = {template}"]
            )


class Conventions(WatchTest):
    def flagged(self, record):
        rng, spans = random.Random(1), []
        for trace in range(1, 601):
            flags = {name: rng.choice(["on", "off"]) for name in ("new-cart", "dark")}
            root = span(trace) | {"status": {"code": 2 * (flags["new-cart"] == "on")}}
            for number, (name, variant) in enumerate(flags.items()):
                evaluation = {"feature_flag.key": name, "feature_flag.result.variant": variant}
                spans += record(root, trace, number + 2, evaluation)
            spans.append(root)
        return batch(*spans)

    def test_flags_are_bindings(self):
        def as_event(root, _trace, _number, evaluation):
            event = {"name": "feature_flag.evaluation", "attributes": pairs(evaluation)}
            root.setdefault("events", []).append(event)
            return []

        def as_child(_root, trace, number, evaluation):
            return [span(trace, number, 1, **evaluation) | {"kind": 1}]

        cause = ["shop:feature_flag.new-cart = on @ shop"]
        for record in (as_event, as_child):
            name = self.write("t.json", json.dumps(self.flagged(record)))
            self.assertEqual(spelled(self.report("localize", name, "-o", "r.yaml")["rules"]), cause)
        self.assertEqual(self.run_program("check", "r.yaml", "new-cart=on").returncode, 1)
        self.assertIn("all requests to off", self.output("avoid", "r.yaml"))
        with self.watching() as watch:
            watch.take(self.flagged(as_event), "/v1/traces")
            self.assertEqual(watch.rules(), cause)

    def test_ids_that_are_shortened_or_trimmed_and_parents_given_as_links(self):
        def shorten(child):
            child["traceId"] = child["traceId"][16:]

        def trim(child):
            child["traceId"] = child["traceId"].lstrip("0")

        def link(child):
            child["links"] = [{"traceId": child["traceId"], "spanId": child.pop("parentSpanId")}]

        rng = random.Random(1)
        for edit, comes_first in itertools.product((shorten, trim, link), (False, True)):
            spans = []
            for _ in range(50):
                trace = rng.getrandbits(120) | 1 << 119
                both = [span(trace), span(trace, 2, 1) | {"status": {"code": 2}}]
                edit(both[1])
                spans += reversed(both) if comes_first else both
            report = self.report("inspect", self.write("t.json", json.dumps(batch(*spans))))
            self.assertEqual((report["traces"], report["faults"]), (50, 0), edit.__name__)
            with self.watching() as watch:
                for part in (spans[::2], spans[1::2]):
                    watch.take(batch(*part), "/v1/traces")
                self.assertEqual(watch.settled()["traces"], 50)

    def test_grpc_statuses_by_name_or_number(self):
        def make(code):
            served = Span("cart", "Get", SERVER, attributes={"rpc.status_code": code})
            return front(call("front", served))

        name = self.write("t.jsonl", otlp([make(code) for code in ["OK", "UNAVAILABLE", "14"] * 9]))
        for flags in ([], ["--status", "14"], ["--status", "unavailable"]):
            self.assertEqual(
                self.report("inspect", name, "--service", "cart", *flags)["faults"], 18
            )

    def test_zipkin_as_its_api_and_the_collector_write_it(self):
        def trace(number):
            tags = {"error": "false", "plan": "ab"[number % 2]}
            if number % 2:
                tags |= {"error": "true", "otel.status_description": "no stock"}
            ids = {"traceId": f"{number + 1:016x}", "id": "1"}
            return [{**ids, "localEndpoint": {"serviceName": "shop"}, "tags": tags}]

        name = self.write("t.json", json.dumps([trace(number) for number in range(60)]))
        (rule,) = self.report("localize", name)["rules"]
        self.assertEqual((spelled([rule]), rule["message"]), (["shop:plan = b @ shop"], "no stock"))

    def test_a_clients_port_is_no_equivalent(self):
        def make(version):
            served = Span("pay", "charge", SERVER, version, version == "2")
            served.attributes = {"network.peer.port": 40000 + int(version)}
            return front(call("front", served), **{"client.port": 50000 + int(version)})

        rng = random.Random(1)
        name = self.write("t.jsonl", otlp([make(rng.choice("12")) for _ in range(200)]))
        self.assertNotIn("port", json.dumps(self.report("localize", name)["rules"]))
