"""Access logs as servers write them, and other files that people bring."""

import contextlib
import gzip
import json
import random
import shutil
import socket
import subprocess
import time

from support import ProgramTest, send, service, spelled
from watching import WatchTest, until

CAUSE = "10.0.0.2:80"
LAYOUTS = {
    "combined with more": (
        '{ip} - - [{clf} +0000] "{request}" {status} {size} "-" "curl/8" {s:.3f} {upstream}'
    ),
    "with keys": (
        '{ip} - bo [{clf} +0000] "{request}" {status} {size} "-" "a \\"b\\"" rt={s:.3f} '
        'upstream="{upstream}"'
    ),
    "ingress": (
        '{ip} - - [{clf} +0000] "{request}" {status} {size} "-" "curl/8" 88 {s:.3f} [shop-80] [] '
        "{upstream} {size} {s:.3f} {status} {id}"
    ),
    "virtual host": (
        'shop.test:443 {ip} - - [{clf} +0000] "{request}" {status} {size} "-" "curl/8" "{upstream}"'
    ),
    "envoy": (
        '[{iso}] "{request}" {status} {flags} 0 {size} {ms} {ms} "{ip}" "curl/8" "{id}" "shop" '
        '"{upstream}"'
    ),
    "istio": (
        '[{iso}] "{request}" {status} {flags} via_upstream - "-" 0 {size} {ms} {ms} "-" "curl/8" '
        '"{id}" "shop" "{upstream}" outbound|80||shop 10.1.1.1:{port} 10.2.2.2:80 {ip}:{port} - '
        "default"
    ),
    "haproxy": (
        "May 1 10:00:00 lb haproxy[7]: {ip}:{port} [{clf}.123] web shop/{upstream} "
        '0/0/1/{ms}/{ms} {status} {size} - - ---- 1/1/0/0/0 0/0 {{shop.test|a b}} "{request}"'
    ),
    "alb": (
        "https {iso} app/shop/50dc {ip}:{port} {upstream} 0.001 {s:.3f} 0.000 {status} {status} "
        '34 {size} "{request}" "curl/8" - - arn:aws:x "Root=1-{id}" "shop.test" "-" 0 {iso} '
        '"forward" "-" "-" "{upstream}" "{status}" "-" "-"'
    ),
    "elb": (
        "{iso} shop {ip}:{port} {upstream} 0.00007 {s:.6f} 0.00005 {status} {status} 0 {size} "
        '"{request}" "curl/8" - -'
    ),
    "logfmt": (
        'time={iso} level=info msg="request done" request="{request}" upstream={upstream} '
        "status={status} bytes={size} duration={ms}ms"
    ),
}


def entries(count=1500, fails=lambda entry: entry["upstream"] == CAUSE, rate=0.6):
    rng = random.Random(1)
    for number in range(count):
        moment = time.gmtime(1_714_557_600 + number)
        path = rng.choice(["/", "/orders/{}", "/orders/{}/invoice", "/search?q=w{}"])
        entry = {
            "ip": f"192.0.2.{rng.randrange(250)}",
            "port": rng.randrange(32768, 61000),
            "clf": time.strftime("%d/%b/%Y:%H:%M:%S", moment),
            "iso": time.strftime("%Y-%m-%dT%H:%M:%S.000Z", moment),
            "request": f"GET {path.format(rng.randrange(10**6))} HTTP/1.1",
            "upstream": f"10.0.0.{rng.randrange(1, 4)}:80",
            "id": f"{rng.getrandbits(64):016x}",
            "ms": rng.randrange(10, 40),
        }
        is_bad = (fails(entry) and rng.random() < rate) or rng.random() < 0.003
        entry |= {"status": 502 if is_bad else 200, "flags": "UF" if is_bad else "-"}
        yield entry | {"size": 157 if is_bad else rng.randrange(300, 9000), "s": entry["ms"] / 1000}


def log(layout, **options):
    return "".join(layout.format(**entry) + "\n" for entry in entries(**options))


def values(report):
    return [[condition["value"] for condition in rule["conditions"]] for rule in report["rules"]]


