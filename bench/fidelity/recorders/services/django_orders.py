"""A wholesaler's order book on Django REST framework. The application is in apps/orders.py."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from harness import APPS, PORT_SHIFT, Client, Operations, Reply, Workload, running

PORT = 28509 + PORT_SHIFT
USER, PASSWORD = "clerk", "example-password"


def id_sites(kind: str) -> list[dict[str, str]]:
    return [
        *({"at": at, "when": rf"^\w+ /api/{kind}s/"} for at in ("body/id", "body/results/#/id")),
        {"at": f"body/**/{kind}"},
        {"at": f"body/**/{kind}s/#/id"},
        {"at": f"body/{kind}/#", "part": r'pk "(\d+)"'},
        *(
            {"at": at, "part": rf"{kind}(?:s/|=)(\d+)"}
            for at in ("url", "body/next", "body/previous")
        ),
    ]


MANIFEST = {
    "name": "django-orders",
    "product": "Django REST framework",
    "version": "3.14.0",
    "licence": "BSD-3-Clause",
    "style": "REST order book: token login and logout, orders, lines, decimal totals, a "
    "draft/submitted/shipped workflow, expanded references, page links, field errors, "
    "uniqueness, protected deletes",
    "isolation": "Customers, orders and tokens are deleted before each session. Ids keep counting.",
    "headers": ["Content-Type"],
    "generated": [
        {
            "role": "token",
            "sites": [{"at": "body/token"}, {"at": "header/authorization", "part": "^Token (.+)"}],
        },
        {"role": "customer", "sites": [*id_sites("customer"), {"at": "body/**/buyer/id"}]},
        {"role": "order", "sites": id_sites("order")},
        {"role": "line", "sites": id_sites("line")},
        {
            "role": "time",
            "distinct": False,
            "sites": [{"at": "body/**/created_at"}, {"at": "body/**/submitted_at"}],
        },
    ],
    "ignored": [],
    "unordered": [],
}
RESET_PATH = "/reset"


@contextmanager
def start(folder: Path) -> Iterator[None]:
    with running(
        ["/usr/bin/python3", str(APPS / "orders.py"), str(PORT), USER, PASSWORD], PORT, folder
    ):
        yield


def reset() -> None:
    assert Client(PORT).call("POST", RESET_PATH).ok


class Session(Workload):
    def begin(self) -> None:
        self.headers: dict[str, str] = {}
        self.live: dict[str, list[int]] = {"customer": [], "order": [], "line": []}
        self.gone: dict[str, list[int]] = {"customer": [], "order": [], "line": []}
        self.emails: list[str] = []
        self.status: dict[int, str] = {}
        if self.chance(0.06):
            self.list_orders()
        self.log_in()
        self.create_customer()
        self.create_order()
        if self.chance(0.8):
            self.add_line()

    def operations(self) -> Operations:
        if not self.inside:
            return [(3, self.log_in), (0.5, self.list_orders)]
        drafts, submitted = (state in self.status.values() for state in ("draft", "submitted"))
        return [
            (0.6, self.create_customer),
            (0.5, lambda: self.get("customer")),
            (0.4, self.edit_customer),
            (0.3, lambda: self.delete("customer")),
            (1.3, self.create_order),
            (3.2, lambda: self.get("order")),
            (1.8, self.list_orders),
            (0.4, lambda: self.delete("order")),
            (2.6 if drafts else 0.6, self.add_line),
            (1.2, self.change_line),
            (0.6, lambda: self.delete("line")),
            (0.7, self.set_discount),
            (2 if drafts else 0.3, lambda: self.move("submit")),
            (2.5 if submitted else 0.2, lambda: self.move("ship")),
            (0.5, lambda: self.move("cancel")),
            (0.4, lambda: self.send("GET", "products/")),
            (0.4, self.log_out),
        ]

    def send(self, method: str, path: str, **body: Any) -> Reply:
        return self.call(
            method, f"/api/{path}", body or None, {"Accept": "application/json", **self.headers}
        )

    def id(self, kind: str) -> int:
        return self.target(
            self.live[kind], self.gone[kind], self.rng.randint(100_000, 999_999), 0.07
        )

    def log_in(self) -> None:
        self.headers = {}
        if self.chance(0.08):
            self.send("POST", "login/", username=USER, password=self.name())
        token = self.send("POST", "login/", username=USER, password=PASSWORD).json["token"]
        self.headers, self.inside = {"Authorization": f"Token {token}"}, True

    def log_out(self) -> None:
        self.send("POST", "logout/")
        self.inside = False
        if self.chance(0.6):
            self.get("order")

    def create(self, kind: str, **fields: Any) -> None:
        reply = self.send("POST", f"{kind}s/", **fields)
        if reply.ok:
            self.live[kind].append(reply.json["id"])
            if kind == "order":
                self.status[reply.json["id"]] = "draft"

    def get(self, kind: str) -> None:
        self.send("GET", f"{kind}s/{self.id(kind)}/")

    def delete(self, kind: str) -> None:
        if self.live[kind]:
            key = self.id(kind)
            if self.send("DELETE", f"{kind}s/{key}/").ok:
                self.live[kind].remove(key)
                self.gone[kind].append(key)

    def create_customer(self) -> None:
        repeat = self.emails and self.chance(0.4)
        self.emails.append(self.pick(self.emails) if repeat else f"{self.name()}@example.com")
        self.create("customer", name=self.phrase(), email=self.emails[-1])

    def edit_customer(self) -> None:
        change = {"email": self.name()} if self.chance(0.25) else {"name": self.phrase()}
        self.send("PATCH", f"customers/{self.id('customer')}/", **change)

    def create_order(self) -> None:
        customer = (
            self.id("customer")
            if self.live["order"] or not self.live["customer"]
            else self.live["customer"][0]
        )
        self.create("order", customer=customer, note=self.phrase())

    def list_orders(self) -> None:
        queries = [
            "",
            "",
            "?status=draft",
            "?status=submitted",
            "?ordering=-id",
            "?limit=1&offset=1",
            "?limit=1",
        ]
        queries += [f"?customer={key}" for key in self.live["customer"]]
        self.send("GET", f"orders/{self.pick(queries)}")

    def set_discount(self) -> None:
        self.send(
            "PATCH", f"orders/{self.id('order')}/", discount_percent=self.pick([5, 10, 15, 20, 80])
        )

    def quantity(self) -> int:
        return 0 if self.chance(0.05) else self.rng.randint(1, 12)

    def add_line(self) -> None:
        self.create(
            "line", order=self.id("order"), product=self.rng.randint(1, 6), quantity=self.quantity()
        )

    def change_line(self) -> None:
        if self.live["line"]:
            self.send("PATCH", f"lines/{self.id('line')}/", quantity=self.quantity())

    def move(self, action: str) -> None:
        reply = self.send("POST", f"orders/{self.id('order')}/{action}/")
        if reply.ok:
            self.status[reply.json["id"]] = reply.json["status"]
