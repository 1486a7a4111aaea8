"""Slowdowns: what is one and what is none, and that each command carries them."""

import json
import math
import random
import time

from support import send, service, spelled
from watching import WatchTest, until

EPOCH_MS = 1_700_000_000_000
INTERNAL, SERVER, CLIENT, PRODUCER, CONSUMER = 1, 2, 3, 4, 5
CAUSE = "pricing:service.version = 2.0.0 & shop:currency = JPY @ pricing"


class Checkout:
    """The shop asks pricing and stock in turn, and stock its database. `at` runs from 0 to 1."""

    def __init__(self, number, at):
        self.number, self.at, self.rng = number, at, random.Random(number)
        self.start = EPOCH_MS + 500 * number
        self.currency = self.rng.choice(["EUR", "JPY", "USD"])
        self.version, self.host = "1.9.0", self.rng.choice("ab")
        self.times = {"shop": 8, "pricing": 12, "stock": 10, "db": 5, "way": 1, "mail": 0}
        self.queries, self.skew, self.has_clients, self.state = 1, 0, True, ""
        self.fails, self.spans = False, []

    def span(self, service_name, name, kind, parent, start, length, **attributes):
        resource = {"service.name": service_name}
        if service_name == "pricing":
            resource |= {"service.version": self.version, "host.name": self.host}
            start += self.skew
        span = {
            "traceId": f"{self.number + 1:032x}",
            "spanId": f"{len(self.spans) + 1:016x}",
            "parentSpanId": parent["spanId"] if parent else "",
            "name": name,
            "kind": kind,
            "traceState": self.state,
            "status": {"code": 2 * (self.fails and not parent)},
            "startTimeUnixNano": str(self.start * 10**6 + round(start * 1e6)),
            "endTimeUnixNano": str(self.start * 10**6 + round((start + length) * 1e6)),
            "attributes": pairs(attributes),
        }
        self.spans.append(
            {"resource": {"attributes": pairs(resource)}, "scopeSpans": [{"spans": [span]}]}
        )
        return span

    def document(self):
        took = {name: ms * self.rng.lognormvariate(0, 0.2) for name, ms in self.times.items()}
        stock = took["stock"] + self.queries * took["db"]
        total = took["shop"] + took["pricing"] + stock + 2 * took["way"]
        root = self.span("shop", "POST /checkout", SERVER, None, 0, total, currency=self.currency)
        now = 1
        for name, operation, length in [
            ("pricing", "GET /quote", took["pricing"]),
            ("stock", "GET /stock", stock),
        ]:
            caller = root
            if self.has_clients:
                caller = self.span("shop", "GET", CLIENT, root, now, length + took["way"])
            callee = self.span(name, operation, SERVER, caller, now + took["way"] / 2, length)
            now += length + took["way"]
        for query in range(self.queries):
            start = now - stock + query * took["db"]
            peer = {"peer.service": "stock-db"}
            self.span("stock", "SELECT", CLIENT, callee, start, took["db"], **peer)
        if took["mail"]:
            sent = self.span("shop", "send", PRODUCER, root, now, 0.2)
            self.span("mail", "deliver", CONSUMER, sent, now + 5, took["mail"])
        return json.dumps({"resourceSpans": self.spans}) + "\n"


def pairs(attributes):
    return [{"key": key, "value": {"stringValue": text}} for key, text in attributes.items()]


def checkouts(change, count=1200, first=0):
    lines = []
    for number in range(count):
        checkout = Checkout(first + number, number / count)
        if change(checkout) is not False:
            lines.append(checkout.document())
    return "".join(lines)


def slow_in_yen(checkout):
    if checkout.rng.random() < 0.5:
        checkout.version = "2.0.0"
        checkout.times["pricing"] = 480 if checkout.currency == "JPY" else 12


def rollout(checkout):
    if checkout.at >= 0.5:
        slow_in_yen(checkout)


def healthy(_):
    pass


def daily_load(checkout, days):
    for name in ("shop", "pricing", "stock", "db"):
        checkout.times[name] *= 2.5 - 1.5 * math.cos(2 * math.pi * days * checkout.at)


def access_log(count=3000, first=0, heading="request_time", spell="{:.3f}".format):
    """From halfway on, one upstream takes 0.3 s longer. One route is always slow."""
    rng = random.Random(first)
    lines = [f"time,path,upstream,status,{heading}\n"]
    for number in range(count):
        upstream, is_report = rng.choice("abc"), rng.random() < 0.1
        seconds = (0.9 if is_report else 0.02) * rng.lognormvariate(0, 0.4)
        seconds += 0.3 if upstream == "b" and 2 * number > count else 0
        path = "/report" if is_report else f"/orders/{rng.randrange(10**6)}"
        lines.append(
            f"{EPOCH_MS // 1000 + first + number},{path},{upstream},200,{spell(seconds)}\n"
        )
    return "".join(lines)