class Layouts(WatchTest):
    def test_each_names_the_upstream_and_has_times(self):
        for name, layout in LAYOUTS.items():
            with self.subTest(name):
                report = self.report("localize", self.write("access.log", log(layout)))
                self.assertEqual((report["traces"], values(report)), (1500, [[CAUSE]]))
                self.assertRegex(report["rules"][0]["since"]["time"], "^2024-05-01T10:00")

    def test_each_shows_a_slow_upstream(self):
        def slowed(entry):
            took = entry["ms"] + 400 * (entry["upstream"] == CAUSE)
            return entry | {"ms": took, "s": took / 1000}

        for name in sorted(set(LAYOUTS) - {"virtual host"}):
            with self.subTest(name):
                lines = [LAYOUTS[name].format(**slowed(entry)) for entry in entries(rate=0)]
                (found,) = self.report("localize", self.write("a.log", "\n".join(lines)))[
                    "slowdowns"
                ]
                self.assertEqual(found["conditions"][0]["value"], CAUSE)
                self.assertAlmostEqual(found["added_ms"], 400, delta=30)

    def test_a_route_with_ids_in_a_combined_log(self):
        layout = '{ip} - - [{clf} +0000] "{request}" {status} {size} "-" "curl/8"'
        text = log(layout, fails=lambda entry: "invoice" in entry["request"], rate=1)
        odd = b'1.2.3.4 - - [01/May/2024:10:00:00 +0000] "\x16\xff" 400 0 "-" "-"\nreopening logs\n'
        self.write("a.log", odd + text.encode())
        report = self.report("localize", "a.log", "--save", "rules.yaml")
        self.assertEqual(spelled(report["rules"]), ["path.template = /orders/{id}/invoice"])
        self.assertEqual((report["traces"], report["skipped"]), (1501, 1))
        with self.serving(*self.write_notes(2), "--faults", "rules.yaml") as port:
            self.assertTrue(send(port, "GET", "/orders/77/invoice").getheader("X-Tracelore-Rule"))
            self.assertFalse(send(port, "GET", "/orders/77").getheader("X-Tracelore-Rule"))

    def test_a_given_format(self):
        name = self.write("a.log", log("{status}|{clf} +0000|{upstream}|{size}|{request}"))
        fields = "$status|$time_local|$upstream_addr|$body_bytes_sent|$request"
        for written in (fields, f"log_format own '{fields[:8]}'\n  '{fields[8:]}';"):
            report = self.report("localize", name, "--log-format", written)
            self.assertEqual(spelled(report["rules"]), [f"upstream_addr = {CAUSE}"])
        self.assert_refused("no line fits", "localize", name, "--log-format", "[$status] $request")
        self.assert_refused("no variable", "localize", name, "--log-format", "combined")

    def test_the_last_upstream_that_was_tried_counts(self):
        layout = LAYOUTS["combined with more"].replace("{upstream}", "10.0.0.9:80, {upstream}")
        self.assertEqual(
            values(self.report("localize", self.write("a.log", log(layout)))), [[CAUSE]]
        )

    def test_streams_take_logs(self):
        text = log(LAYOUTS["envoy"])
        self.output("digest", self.write("a.log", text), "-o", "a.digest")
        self.assertEqual(values(self.report("localize", "a.digest")), [[CAUSE]])
        with self.watching("-", stdin=subprocess.PIPE) as watch:
            watch.process.stdin.write(text.encode())
            watch.process.stdin.flush()
            until(lambda: watch.get("/api/rules")["traces"] == 1500)
            self.assertEqual(values(watch.settled()), [[CAUSE]])


def free_port():
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        return holder.getsockname()[1]


