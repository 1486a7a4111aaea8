import gzip
import subprocess

from support import RECORDING, TRACES, ProgramTest, spelled

RUNS = "pricing,currency,amount,result\n" + "".join(
    f"{pricing},{currency},{amount},{'fault' if (pricing, currency) == ('2.0', 'JPY') else 'ok'}\n"
    for pricing in ("1.9", "2.0", "2.1")
    for currency in ("EUR", "JPY", "£")
    for amount in range(-3, 9)
)


def conditions(report):
    return [
        sorted((c["attribute"], c["op"], c.get("value")) for c in rule["conditions"])
        for rule in report["rules"]
    ]


class Localize(ProgramTest):
    def test_names_the_causes_in_real_traces(self):
        report = self.report("localize", TRACES, "--method", "tree")
        self.assertEqual((report["traces"], report["faults"]), (4000, 341))
        yen, large_cart, candidate = conditions(report)
        self.assertEqual(
            yen,
            [
                ("gateway:app.currency", "=", "JPY"),
                ("payment:service.version", "=", "1.3.0"),
                ("pricing:service.version", "=", "2.0.0"),
            ],
        )
        self.assertEqual(
            large_cart,
            [("cart:service.version", "=", "3.1.0"), ("gateway:app.cart.items", ">", 41)],
        )
        self.assertEqual(
            candidate,
            [
                ("cart:service.version", "=", "2.9.0"),
                ("pricing:service.version", "=", "2.1.0-rc.1"),
            ],
        )
        reasons = {entry["attribute"]: entry["reason"] for entry in report["set_aside"]}
        self.assertEqual(reasons["gateway:app.order.id"], "id-like")
        self.assertIn("effect", reasons["cart:http.response.status_code"])
        self.assertIn("version", reasons["payment:telemetry.sdk.version"])

    def test_a_finding_says_what_an_engineer_needs(self):
        report = self.report("localize", TRACES)
        self.assertEqual(
            spelled(report["rules"]),
            [
                "gateway:app.currency = JPY & payment:service.version = 1.3.0"
                " & pricing:service.version = 2.0.0 @ payment",
                "cart:service.version = 3.1.0 & gateway:app.cart.items >= 41 @ cart",
                "cart:service.version = 2.9.0 & pricing:service.version = 2.1.0-rc.1 @ pricing",
            ],
        )
        yen = report["rules"][0]
        self.assertEqual((yen["faults"], yen["rate_elsewhere"]), (123, 0))
        self.assertAlmostEqual(yen["interval"][0], 123 / (123 + 1.96**2), places=4)
        self.assertAlmostEqual(yen["share"], 123 / 341)
        self.assertIn("BigInt", yen["message"])
        self.assertEqual([working["faults"] for working in yen["working"]], [0, 0, 0])
        self.assertEqual((report["unexplained"], report["suspects"]), (26, []))
        for threads in (1, 6):
            self.assertEqual(self.report("localize", TRACES, "--threads", threads), report)

    def test_saves_rules_and_gates(self):
        name = self.write("runs.csv", RUNS)
        result = self.run_program("localize", name, "--save", "rules.yaml", "--fail-on-findings")
        self.assertEqual(result.returncode, 1)
        saved = (self.folder / "rules.yaml").read_text()
        self.assertRegex(saved, r"\Aformat: tracelore-rules\nversion: 1\n")
        self.assertIn('{attribute: pricing, op: "=", value: "2.0"}', saved)
        self.assert_refused("would overwrite", "localize", name, "--save", name)

    def test_markdown_keeps_values_as_text(self):
        name = self.write("runs.csv", RUNS.replace("JPY", "<b>*[y](z)"))
        text = self.output("localize", name, "--format", "markdown")
        self.assertIn(r"### 1. pricing = 2.0 and currency = \<b\>\*\[y\](z)", text)

    def test_reads_gzip_standard_input_and_other_encodings(self):
        expected = [[("currency", "=", "JPY"), ("pricing", "=", "2.0")]]
        for content, options in [
            (gzip.compress(RUNS.encode("utf-8-sig")), []),
            (RUNS.encode("utf-16"), ["--encoding", "utf-16"]),
            (RUNS.encode("cp1252"), ["--encoding", "cp1252"]),
        ]:
            report = self.report("localize", "-", *options, stdin=content)
            self.assertEqual(conditions(report), expected)

    def test_text_reads_like_a_diagnosis(self):
        text = self.output("localize", self.write("runs.csv", RUNS))
        self.assertIn("A trace fails when result is fault.", text)
        self.assertIn("Matches 12 traces, of which 12 failed (100%). Elsewhere 0% fail.", text)
        self.assertIn("Examples: runs.csv:61, runs.csv:60, runs.csv:59", text)

    def test_settings_file_is_found(self):
        self.write("tracelore.yaml", "localize: {ignore: pricing, partition: {amount: sign}}")
        report = self.report("inspect", self.write("runs.csv", RUNS))
        attributes = [(a["name"], a["values"]) for a in report["attributes"]]
        self.assertEqual(attributes, [("currency", 3), ("amount", 3)])

    def test_graphviz_draws_the_tree(self):
        dot = self.output("localize", self.write("runs.csv", RUNS), "--tree", "dot")
        svg = subprocess.run(["dot", "-Tsvg"], input=dot.encode(), capture_output=True, check=True)
        self.assertIn(b"fault (12)", svg.stdout)

    def test_explains_traces_with_one_outcome(self):
        for outcome, explanation in [("ok", "No trace failed"), ("fault", "Every trace failed")]:
            csv = self.write("same.csv", f"a,result\nx,{outcome}\ny,{outcome}\n")
            self.assertIn(explanation, self.output("localize", csv))

    def test_bad_input_gets_one_line(self):
        (self.folder / "void").mkdir()
        lines = gzip.decompress(TRACES.read_bytes()).splitlines(keepends=True)
        for message, name in [
            ("gone.csv: cannot be opened", "gone.csv"),
            ("this folder holds no traces", "void"),
            ("empty.csv: it is empty", self.write("empty.csv", "")),
            ("cut.gz: the gzip data is cut off", self.write("cut.gz", TRACES.read_bytes()[:30])),
            ("cut.jsonl:1: .*cut off", self.write("cut.jsonl", lines[1][:500])),
            ("wide.csv:1: not UTF-8", self.write("wide.csv", RUNS.encode("utf-16"))),
            ("recorded HTTP traffic", RECORDING),
        ]:
            with self.subTest(message):
                self.assert_refused(message, "localize", name)
