"""The same traffic gives the same findings in every format."""

import collections
import datetime
import gzip
import json
import random
import subprocess

import traffic_maker as maker
from support import ProgramTest, spelled
from traffic_maker import SERVER, Span, call, front, judged, requests, table

CAUSE = ["cart:service.version = 2 & front:items >= 40 @ cart"]


def shop():
    rng = random.Random(1)
    for _ in range(600):
        version, items = rng.choice("12"), rng.randrange(50)
        cart = Span("cart", "add", SERVER, version, version == "2" and items >= 40)
        cart.message = f"no room for {items}" if cart.failed else ""
        yield front(call("front", cart), call("front", Span("ads", "get", SERVER)), items=items)


def runs(count=3000):
    for number, row, _ in requests(count):
        yield number, row, (row["route"], row["version"]) == ("/r1", "v2")


def lines(objects):
    return "".join(json.dumps(item) + "\n" for item in objects)


def zstd(content):
    return subprocess.run(["zstd"], input=content, capture_output=True, check=True).stdout


class TraceFormats(ProgramTest):
    def test_spans(self):
        roots = list(shop())
        expected = self.report("localize", self.write("spans", maker.otlp(roots)))
        self.assertEqual(spelled(expected["rules"]), CAUSE)
        self.assertRegex(expected["rules"][0]["message"], r"no room for 4\d")
        whole = maker.protobuf(roots)
        frames = [zstd(whole[:5000]), zstd(whole[5000:])]
        for name, content in {
            "tempo": maker.tempo(roots),
            "protobuf": maker.protobuf(roots),
            "framed protobuf": gzip.compress(maker.protobuf(roots, framed=True)),
            "tempo protobuf": maker.nested(1, maker.protobuf(roots)),
            "jaeger": maker.jaeger(roots),
            "zipkin": maker.zipkin(roots),
            "csv": table(maker.span_rows(roots)),
            "events": lines(maker.span_rows(roots)),
            "carriage returns": lines(maker.span_rows(roots)).replace("\n", "\r"),
            "loud jaeger": maker.jaeger(roots).replace('"key": "error"', '"key": "ERROR"'),
            "loud csv": table(maker.span_rows(roots)).replace("server.address", "SERVER.ADDRESS"),
            "zstd": zstd(maker.otlp(roots).encode()),
            "framed zstd": b"".join(len(frame).to_bytes(4) + frame for frame in frames),
            "other names": lines(maker.span_rows(roots)).replace('"status"', '"event.outcome"'),
        }.items():
            with self.subTest(name):
                report = self.report("localize", self.write("spans", content))
                for key in ("traces", "spans", "faults", "rules"):
                    self.assertEqual(report[key], expected[key])

    def test_a_folder_is_read_without_its_other_files(self):
        text = maker.otlp(shop()).splitlines(keepends=True)
        (self.folder / "export/deep").mkdir(parents=True)
        self.write("export/a.jsonl", "".join(text[::2]))
        self.write("export/deep/b.gz", gzip.compress("".join(text[1::2]).encode()))
        self.write("export/notes.csv", "who,what\nops,export\n")
        report = self.report("localize", "export")
        self.assertEqual((spelled(report["rules"]), report["skipped"]), (CAUSE, 1))

    def test_broken_lines_are_named_and_the_rest_is_read(self):
        text = maker.otlp(shop()).splitlines(keepends=True)
        for broken, kept in [([0], 300), ([0, 1], 20), ([7, 9], 300), ([7], 20), ([2999], 99)]:
            damaged = [t[:kept] + "\n" if i in broken else t for i, t in enumerate(text)]
            report = self.report("localize", self.write("t.jsonl", "".join(damaged)))
            self.assertEqual(spelled(report["rules"]), CAUSE)
            self.assertEqual(report["spans"], 3000 - len(broken))
            (record,) = (r for r in report["skipped_records"] if "broken" in r["reason"])
            self.assertEqual(record["places"], [f"t.jsonl:{i + 1}" for i in broken])

    def test_cut_off_binary_files_say_so(self):
        name = self.write("t.zst", zstd(maker.otlp(shop()).encode())[:-9])
        self.assertIn("t.zst is cut off", self.report("localize", name)["warnings"][0])
        report = self.report("localize", self.write("t.pb", maker.protobuf(shop())[:-9]))
        self.assertEqual(report["spans"], 2999)
        self.assertIn("cut off", report["skipped_records"][0]["reason"])

    def test_a_compression_bomb_is_refused_long_before_a_gigabyte(self):
        bomb = gzip.compress(b"a,status\nx,ok\n") + gzip.compress(b"0" * (16 << 20)) * 12
        self.assert_refused("compressed more than 500 times", "localize", self.write("t.gz", bomb))

    def test_events_and_json_cells_give_their_fields(self):
        events = [{"request": row, "ok": not fails} for _, row, fails in runs()]
        cells = [{**event, "request": json.dumps(event["request"])} for event in events]
        for content in (lines(events), json.dumps(events, indent=2), table(cells)):
            rules = self.report("localize", self.write("events", content))["rules"]
            self.assertEqual(spelled(rules), ["request.route = /r1 & request.version = v2"])

    def test_a_long_table_reads_alike_on_any_threads_and_around_odd_rows(self):
        text = table(judged({"id": f"t{n:020}", **row}, bad) for n, row, bad in runs(150_000))
        expected = self.report("localize", self.write("runs.csv", text), "--threads", 1)
        self.assertEqual((expected["traces"], len(expected["rules"])), (150_000, 1))
        odd = text.replace(f"\nt{70_000:020},", '\n\n"t,\n70000",')
        self.assertEqual(
            self.report("localize", self.write("runs.csv", odd), "--threads", 4), expected
        )

    def test_a_table_of_counts_stands_for_its_requests(self):
        counts = collections.defaultdict(lambda: [0, 0])
        for _, row, fails in runs():
            counts[row["route"], row["version"]][0] += 10**6
            counts[row["route"], row["version"]][1] += 300_000 if fails else 1000
        for total, failures, options in [
            ("total", "failures", []),
            ("Request count", "Error count", []),
            ("viewers", "stalled", ["--total", "viewers", "--failures", "stalled"]),
        ]:
            rows = [
                {
                    "route": route,
                    "version": version,
                    total: count,
                    failures: failed,
                    "p99": count / 7,
                }
                for (route, version), (count, failed) in counts.items()
            ]
            report = self.report("localize", self.write("counts.csv", table(rows)), *options)
            self.assertEqual(spelled(report["rules"]), ["route = /r1 & version = v2"])
            self.assertEqual((report["traces"], report["rules"][0]["rate"]), (3 * 10**9, 0.3))
        grouped = collections.Counter((row["route"], row["version"], bad) for _, row, bad in runs())
        rows = [
            {"route": route, "version": version, "status": 503 if fails else 200, "count": count}
            for (route, version, fails), count in grouped.items()
        ]
        report = self.report("localize", self.write("grouped.csv", table(rows)))
        self.assertEqual((report["traces"], len(report["rules"])), (3000, 1))
        name = self.write("bad.csv", "route,total,failures\n/a,10,2\n/b,3,4\n")
        self.assert_refused("bad.csv:3: 4 failures in a total of 3", "localize", name)

    def test_rows_are_ordered_and_selected_by_any_spelling_of_time(self):
        start = datetime.datetime(2024, 5, 1, 10, tzinfo=datetime.UTC)
        spellings = ["%Y-%m-%dT%H:%M:%SZ", "%d.%m.%Y %H:%M", "%m/%d/%Y %I:%M:%S %p"]
        for spelling in [*spellings, "%Y-%m-%d %H:%M:%S %z UTC", None]:
            rows = []
            for number, row, fails in runs():
                time = start + datetime.timedelta(minutes=number)
                text = time.strftime(spelling) if spelling else int(1000 * time.timestamp())
                rows.append(judged({"time": text, **row}, fails and number < 2000))
            name = self.write("runs.csv", table(reversed(rows)))
            report = self.report("localize", name)
            self.assertEqual((report["rules"], len(report["ended"])), ([], 1))
            report = self.report("localize", name, "--until", "2024-05-02 10:00")
            self.assertEqual((report["traces"], len(report["rules"])), (1440, 1))
            self.assertEqual(self.report("inspect", name, "--since", "1h")["traces"], 61)
        self.assert_refused("no trace is in that period", "localize", name, "--since", "2031-01-01")

    def test_where_selects_and_a_table_can_define_failure(self):
        rows = [
            {**row, "size": number % 10, "status": 429 if fails else 200}
            | {"latency_s": 2.5 if row["route"] == "/r5" else 0.1}
            for number, row, fails in runs()
        ]
        name = self.write("runs.csv", table(rows))
        chosen = ["--where", "Version=V2,v0", "--where", "size>=5", "--status", "4xx"]
        report = self.report("localize", name, *chosen)
        wanted = [row for row in rows if row["version"] != "v1" and row["size"] >= 5]
        self.assertEqual(report["traces"], len(wanted))
        self.assertEqual(spelled(report["rules"]), ["route = /r1 & version = v2"])
        report = self.report("localize", name, "--slower-than", "800ms")
        self.assertEqual(spelled(report["rules"]), ["route = /r5"])
        self.assert_refused("'size' is not a test", "localize", name, "--where", "size")
