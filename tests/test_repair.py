"""A tester puts a wrong answer right by giving the right one."""

import json
import shutil

from support import RECORDING, ProgramTest, call, har, send

KEY = "sk_live_9fQ2xLm47TzR8wYb3VnK"


def orders(seed):
    key = f"{seed:x}7c1e9a40b35d62f8"
    sent = {"customer": f"ada-{seed}417", "quantity": seed + 1}
    order = json.dumps(
        {"id": key, **sent, "shipping": 490, "url": f"https://real.test/orders/{key}"}
    )
    return har(
        ("POST", "/orders", json.dumps(sent), 201, order), ("GET", f"/orders/{key}", "", 200, order)
    )


class Repair(ProgramTest):
    def setUp(self):
        super().setUp()
        (self.folder / "recordings").mkdir()
        for seed in range(4):
            self.write(f"recordings/{seed}.har", orders(seed))

    def repair(self, port, *arguments, stdin=b""):
        return self.run_program(
            "repair", *arguments, "--url", f"http://127.0.0.1:{port}", stdin=stdin
        )

    def order(self, port, session, quantity, customer="eve-2210"):
        sent = {"customer": customer, "quantity": quantity}
        return call(port, "POST", f"/__session/{session}/orders", sent)

    def test_a_field_is_right_at_once_and_after_a_restart_and_others_stay(self):
        with self.serving("recordings") as port:
            self.assertEqual(self.order(port, "large", 12)[1]["shipping"], 490)
            self.assertIn(b"1  POST /orders  201", self.repair(port).stdout)
            self.assertIn(b"490", self.repair(port, 1).stdout)
            self.assertIn(
                b"recordings/repairs/large.har", self.repair(port, 1, "--set", "shipping=0").stdout
            )
            self.assertEqual(self.order(port, "again", 12)[1]["shipping"], 0)
        with self.serving("recordings") as port:
            order = self.order(port, "large", 12, customer="eve-9034")[1]
            self.assertEqual((order["shipping"], order["customer"]), (0, "eve-9034"))
            self.assertEqual(
                order["url"], f"http://127.0.0.1:{port}/__session/large/orders/{order['id']}"
            )
            self.assertEqual(call(port, "GET", f"/__session/large/orders/{order['id']}")[1], order)
            others = [self.order(port, "mixed", quantity)[1] for quantity in (12, 2, 5, 6, 12)]
            self.assertEqual([other["shipping"] for other in others], [0, 490, 490, 490, 0])
            self.assertEqual(len({other["id"] for other in others}), 5)

    def test_an_unknown_request_is_answered_after_the_writes_before_it(self):
        def ship(port, session):
            key = self.order(port, session, 2)[1]["id"]
            return call(port, "PUT", f"/__session/{session}/orders/{key}/shipment", {"by": "sea"})

        with self.serving("recordings") as port:
            self.assertEqual(ship(port, "a")[0], 501)
            kept = self.repair(
                port, 2, "--status", 409, "--body", "-", stdin=b'{"error": "unpaid"}'
            )
            self.assertIn(b"with 1 request before it", kept.stdout)
            self.assertEqual(ship(port, "b")[:2], (409, {"error": "unpaid"}))

    def test_a_guess_before_the_repair_stays_a_guess_and_no_secret_is_kept(self):
        shutil.copy(RECORDING, self.folder / "shop.har.gz")

        def play(port, session):
            base, headers = f"/__session/{session}/coupons", {"Authorization": f"Bearer {KEY}"}
            send(port, "POST", base, {"id": "may", "percent": 15, "label": "May"}, headers)
            changed = send(port, "PATCH", base + "/may", {"percent": 20}, headers)
            return changed.getheader("X-Tracelore-Basis"), call(port, "GET", base + "/may")

        with self.serving("shop.har.gz") as port:
            basis, read = play(port, "a")
            self.assertEqual((basis, read[1]["percent"], read[2]), ("guessed", 20, "guessed"))
            self.assertEqual(call(port, "GET", "/__session/a/coupons")[2], "guessed")
            self.assertIn(
                b"had no field 'edited'", self.repair(port, 3, "--set", "edited=true").stdout
            )
        self.assertNotIn(KEY, (self.folder / "shop.har.gz.repairs/a.har").read_text())
        with self.serving("shop.har.gz") as port:
            basis, read = play(port, "a")
            self.assertEqual((basis, read[1]["edited"]), ("guessed", True))

    def test_what_cannot_be_kept_is_refused_and_leaves_nothing(self):
        with self.serving("recordings") as port:
            self.order(port, "a", 12)
            for arguments, stdin, cause in [
                ((9, "--status", 200), b"", "no request with this number"),
                ((1, "--status", 201), b"", "the answer that was given"),
                ((1, "--set", "lines.0.price=3"), b"", "no 'lines'"),
                ((1, "--body", "-"), b'{"id": ', "the body"),
            ]:
                result = self.repair(port, *arguments, stdin=stdin)
                self.assertEqual(result.returncode, 2)
                self.assertIn(cause, result.stderr.decode())
        self.assertIn(b"no stand-in answers here", self.repair(port).stderr)
        self.assertFalse((self.folder / "recordings/repairs").exists())
        self.output("learn", "recordings", "-o", "m.yaml")
        with self.serving("m.yaml") as port:
            self.order(port, "a", 12)
            self.assertIn(
                b"serve those in place of the model", self.repair(port, 1, "--status", 400).stderr
            )
