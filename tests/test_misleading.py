"""Situations in production data that invite a confident wrong answer."""

import random

from support import ProgramTest, spelled
from traffic_maker import SERVER, Span, call, front, judged, otlp, requests, table

SEEDS = (1, 2, 3)


class Misleading(ProgramTest):
    def localize(self, rows, *options):
        return self.report("localize", self.write("runs.csv", table(rows)), *options)

    def test_a_route_that_gets_worse_ranks_above_standing_failures(self):
        def rows(seed):
            for number, row, rng in requests(20_000, seed):
                rates = {"/r1": 0.9 if number >= 18_000 else 0.1, "/r2": 0.5}
                yield judged(row, rng.random() < rates.get(row["route"], 0.005))

        for seed in SEEDS:
            rules = self.localize(rows(seed))["rules"]
            self.assertEqual(spelled(rules), ["route = /r1", "route = /r2"])
            self.assertEqual([rule["kind"] for rule in rules], ["worse", "standing"])
            self.assertAlmostEqual(rules[0]["before"]["rate"], 0.1, delta=0.03)
            self.assertAlmostEqual(rules[0]["rate"], 0.9, delta=0.06)
            self.assertAlmostEqual(rules[0]["since"]["position"], 18_000, delta=100)

    def test_a_bad_rollout_leads_beside_sixty_routes_with_standing_rates(self):
        def rows(seed):
            standing = {f"/r{i}": random.Random(i).choice([1, 3, 10, 30]) / 100 for i in range(60)}
            for number, row, rng in requests(40_000, seed, routes=60):
                is_new = number > 34_000 and rng.random() < 0.3
                fails = rng.random() < standing[row["route"]] or (is_new and rng.random() < 0.2)
                yield judged(row | ({"version": "v9"} if is_new else {}), fails)

        for seed in SEEDS:
            rules = self.localize(rows(seed))["rules"]
            self.assertEqual((spelled(rules)[0], rules[0]["kind"]), ("version = v9", "new"))
            self.assertEqual({rule["kind"] for rule in rules[1:]} - {"standing"}, set())

    def test_an_outage_is_a_finding_and_a_rollout_only_a_suspect(self):
        def rows(seed, background):
            for number, row, rng in requests(20_000, seed):
                version = {"version": "v9"} if number > 16_500 and rng.random() < 0.5 else {}
                yield judged(row | version, number >= 17_000 or rng.random() < background)

        for seed, background in zip(SEEDS, (0.01, 0.001, 0), strict=True):
            report = self.localize(rows(seed, background))
            (outage,) = report["outages"]
            self.assertEqual((report["rules"], outage["kind"]), ([], "outage"))
            self.assertAlmostEqual(outage["since"]["position"], 17_000, delta=3)
            self.assertEqual([r["condition"]["value"] for r in outage["rollouts"]], ["v9"])
            result = self.run_program("localize", "runs.csv", "--fail-on-findings")
            self.assertEqual(result.returncode, 1)
            self.assertIn(b"Ongoing outage", result.stdout)

    def test_a_burst_that_is_over_and_a_repaired_cause_are_no_findings(self):
        rows = (
            judged(row, 5000 < number < 5200 or (number < 9000 and row["route"] == "/r3"))
            for number, row, _ in requests(12_000)
        )
        report = self.localize(rows, "--fail-on-findings")
        self.assertEqual(sorted(spelled(report["ended"])), ["", "route = /r3"])

    def test_uneven_sampling_blames_nothing_given_weights(self):
        def rows(seed, cause=None):
            for _, row, rng in requests(100_000, seed):
                is_canary = rng.random() < 0.05
                fails = rng.random() < (0.5 if row["input0"] == cause == "x1" else 0.01)
                weight = 1 if fails or is_canary else 20
                if rng.random() < 1 / weight:
                    yield judged(row | {"canary": is_canary, "kept_one_in": weight}, fails)

        for seed in SEEDS:
            self.assertEqual(self.localize(rows(seed), "--weight", "kept_one_in")["rules"], [])
        unweighted = self.report("localize", "runs.csv", "--ignore", "kept_one_in")
        self.assertIn("--weight", unweighted["warnings"][0])
        (rule,) = self.localize(rows(4, "x1"), "--weight", "kept_one_in")["rules"]
        self.assertEqual(spelled([rule]), ["input0 = x1"])
        self.assertAlmostEqual(rule["rate"], 0.5, delta=0.05)

    def test_weights_come_from_the_trace_state(self):
        def roots():
            for _, _, rng in requests(40_000):
                version, fails = rng.choice("abbb"), rng.random() < 0.01
                root = front(call("front", Span("cart", "add", SERVER, version, fails)))
                root.state = (
                    "ot=th:0" if fails or version == "a" else "x=1,ot=rv:9b8233f7e3a151;th:f"
                )
                if root.state == "ot=th:0" or rng.random() < 1 / 16:
                    yield root

        text = otlp(roots())
        self.assertEqual(self.report("localize", self.write("t.jsonl", text))["rules"], [])
        stripped = self.write("t.jsonl", text.replace("ot=", "no="))
        self.assertEqual(len(self.report("localize", stripped)["rules"]), 1)

    def test_retried_faults_count_once(self):
        def rows(seed, vary, cause=None):
            for number, row, rng in requests(10_000, seed):
                row = vary(row, number, rng)
                fails = rng.random() < 0.005 or (row["route"], row["version"]) == cause
                for _ in range(4 if fails else 1):
                    yield judged(vary(row, number, rng), fails)

        def same(row, _number, _rng):
            return row

        def few_columns(row, _number, _rng):
            return {key: row[key] for key in ("route", "version", "input0", "input1")}

        def elsewhere(row, number, rng):
            other = {f"input{i}": f"x{rng.randrange(4)}" for i in range(4)}
            return row | other | {"request_id": f"q{number}"}

        for seed in SEEDS:
            for vary in (same, few_columns, elsewhere):
                with self.subTest(seed=seed, vary=vary.__name__):
                    self.assertEqual(self.localize(rows(seed, vary))["rules"], [])
                    rules = self.localize(rows(seed, vary, ("/r1", "v1")))["rules"]
                    self.assertEqual(spelled(rules), ["route = /r1 & version = v1"])

    def test_one_client_that_keeps_failing_is_only_a_suspect(self):
        def rows():
            for number, row, rng in requests(10_000):
                if number % 100 == 7:
                    stuck = {"route": "/r1", "input0": "x1", "input1": "x2", "user": "u-stuck"}
                    yield judged(row | stuck, True)
                else:
                    yield judged(row | {"user": f"u{rng.randrange(900)}"}, rng.random() < 0.005)

        report = self.localize(rows())
        self.assertEqual(report["rules"], [])
        self.assertIn("user = u-stuck", spelled(report["suspects"]))

    def test_a_pod_is_no_client(self):
        rows = (
            judged(row | {"pod_ip": f"10.0.0.{number % 90}"}, number % 90 == 7)
            for number, row, _ in requests(5000)
        )
        self.assertEqual(spelled(self.localize(rows)["rules"]), ["pod_ip = 10.0.0.7"])

    def test_a_dead_callee_is_blamed_and_not_its_callers(self):
        def roots():
            for _, row, rng in requests(600):
                if rng.random() < 0.7:
                    yield front(call("front", Span("stock", "list", SERVER)), route=row["route"])
                    continue
                rpc = {"rpc.service": "shop.Cart"}
                checkout = Span("checkout", "pay", SERVER, failed=True)
                checkout.children = [Span("checkout", "Get", 3, failed=True, attributes=rpc)]
                direct = call("front", "cart", True, **rpc)
                yield front(rng.choice([direct, call("front", checkout)]), route="/cart")

        report = self.report("localize", self.write("t.jsonl", otlp(roots())))
        self.assertEqual(spelled(report["rules"]), ["cart:service.name = cart @ cart"])
        self.assertEqual((report["rules"][0]["kind"], report["unexplained"]), ("outage", 0))

    def test_three_hundred_columns(self):
        def rows():
            rng = random.Random(1)
            for _ in range(5000):
                row = {f"c{i}": f"v{value}" for i, value in enumerate(rng.choices("abcde", k=300))}
                yield judged(row, row["c7"] + row["c290"] == "vavb" or rng.random() < 0.02)

        self.assertEqual(spelled(self.localize(rows())["rules"]), ["c290 = vb & c7 = va"])

    def test_a_sharp_cause_is_found_among_many_weak_effects(self):
        def rows():
            for _, row, rng in requests(20_000):
                odds = 0.01 * 2 ** sum(value in ("x0", "x1") for value in row.values())
                is_cause = (row["route"], row["version"], row["input7"]) == ("/r1", "v1", "x5")
                yield judged(row, is_cause or rng.random() < odds / (1 + odds))

        rules = spelled(self.localize(rows())["rules"])
        self.assertIn("input7 = x5 & route = /r1 & version = v1", rules)

    def test_a_file_sorted_by_outcome_has_no_lifetimes(self):
        rows = [judged(row, row["route"] == "/r4") for _, row, _ in requests(3000)]
        for reverse in (False, True):
            report = self.localize(sorted(rows, key=lambda row: row["result"], reverse=reverse))
            self.assertEqual((spelled(report["rules"]), report["outages"]), (["route = /r4"], []))
