"""From spans to causes: origins, retries, effects, and data that flows between services."""

import json
import random

from support import ProgramTest, spelled
from traffic_maker import CONSUMER, INTERNAL, PRODUCER, SERVER, Span, call, front, otlp


class Spans(ProgramTest):
    def localize(self, make, *options, count=1500):
        rng = random.Random(1)
        name = self.write("t.jsonl", otlp([make(rng) for _ in range(count)]))
        return self.report("localize", name, *options)

    def assert_rules(self, make, expected, *options):
        report = self.localize(make, *options)
        self.assertEqual(sorted(spelled(report["rules"])), expected)
        return report

    def test_a_retry_hides_its_failed_attempt(self):
        def make(rng):
            attempts = [call("front", Span("stock", "get", SERVER, rng.choice("abc")))]
            if rng.random() < 0.3:
                attempts.insert(0, call("front", Span("stock", "get", SERVER, "flaky", True)))
            version = rng.choice("12")
            pay = call("front", Span("pay", "charge", SERVER, version, version == "2"))
            return front(*attempts, pay, failed=pay.failed)

        self.assert_rules(make, ["pay:service.version = 2 @ pay"])
        rules = self.report("localize", "t.jsonl", "--service", "stock")["rules"]
        self.assertEqual(spelled(rules), ["stock:service.version = flaky @ stock"])
        rules = self.report("localize", "t.jsonl", "--failure", "any")["rules"]
        self.assertEqual({rule["origin"] for rule in rules}, {"pay", "stock"})

    def test_a_crashed_callee_is_known_by_its_address(self):
        def make(rng):
            version, size = rng.choice("12"), rng.randrange(100)
            made = call("front", Span("cart", "add", SERVER, version))
            if version == "2" and size >= 80:
                made.children, made.failed = [], True
            return front(made, size=size)

        self.assert_rules(make, ["cart:service.version = 2 & front:size >= 80 @ cart"])

    def test_effects_do_not_hide_the_cause(self):
        def make(rng):
            version, currency = rng.choice("12"), rng.choice(["EUR", "JPY", "USD"])
            fails = (version, currency) == ("2", "JPY")
            phase = {"phase": "parse" if fails else "settled"}
            calls = [
                call("front", "cache", rng.random() < 0.3),
                call("front", Span("pay", "charge", SERVER, version, fails, phase)),
            ]
            if fails or rng.random() < 0.01:
                calls.append(call("front", Span("alerts", "page", SERVER)))
            late = {} if fails or rng.random() < 0.3 else {"reward": "gold"}
            state = "aborted" if fails else "placed"
            return front(*calls, failed=fails, currency=currency, order=state, **late)

        self.assert_rules(make, ["front:currency = JPY & pay:service.version = 2 @ pay"])

    def test_the_output_of_an_earlier_call_is_an_input(self):
        def make(rng):
            body = {"total": {"unit": rng.choice(["cent", "yen"]), "sum": rng.randrange(9999)}}
            quote = Span("pricing", "quote", SERVER, attributes={"response.body": json.dumps(body)})
            version = rng.choice("12")
            fails = (version, body["total"]["unit"]) == ("1", "yen")
            outcome = {"response.result": "refused" if fails else "paid"}
            pay = Span("pay", "charge", SERVER, version, fails, outcome)
            return front(call("front", quote), call("front", pay))

        cause = "pay:service.version = 1 & pricing:response.body.total.unit = yen @ pay"
        report = self.assert_rules(make, [cause])
        self.assertIn("pay:response.result", [entry["attribute"] for entry in report["set_aside"]])

    def test_a_missing_input_can_be_a_cause(self):
        def make(rng):
            version, locale = rng.choice("12"), rng.choice([{}, {"locale": "de"}, {"locale": "fr"}])
            fails = version == "2" and not locale
            return front(call("front", Span("mail", "send", SERVER, version, fails)), **locale)

        self.assert_rules(make, ["front:locale absent & mail:service.version = 2 @ mail"])

    def test_any_value_of_a_fan_out_counts(self):
        def make(rng):
            items = rng.sample(range(20), rng.randint(2, 5))
            lookups = [Span("stock", "get", SERVER, attributes={"sku": f"s{i}"}) for i in items]
            shards = [rng.choices("ab", [9, 1])[0] for _ in range(3)]
            searches = [Span("shard", "find", SERVER, v, v == "b") for v in shards]
            group = Span("front", "all", INTERNAL, parallel=True)
            group.children = [call("front", span) for span in lookups + searches]
            if "b" in shards:
                return front(group, failed=True)
            return front(group, call("front", Span("pay", "charge", SERVER, failed=7 in items)))

        self.assert_rules(make, ["shard:service.version = b @ shard", "stock:sku = s7 @ pay"])

    def test_the_size_of_a_fan_out_is_no_cause(self):
        def make(rng):
            shards = [rng.choice("abc") for _ in range(rng.choice([1, 1, 1, 12]))]
            spans = [Span("shard", "find", SERVER, v, rng.random() < 0.02) for v in shards]
            root = front(*(call("front", span) for span in spans))
            root.parallel = True
            return root

        self.assert_rules(make, [])

    def test_one_input_may_fail_in_several_services(self):
        def make(rng):
            region, service = rng.choice(["eu", "us", "ap"]), rng.choice(["cart", "search"])
            made = call("front", Span(service, "get", SERVER, failed=region == "eu"))
            return front(made, region=region)

        self.assert_rules(make, ["front:region = eu @ cart", "front:region = eu @ search"])

    def test_a_dead_replica_is_named_by_its_address(self):
        def make(rng):
            host = f"10.0.0.{rng.randrange(4)}"
            made = call("front", Span("pay", "charge", SERVER), **{"peer.service": "pay"})
            made.attributes["server.address"] = host
            if host == "10.0.0.2":
                made.children, made.failed = [], True
            return front(made)

        self.assert_rules(make, ["pay:peer.address = 10.0.0.2:80 @ pay"])

    def test_a_failing_rollback_does_not_take_the_blame(self):
        def make(rng):
            version = rng.choice("123")
            calls = [call("front", Span("pay", "charge", SERVER, version, version == "2"))]
            if version == "2":
                calls.append(call("front", Span("undo", "undo", SERVER, failed=rng.random() < 0.7)))
            return front(*calls)

        report = self.assert_rules(make, ["pay:service.version = 2 @ pay"])
        self.assertEqual(report["rules"][0]["share"], 1)

    def test_a_timeout_blames_the_callee_that_was_still_working(self):
        def make(rng):
            version = rng.choice("123")
            made = call("front", Span("search", "query", SERVER, version), failed=version == "3")
            made.attributes["rpc.grpc.status_code"] = 4 if made.failed else 0
            return front(made)

        self.assert_rules(make, ["search:service.version = 3 @ search"])
        rules = self.report("localize", "t.jsonl", "--failure", "any", "--status", "4")["rules"]
        self.assertEqual(spelled(rules), ["search:service.version = 3 @ search"])

    def test_a_consumer_fails_on_what_its_producer_sent(self):
        rng, roots = random.Random(1), []
        for _ in range(800):
            schema, version = rng.choice("xy"), rng.choice("12")
            sent = Span("front", "orders publish", PRODUCER, attributes={"schema": schema})
            roots.append(front(sent))
            fails = (schema, version) == ("y", "1")
            roots.append(
                Span("mailer", "orders process", CONSUMER, version, fails, link=len(roots))
            )
        report = self.report("localize", self.write("t.jsonl", otlp(roots)))
        cause = "front:schema = y & mailer:service.version = 1 @ mailer"
        self.assertEqual(spelled(report["rules"]), [cause])

    def test_slowness_can_be_the_failure(self):
        def make(rng):
            version = rng.choice("123")
            slow = Span("db", "select", SERVER, version, milliseconds=900 if version == "2" else 5)
            return front(call("front", Span("auth", "check", SERVER)), call("front", slow))

        self.assert_rules(make, [])
        for options in (
            ["--slower-than", "0.5s"],
            ["--operation", "select", "--slower-than=500ms"],
        ):
            rules = self.report("localize", "t.jsonl", *options)["rules"]
            self.assertEqual(spelled(rules), ["db:service.version = 2 @ db"])
        self.assert_refused("no span has that name", "localize", "t.jsonl", "--service", "dbb")

    def test_cycles_and_huge_traces_are_read(self):
        def trace(name, parents, **members):
            spans = [
                {"traceId": name, "spanId": f"{own:x}", "parentSpanId": f"{parent:x}"}
                | {"status": {"code": 2}, "startTimeUnixNano": own, **members}
                for own, parent in parents
            ]
            return json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]}) + "\n"

        chain = trace("a1", [(i + 1, i) for i in range(100_000)])
        fan = trace("a2", [(i + 1, min(i, 1)) for i in range(100_000)], kind=3)
        cycles = trace("a3", [(1, 0), (2, 3), (3, 2), (4, 4)])
        for options in ([], ["--failure", "any"]):
            report = self.report("localize", self.write("t.jsonl", chain + fan + cycles), *options)
            self.assertEqual((report["traces"], report["spans"], report["faults"]), (3, 200_004, 3))