class SlownessTest(WatchTest):
    def localize(self, change, *flags, count=1200):
        return self.report("localize", self.write("t.jsonl", checkouts(change, count)), *flags)

    def slowdowns(self, change, *flags):
        return spelled(self.localize(change, *flags)["slowdowns"])


class Findings(SlownessTest):
    def test_a_rollout_is_told_with_its_place_size_start_and_way_out(self):
        (found,) = self.localize(rollout)["slowdowns"]
        self.assertEqual(spelled([found]), [CAUSE])
        self.assertEqual(found["place"], {"kind": "own", "service": "pricing", "callee": None})
        self.assertEqual((found["operation"], found["request"]), ("GET /quote", "POST /checkout"))
        for key, value in [("from", 12), ("to", 480), ("added_ms", 468), ("request_share", 1 / 6)]:
            self.assertAlmostEqual(found[key] / value, 1, delta=0.15, msg=key)
        self.assertAlmostEqual(found["since"]["position"], 610, delta=20)
        self.assertEqual([fast["change"]["value"] for fast in found["working"]], ["1.9.0"])
        self.assertNotIn(found["fast_example"], found["examples"])
        self.assertRegex(
            self.output("localize", "t.jsonl"),
            r"For GET /quote, the own time of pricing went from 1\d ms to [45]\d\d ms at 2023",
        )

    def test_each_kind_of_place(self):
        def after_half(**changes):
            def change(checkout):
                if checkout.at > 0.5:
                    checkout.queries = changes.get("queries", 1)
                    checkout.times |= changes

            return change

        for change, origin, kind in [
            (after_half(db=60), "stock-db", "silent"),
            (after_half(queries=9), "stock", "calls"),
            (after_half(way=50), "shop", "way"),
        ]:
            with self.subTest(kind):
                (found,) = self.localize(change)["slowdowns"]
                self.assertEqual((found["origin"], found["place"]["kind"]), (origin, kind))

    def test_a_release_that_brings_a_first_call(self):
        def change(checkout):
            is_new = checkout.at > 0.5 and checkout.rng.random() < 0.5
            checkout.version, checkout.queries = ("2.0.0", 1) if is_new else ("1.9.0", 0)
            checkout.times["db"] = 80

        self.assertEqual(self.slowdowns(change), ["pricing:service.version = 2.0.0 @ stock"])

    def test_an_id_that_changes_with_a_restart_explains_nothing_away(self):
        def change(checkout):
            checkout.currency = "a3f9c1" if checkout.at > 0.6 else "77be02"
            checkout.times["db"] = 90 if checkout.at > 0.6 else 5

        self.assertEqual(self.slowdowns(change), [" @ stock-db"])

    def test_one_that_is_over_has_its_end(self):
        def change(checkout):
            checkout.times["stock"] = 90 if 0.3 < checkout.at < 0.5 else 10

        report = self.localize(change, "--fail-on-slowdowns")
        (over,) = report["ended_slowdowns"]
        self.assertEqual((report["slowdowns"], over["origin"]), ([], "stock"))
        self.assertAlmostEqual(over["since"]["position"], 360, delta=5)
        self.assertAlmostEqual(over["until"]["position"], 600, delta=5)

    def test_daily_load_is_none_and_hides_none(self):
        for days in (0.5, 2.5):
            with self.subTest(days):
                report = self.localize(lambda checkout, days=days: daily_load(checkout, days))
                self.assertEqual(report["slowdowns"] + report["ended_slowdowns"], [])
                both = self.slowdowns(lambda it, days=days: rollout(it) or daily_load(it, days))
                self.assertEqual(both, [CAUSE])

    def test_load_does_not_frame_a_release(self):
        def change(checkout):
            daily_load(checkout, 0.5)
            checkout.version = "2.0.0" if checkout.rng.random() < 3 * checkout.at - 1.5 else "1.9.0"

        self.assertEqual(self.slowdowns(change), [])

    def test_a_faster_release_is_none_and_a_rollback_shows_one(self):
        for first, second, expected in [
            ("1.9.0", "2.0.0", []),
            ("2.0.0", "1.9.0", ["pricing:service.version = 2.0.0 @ pricing"]),
        ]:

            def change(checkout, first=first, second=second):
                is_second = checkout.at > 0.5 and checkout.rng.random() < 0.5
                checkout.version = second if is_second else first
                checkout.times["pricing"] = 12 if is_second else 60

            self.assertEqual(self.slowdowns(change), expected)

    def test_a_skewed_clock_is_none(self):
        for has_clients in (True, False):
            for skew in (-400, 9, 400):

                def change(checkout, has_clients=has_clients, skew=skew):
                    checkout.has_clients = has_clients
                    checkout.skew = skew if checkout.host == "b" and checkout.at > 0.5 else 0

                self.assertEqual(self.slowdowns(change), [], (has_clients, skew))

    def test_work_that_nobody_waits_for_is_judged_on_request(self):
        def change(checkout):
            checkout.times["mail"] = 900 if checkout.at > 0.5 else 30

        self.assertEqual(self.slowdowns(change), [])
        self.assertEqual(self.slowdowns(change, "--service", "mail"), [" @ mail"])

    def test_failed_traces_are_left_out(self):
        def change(checkout):
            checkout.fails = checkout.at > 0.5 and checkout.currency == "JPY"
            checkout.times["pricing"] = 3000 if checkout.fails else 12

        report = self.localize(change)
        self.assertEqual((len(report["rules"]), report["slowdowns"]), (1, []))

    def test_a_sampler_that_starts_to_prefer_slow_traces_makes_none(self):
        def change(checkout, is_told):
            stalls = checkout.rng.random() < 0.1
            checkout.times["stock"] = 200 if stalls else 10
            if checkout.at < 0.25 or stalls:
                checkout.state = "ot=th:0" * is_told
                return True
            checkout.state = "ot=th:e" * is_told
            return checkout.rng.random() < 1 / 8

        self.assertTrue(self.localize(lambda it: change(it, False), count=4000)["slowdowns"])
        self.assertFalse(self.localize(lambda it: change(it, True), count=4000)["slowdowns"])

    def test_odd_times_make_none(self):
        def edited(edit):
            lines = [json.loads(line) for line in checkouts(healthy, 400).splitlines()]
            for number, line in enumerate(lines):
                for group in list(line["resourceSpans"]):
                    edit(number, line, group, group["scopeSpans"][0]["spans"][0])
            return self.write("t.jsonl", "\n".join(map(json.dumps, lines)))

        def untimed(_number, _line, _group, span):
            del span["startTimeUnixNano"], span["endTimeUnixNano"]

        def backwards(number, _line, _group, span):
            if number > 200 and span["name"] == "GET /quote":
                span["endTimeUnixNano"] = str(int(span["startTimeUnixNano"]) - 10**7)

        def alone(_number, line, group, span):
            if span["parentSpanId"]:
                line["resourceSpans"].remove(group)

        for edit in (untimed, backwards, alone):
            self.assertEqual(self.report("localize", edited(edit))["slowdowns"], [], edit.__name__)
        result = self.run_program("localize", edited(untimed), "--fail-on-slowdowns")
        self.assertEqual(result.returncode, 2)

    def test_tables(self):
        for heading, spell in [
            ("request_time", "{:.3f}".format),
            ("Duration (ms)", lambda seconds: round(1000 * seconds)),
            ("latency", lambda seconds: f"{1000 * seconds:.1f}ms"),
        ]:
            with self.subTest(heading):
                name = self.write("log.csv", access_log(heading=heading, spell=spell))
                (found,) = self.report("localize", name)["slowdowns"]
                self.assertEqual(spelled([found]), ["upstream = b"])
                self.assertEqual(found["operation"], "/orders/{id}")
                self.assertAlmostEqual(found["added_ms"], 300, delta=20)

    def test_a_table_without_outcomes(self):
        name = self.write("log.csv", access_log().replace(",200,", ",").replace("status,", ""))
        self.assertEqual(spelled(self.report("localize", name)["slowdowns"]), ["upstream = b"])
        self.assertEqual(self.run_program("localize", name, "--fail-on-findings").returncode, 2)