class RealProxies(ProgramTest):
    def setUp(self):
        super().setUp()
        rng = random.Random(1)

        def answer(is_bad):
            fails = is_bad and rng.random() < 0.7
            return (503, "busy") if fails else (200, "x" * rng.randrange(50, 5000))

        self.upstreams = [
            self.enterContext(service(lambda *_, bad=bad: answer(bad))).removeprefix("http://")
            for bad in (False, True, False)
        ]
        self.port = free_port()

    def drive(self, command, **options):
        def is_up():
            with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
                return True

        command[0] = shutil.which(command[0], path="/usr/sbin:/usr/bin")
        with subprocess.Popen(command, cwd=self.folder, **options) as proxy:
            try:
                until(is_up)
                rng = random.Random(2)
                for number in range(400):
                    send(self.port, "GET", rng.choice(["/cart", f"/orders/{number}", "/"]))
            finally:
                proxy.terminate()

    def test_nginx(self):
        servers = "".join(f"server {address};" for address in self.upstreams)
        folders = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
        self.write(
            "nginx.conf",
            f"""daemon off; master_process off; pid nginx.pid; events {{}}
            http {{ {"".join(f"{name}_temp_path .;" for name in folders)}
              log_format more '$remote_addr - $remote_user [$time_local] "$request" $status '
                '$body_bytes_sent "$http_referer" "$http_user_agent" $upstream_addr $request_time';
              access_log access.log more; upstream shop {{ {servers} }}
              server {{ listen 127.0.0.1:{self.port};
                location / {{ proxy_pass http://shop; }} }} }}""",
        )
        self.drive(["nginx", "-p", str(self.folder), "-c", "nginx.conf", "-e", "error.log"])
        rules = self.report("localize", "access.log")["rules"]
        self.assertEqual(spelled(rules), [f"upstream_addr = {self.upstreams[1]}"])

    def test_haproxy(self):
        servers = "".join(f" server s{i} {address}\n" for i, address in enumerate(self.upstreams))
        self.write(
            "haproxy.cfg",
            "global\n log stdout format raw local0\nlisten shop\n mode http\n log global\n"
            " option httplog\n timeout client 9s\n timeout server 9s\n timeout connect 9s\n"
            f" bind 127.0.0.1:{self.port}\n{servers}",
        )
        with (self.folder / "haproxy.log").open("w") as out:
            self.drive(["haproxy", "-db", "-f", "haproxy.cfg"], stdout=out, stderr=out)
        self.assertEqual(spelled(self.report("localize", "haproxy.log")["rules"]), ["server = s1"])


class OtherFiles(ProgramTest):
    ROWS = [{key: entry[key] for key in ("iso", "upstream", "status")} for entry in entries()]

    def test_rows_in_a_wrapper(self):
        for document in (
            {"status": "success", "data": self.ROWS},
            {"meta": [{"name": "a"}, {"name": "b"}], "items": self.ROWS, "rows": 1500},
            {"hits": {"total": 1500, "hits": [{"_id": "x", "_source": row} for row in self.ROWS]}},
        ):
            for indent in (None, 1):
                name = self.write("rows.json", json.dumps(document, indent=indent))
                self.assertEqual(
                    spelled(self.report("localize", name)["rules"]), [f"upstream = {CAUSE}"]
                )

    def test_a_cut_off_file_gives_what_it_holds_and_passes_no_gate(self):
        lines = "".join(json.dumps(row) + "\n" for row in self.ROWS)
        for text in (lines, json.dumps({"data": self.ROWS}), log(LAYOUTS["envoy"])):
            packed = gzip.compress(text.encode())
            report = self.report("localize", self.write("cut.gz", packed[: len(packed) // 2]))
            self.assertEqual(values(report), [[CAUSE]])
            self.assertAlmostEqual(report["traces"], 750, delta=150)
            self.assertIn("cut off", report["warnings"][0])
        self.write("cut.gz", gzip.compress(lines.replace("502", "200").encode())[:-200])
        self.assertEqual(self.run_program("localize", "cut.gz", "--fail-on-findings").returncode, 2)

    def test_parquet_gets_its_command(self):
        name = self.write("it's.parquet", b"PAR1\x15\x00")
        error = self.run_program("localize", name).stderr.decode()
        self.assertIn("""duckdb -json -c "FROM read_parquet('it''s.parquet')" | tracelore""", error)
