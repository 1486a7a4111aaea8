"""Reading from query servers. These are mocks of the APIs; bench/localize/jaeger.py runs Jaeger."""

import random
import socket
import time
from urllib.parse import parse_qsl, urlsplit

from support import ProgramTest, service, spelled

CAUSE = ["shop:plan = team @ shop"]


def make_traces(count, apart=0.4, age=60):
    rng, end = random.Random(1), time.time() - age
    return [
        {
            "id": f"{rng.getrandbits(128):032x}",
            "us": round((end - apart * n) * 1e6),
            "plan": rng.choice(["free", "team"]),
        }
        for n in range(count)
    ]


def as_jaeger(trace):
    tags = [
        {"key": "plan", "value": trace["plan"]},
        {"key": "error", "value": trace["plan"] == "team"},
    ]
    span = {"traceID": trace["id"], "spanID": "1", "operationName": "GET", "tags": tags}
    span |= {"startTime": trace["us"], "duration": 5, "processID": "p"}
    return {"traceID": trace["id"], "spans": [span], "processes": {"p": {"serviceName": "shop"}}}


def as_zipkin(trace):
    tags = {"plan": trace["plan"]} | ({"error": ""} if trace["plan"] == "team" else {})
    span = {"traceId": trace["id"], "id": "1", "timestamp": trace["us"], "duration": 5}
    return [span | {"localEndpoint": {"serviceName": "shop"}, "tags": tags}]


def as_tempo(trace):
    def pairs(key, text):
        return [{"key": key, "value": {"stringValue": text}}]

    span = {"traceId": trace["id"], "spanId": "1", "startTimeUnixNano": str(1000 * trace["us"])}
    span |= {
        "attributes": pairs("plan", trace["plan"]),
        "status": {"code": 2 * (trace["plan"] == "team")},
    }
    resource = {"attributes": pairs("service.name", "shop")}
    return {"batches": [{"resource": resource, "scopeSpans": [{"spans": [span]}]}]}


def apis(traces, cap=10**6):
    """Answers as all three would. No search gives more than `cap` traces."""
    by_id = {trace["id"].lstrip("0"): trace for trace in traces}

    def answer(_method, target, _headers, _body):
        path, query = urlsplit(target).path, dict(parse_qsl(urlsplit(target).query))

        def found(first, last):
            return [t for t in traces if first <= t["us"] <= last][: min(cap, int(query["limit"]))]

        if path == "/api/services":
            return 200, {"data": ["shop", "also-shop"], "total": 2, "errors": None}
        if path == "/api/traces":
            return 200, {
                "data": list(map(as_jaeger, found(int(query["start"]), int(query["end"]))))
            }
        if path == "/api/v2/traces":
            end = 1000 * int(query["endTs"])
            return 200, list(map(as_zipkin, found(end - 1000 * int(query["lookback"]), end)))
        if path == "/api/search":
            hits = found(10**6 * int(query["start"]), 10**6 * int(query["end"]))
            listed = [
                {"traceID": t["id"].lstrip("0"), "startTimeUnixNano": f"{t['us']}000"} for t in hits
            ]
            return 200, {"metrics": {}} | ({"traces": listed} if listed else {})
        trace = by_id.get(path.removeprefix("/api/traces/"))
        return (200, as_tempo(trace)) if trace else (404, "not found")

    return answer


class QueryServers(ProgramTest):
    def test_each_gives_every_trace_once_whatever_its_limit(self):
        for flag in ("--jaeger", "--zipkin", "--tempo"):
            for count, cap in [(1300, 10**6), (300, 20)]:
                with self.subTest(flag, cap=cap), service(apis(make_traces(count), cap)) as url:
                    report = self.report("localize", flag, url)
                    self.assertEqual((report["traces"], report["spans"]), (count, count))
                    self.assertEqual((spelled(report["rules"]), report["warnings"]), (CAUSE, []))

    def test_the_period_counts_back_from_now(self):
        with service(apis(make_traces(100, apart=60, age=630))) as url:
            self.assertEqual(
                self.report("inspect", "--jaeger", url, "--since", "30m")["traces"], 20
            )
            self.assert_refused("has no trace from", "localize", "--zipkin", url, "--since", "5m")
        with service(apis(make_traces(50, age=3 * 86400))) as url:
            self.assertEqual(self.report("inspect", "--tempo", url)["traces"], 50)

    def test_a_sample_says_so_and_passes_no_gate(self):
        healthy = [trace | {"plan": "free"} for trace in make_traces(300, apart=0.01)]
        with service(apis(healthy, cap=20)) as url:
            for flags in (["--tempo", url], ["--jaeger", url, "--max-traces", "100"]):
                result = self.run_program("localize", *flags, "--fail-on-findings")
                self.assertEqual(result.returncode, 2)
                self.assertRegex(result.stdout.decode(), "Warning: .* a sample")

    def test_other_commands(self):
        with service(apis(make_traces(300))) as url:
            self.output("digest", "--jaeger", url, "--since", "1h", "-o", "a.digest")
            self.assertEqual(spelled(self.report("localize", "a.digest")["rules"]), CAUSE)
            self.assertIn("plan = team", self.output("watch", "--zipkin", url + "/"))
            result = self.run_program("canary", "--tempo", url, "--candidate", "plan=team")
            self.assertEqual(result.returncode, 1, result.stderr)
        self.assert_refused("only to a query server", "digest", "a.digest", "--since", "1h")
        self.assert_refused("FILE is required", "localize")

    def test_credentials_are_sent_and_a_busy_server_is_asked_again(self):
        plain, statuses = apis(make_traces(30)), [503, 429]

        def answer(method, target, headers, body):
            if (headers["Authorization"], headers["X-Scope-OrgID"]) != ("Bearer s3cret", "shop"):
                return 401, f"refused {headers['Authorization']}"
            return (statuses.pop(), "busy") if statuses else plain(method, target, headers, body)

        with service(answer) as url:
            flags = ["inspect", "--zipkin", url, "--query-token", "s3cret"]
            self.assertEqual(self.report(*flags, "-H", "X-Scope-OrgID: shop")["traces"], 30)
            self.assert_refused("status 401", *flags)
            self.assertNotIn(b"s3cret", self.run_program(*flags).stderr)

    def test_a_server_that_is_down_slow_or_another_is_reported_as_that(self):
        for flag in ("--jaeger", "--zipkin", "--tempo"):
            for status, body, message in [
                (200, "<!doctype html><p>Sign in", "no answer of"),
                (200, {"hello": 1}, "no answer of"),
                (500, "storage is down", "status 500 .storage is down"),
                (404, "", "status 404"),
            ]:
                with service(lambda *_, answer=(status, body): answer) as url:
                    self.assert_refused(message, "localize", flag, url)
        errors = {"data": [], "errors": [{"msg": "shard failed"}]}
        with service(lambda *_: (200, errors)) as url:
            self.assert_refused("shard failed", "localize", "--jaeger", url)
        with socket.create_server(("127.0.0.1", 0)) as silent:
            url = f"http://127.0.0.1:{silent.getsockname()[1]}"
            self.assert_refused("no answer", "localize", "--jaeger", url, "--query-timeout", "1s")
        self.assert_refused("no answer", "localize", "--jaeger", url)
