"""A service's calls to its client: recorded on the client's behalf, and made by the stand-in."""

import base64
import contextlib
import hmac
import json
import queue
import threading
import time
import urllib.request
import uuid

from support import ProgramTest, call, send, service

SECRET = "whsec_" + base64.b64encode(b"a made-up signing key").decode()


def signatures(secret, body, delivery, seconds):
    def code(text, key=None):
        return hmac.digest(key or secret.encode(), text.encode() + body, "sha256")

    standard = code(f"{delivery}.{seconds}.", base64.b64decode(secret.removeprefix("whsec_")))
    return {
        "Webhook-Id": delivery,
        "Webhook-Timestamp": seconds,
        "Webhook-Signature": "v1," + base64.b64encode(standard).decode(),
        "Pay-Signature": f"t={seconds},v1={code(f'{seconds}.').hex()}",
        "X-Hub-Signature-256": "sha256=" + code("").hex(),
        "X-Shop-Hmac-Sha256": base64.b64encode(code("")).decode(),
    }


class Payments:
    """Calls each registered hook about each payment, and each job's own URL when it is done."""

    def __init__(self):
        self.hooks, self.payments = {}, {}

    def tell(self, url, kind, record):
        body = json.dumps({"id": f"evt_{uuid.uuid4().hex}", "type": kind, "data": record}).encode()
        headers = signatures(SECRET, body, f"msg_{uuid.uuid4().hex}", str(int(time.time())))
        request = urllib.request.Request(url, body, {"Content-Type": "application/json", **headers})
        threading.Timer(0.02, lambda: urllib.request.urlopen(request).close()).start()

    def __call__(self, method, target, _, body):
        record = {"id": uuid.uuid4().hex, **json.loads(body or "{}")}
        key = [*target.split("/"), ""][2]
        if target == "/jobs":
            self.tell(record["callback_url"], "job.done", {**record, "status": "done"})
        elif target.startswith("/webhooks"):
            self.hooks.pop(key) if method == "DELETE" else self.hooks.update({record["id"]: record})
        else:
            record = self.payments.setdefault(key or record["id"], record)
            record["status"] = "refunded" if key else "paid"
            for hook in self.hooks.values():
                self.tell(hook["url"], f"payment.{record['status']}", record)
        return 200, record


class Webhooks(ProgramTest):
    @contextlib.contextmanager
    def inbox(self):
        calls = queue.Queue()
        with service(lambda *heard: (calls.put(heard), (200, {}))[1]) as url:
            yield url, calls

    def expect(self, calls, target, kind, **fields):
        _, heard, headers, body = calls.get(timeout=20)
        event = json.loads(body)
        self.assertEqual((heard, event["type"]), (target, kind))
        self.assertEqual({name: event["data"][name] for name in fields}, fields)
        return event["id"], headers, body

    def workflow(self, port, name, amounts):
        with self.inbox() as (url, calls):
            events = ["payment.paid", "payment.refunded"]
            hook = call(port, "POST", "/webhooks", {"url": f"{url}/{name}", "events": events})[1]
            self.assertEqual(hook["url"], f"{url}/{name}")
            seen = []
            for amount in amounts:
                key = call(port, "POST", "/payments", {"amount": amount})[1]["id"]
                seen.append(self.expect(calls, f"/{name}", events[0], id=key, amount=amount))
            call(port, "POST", f"/payments/{key}/refund")
            self.expect(calls, f"/{name}", events[1], id=key, amount=amount, status="refunded")
            self.assertEqual(len({event for event, _, _ in seen}), len(amounts))
            _, headers, body = seen[0]
            signed = signatures(SECRET, body, headers["Webhook-Id"], headers["Webhook-Timestamp"])
            self.assertEqual({header: headers[header] for header in signed}, signed)

            call(port, "DELETE", f"/webhooks/{hook['id']}")
            call(port, "POST", "/payments", {"amount": 1})
            job = call(port, "POST", "/jobs", {"input": name, "callback_url": f"{url}/job?a=1"})[1]
            self.expect(calls, "/job?a=1", "job.done", id=job["id"], input=name, status="done")
            self.assertTrue(calls.empty())

    def record(self):
        with (
            service(Payments()) as url,
            self.running("record", "--upstream", url, "-o", "r.har") as r,
        ):
            self.workflow(r.port, "first", [100, 250])

    def test_the_stand_in_calls_the_running_client_with_live_values_and_valid_signatures(self):
        self.record()
        self.output("learn", "r.har", "-o", "m.yaml")
        with self.serving("m.yaml", "--webhook-secret", SECRET) as port:
            self.workflow(port, "second", [7, 31, 990])

    def test_only_the_chosen_events_go_out_and_only_to_a_url_of_the_running_client(self):
        self.record()
        with self.serving("r.har") as port, self.inbox() as (url, calls):
            call(port, "POST", "/payments", {"amount": 100})
            call(port, "POST", "/webhooks", {"url": url, "events": ["payment.refunded"]})
            key = call(port, "POST", "/payments", {"amount": 5})[1]["id"]
            call(port, "POST", f"/payments/{key}/refund")
            self.expect(calls, "/", "payment.refunded", id=key, amount=5)

    def test_no_webhooks_leaves_the_url_alone(self):
        told = []
        with service(lambda *heard: (told.append(heard[3]), (200, {}))[1]) as url:
            with self.running("record", "--upstream", url, "-o", "r.har", "--no-webhooks") as r:
                call(r.port, "POST", "/jobs", {"callback_url": "http://127.0.0.1:9/a"})
        self.assertEqual(told, [b'{"callback_url": "http://127.0.0.1:9/a"}'])

    def test_a_stub_makes_its_call_and_another_host_needs_a_flag(self):
        parameters = {
            "method": "PUT",
            "url": "{{jsonPath originalRequest.body '$.to'}}",
            "headers": {"X-Kind": "done"},
            "body": "for {{originalRequest.path}}",
            "delay": {"type": "fixed", "milliseconds": 10},
        }
        listeners = [{"name": "webhook", "parameters": parameters}]
        stub = {"request": {"url": "/go"}, "response": {}, "serveEventListeners": listeners}
        self.write("stub.json", json.dumps(stub))
        with self.inbox() as (url, calls):
            # This spelling leads to the inbox too, and is not known as loopback.
            other = url.replace("127.0.0.1", "0x7f.1")
            for flags, heard in (([], "/near"), (["--webhook-host", "0x7f.1"], "/far")):
                with self.serving("--stubs", "stub.json", *flags) as port:
                    send(port, "POST", "/go", {"to": other + "/far"})
                    time.sleep(0.2)
                    send(port, "POST", "/go", {"to": url + "/near"})
                    method, target, headers, body = calls.get(timeout=20)
                self.assertEqual((method, target, body), ("PUT", heard, b"for /go"))
                self.assertEqual(headers["X-Kind"], "done")