class Flags(SlownessTest):
    def test_gates(self):
        slow = self.write("slow.jsonl", checkouts(rollout))
        fast = self.write("fast.jsonl", checkouts(healthy))
        for name, flag, status in [
            (slow, "--fail-on-findings", 0),
            (slow, "--fail-on-slowdowns", 1),
            (fast, "--fail-on-slowdowns", 0),
        ]:
            self.assertEqual(self.run_program("localize", name, flag).returncode, status)
        self.assertEqual(self.report("localize", slow, "--failures-only")["slowdowns"], [])
        self.assert_refused("none is", "localize", slow, "--failures-only", "--fail-on-slowdowns")

    def test_slower_than(self):
        report = self.localize(rollout, "--slower-than", "p92")
        self.assertAlmostEqual(report["faults"], 96, delta=1)
        self.assertEqual(spelled(report["rules"]), [CAUSE])
        log = self.write("log.csv", access_log())
        self.assertAlmostEqual(
            self.report("localize", log, "--slower-than", "90%")["faults"], 300, delta=5
        )
        self.assert_refused("percentile", "watch", "--replay", log, "--slower-than", "p99")

    def test_slower_than_blames_what_grew(self):
        def change(checkout):
            checkout.times |= {"pricing": 300, "db": 250 if checkout.at > 0.5 else 5}

        report = self.localize(change, "--slower-than", "520ms")
        self.assertEqual(report["origins"][0]["origin"], "stock-db")


class Elsewhere(SlownessTest):
    def test_digests_merge_in_any_order(self):
        lines = checkouts(rollout).splitlines(keepends=True)
        for part in range(3):
            self.output("digest", self.write("t.jsonl", "".join(lines[part::3])), "-o", f"{part}.d")
        merged = self.output("digest", "0.d", "1.d", "2.d")
        self.assertEqual(merged, self.output("digest", "2.d", "0.d", "1.d"))
        whole = self.report("localize", self.write("t.jsonl", "".join(lines)))["slowdowns"]
        parts = self.report("localize", self.write("all.d", merged))["slowdowns"]
        self.assertEqual(spelled(parts), [CAUSE])
        for key in ("id", "since", "traces", "from", "to", "added_ms", "distribution"):
            self.assertEqual(parts[0][key], whole[0][key])
        self.output("digest", self.write("log.csv", access_log()), "-o", "log.d")
        self.assertEqual(spelled(self.report("localize", "log.d")["slowdowns"]), ["upstream = b"])

    def test_check_avoid_and_serve_act_on_saved_ones(self):
        self.localize(rollout, "--save", "rules.yaml")
        for arguments, status in [
            (["pricing=2.0.0"], 1),
            (["pricing=1.9.0"], 0),
            (["pricing=2.0.0", "--failures-only"], 0),
        ]:
            self.assertEqual(self.run_program("check", "rules.yaml", *arguments).returncode, status)
        self.assertIn("currency = JPY to 1.9.0", self.output("avoid", "rules.yaml"))
        flags = ["--faults", "rules.yaml", "--bind", "pricing=2.0.0"]
        flags += ["--input", "currency=query:currency"]
        with self.serving(*self.write_notes(2), *flags) as port:
            start = time.monotonic()
            reply = send(port, "POST", "/notes?currency=JPY", {"text": "slow"})
            self.assertEqual(reply.status, 201)
            self.assertGreater(time.monotonic() - start, 0.4)

    def test_a_replay_finds_one_and_sees_it_end(self):
        def mended(checkout):
            checkout.version = checkout.rng.choice(["1.9.0", "2.0.0"])

        for ending, reason in [(mended, "repaired"), (healthy, "gone")]:
            name = self.write("t.jsonl", checkouts(rollout, 1600) + checkouts(ending, 1000, 1600))
            lines = self.output("watch", "--replay", name, "--format", "json").splitlines()
            found, over = map(json.loads, lines)
            self.assertEqual((found["event"], spelled([found["rule"]])), ("slowdown", [CAUSE]))
            self.assertLess(found["trace"], 1200)
            self.assertEqual((over["event"], over["rule"]["reason"]), ("slowdown-over", reason))
            self.assertEqual(over["rule"]["id"], found["rule"]["id"])

    def test_a_watch_alerts_counts_and_remembers(self):
        alerts = []

        def alertmanager(_method, _target, _headers, body):
            alerts.extend(json.loads(body))
            return 200, {}

        def play(watch, text):
            lines = text.splitlines()
            for start in range(0, len(lines), 200):
                groups = [
                    g
                    for line in lines[start : start + 200]
                    for g in json.loads(line)["resourceSpans"]
                ]
                watch.take({"resourceSpans": groups}, "/v1/traces")
            return watch.settled()

        with service(alertmanager) as url:
            with self.watching("--store", "store", "--alertmanager", url) as watch:
                self.assertEqual(play(watch, checkouts(healthy, 600))["slowdowns"], [])
            with self.watching("--store", "store", "--alertmanager", url) as watch:

                def slow_stock(checkout):
                    checkout.times["stock"] = 100

                state = play(watch, checkouts(slow_stock, 300, 600))
                self.assertEqual((spelled(state["slowdowns"]), state["rules"]), ([" @ stock"], []))
                self.assertEqual((watch.metric("slowdowns"), watch.metric("rules")), (1, 0))
                self.assertEqual(
                    until(lambda: alerts)[0]["labels"]["alertname"], "TraceloreSlowdown"
                )
                self.assertGreater(
                    watch.get("/api/picture")["slowdowns"][0]["pair"]["added_ms"], 50
                )
        with self.watching("--store", "store") as watch:
            self.assertEqual(watch.settled()["slowdowns"], state["slowdowns"])
            state = play(watch, checkouts(healthy, 200, 900))
            self.assertEqual((state["slowdowns"], len(state["ended_slowdowns"])), ([], 1))
