"""Sales orders in the Tryton ERP, over JSON-RPC."""

import base64
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from harness import PORT_SHIFT, Operations, Workload, prepare, running

PORT = 28507 + PORT_SHIFT
PASSWORD = "example-password"
CONFIG = f"""[web]
listen = 127.0.0.1:{PORT}
[password]
passlib = passlib.ini
[database]
uri = sqlite://
"""
# Every request carries the password, so a slow hash would take most of the recording's time.
PASSLIB = "[passlib]\nschemes = pbkdf2_sha256\npbkdf2_sha256__rounds = 10\n"
COMPANY = """
from decimal import Decimal
from trytond.config import config
config.update_etc("trytond.conf")
from trytond.pool import Pool
from trytond.transaction import Transaction

pool = Pool("erp")
pool.init()
with Transaction().start("erp", 0):
    def make(model, **values):
        return pool.get(model).create([values])[0].id
    euro = make("currency.currency", name="Euro", code="EUR", symbol="E")
    company = make("company.company", party=make("party.party", name="Workshop"), currency=euro)
    User = pool.get("res.user")
    User.write([User(1)], {"companies": [("add", [company])], "company": company})
    Transaction().set_context(company=company)
    kind = make("account.account.type", name="Tax", statement="balance", company=company)
    account = make("account.account", name="VAT", type=kind, company=company)
    make("account.tax", name="VAT", description="VAT", type="percentage", rate=Decimal("0.2"),
         invoice_account=account, credit_note_account=account, company=company)
"""
FAILURE = r'"error":'
MESSAGE = "body/error/1/0"
PARTY, SALE, LINE = "party.party", "sale.sale", "sale.line"
TRANSITIONS = {
    ("draft", "quote"): "quotation",
    ("draft", "cancel"): "cancelled",
    ("quotation", "confirm"): "confirmed",
    ("quotation", "cancel"): "cancelled",
    ("quotation", "draft"): "draft",
    ("cancelled", "draft"): "draft",
}


def id_sites(model: str) -> list[dict[str, str]]:
    return [
        {"at": at, "when": rf'"model\.{model}\.({methods})"'}
        for at, methods in (
            ("body/result/#", "create"),
            ("body/result/#/id", "read|search_read"),
            ("body/params/0/#", r"\w+"),
        )
    ]


MANIFEST = {
    "name": "tryton",
    "product": "Tryton",
    "version": "6.0.29",
    "licence": "GPL-3.0-or-later",
    "style": "ERP over JSON-RPC: Basic login, parties, sales and lines, typed decimals, "
    "tax totals, a draft/quotation/confirmed workflow, chosen fields, search domains, "
    "errors under status 200",
    "isolation": "Each session has its own parties, and searches only among their sales.",
    "headers": ["Content-Type"],
    "generated": [
        {
            "role": "party",
            "sites": [
                *id_sites(PARTY),
                {"at": "body/params/0/#/party"},
                {"at": "body/result/#/party./id"},
                {"at": "body/params/0/0/2", "when": r"sale\.sale\.search"},
            ],
        },
        {
            "role": "address",
            "sites": [
                {"at": "body/result/#/addresses/#"},
                {"at": "body/params/0/#/invoice_address"},
                {"at": "body/params/0/#/shipment_address"},
            ],
        },
        {
            "role": "sale",
            "sites": [
                *id_sites(SALE),
                {"at": "body/params/0/#/sale"},
                {"at": "body/result/#/sale"},
                {"at": MESSAGE, "part": r'"(\d+)" of "Sale"'},
                {"at": MESSAGE, "part": r'\((\d+)\)"'},
                {"at": "body/params/0/0/2", "when": r"sale\.line\.search"},
            ],
        },
        {
            "role": "line",
            "sites": [
                *id_sites(LINE),
                {"at": "body/result/#/lines/#"},
                {"at": MESSAGE, "part": r'"(\d+)" of "Sale Line"'},
            ],
        },
        {
            "role": "number",
            "sites": [
                {"at": "body/result/#/number"},
                {"at": MESSAGE, "part": r'(?:sale|line) "(\d+)"'},
            ],
        },
    ],
    "ignored": [],
    "unordered": [],
}


def configure(folder: Path) -> list[str]:
    """Writes the settings, and returns the options that name them."""
    (folder / "trytond.conf").write_text(f"{CONFIG}path = {folder}\n")
    (folder / "passlib.ini").write_text(PASSLIB)
    return ["-c", "trytond.conf", "-d", "erp"]


@cache
def database() -> bytes:
    """Activating the modules is slow, so it is done once and each start takes a copy."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "erp.sqlite").touch()
        (folder / "password").write_text(PASSWORD)
        options = ["-u", "sale", "--activate-dependencies", "--email", "admin@example.com"]
        prepare(
            ["trytond-admin", *configure(folder), *options], folder, {"TRYTONPASSFILE": "password"}
        )
        prepare(["/usr/bin/python3", "-c", COMPANY], folder)
        return (folder / "erp.sqlite").read_bytes()


@contextmanager
def start(folder: Path) -> Iterator[None]:
    (folder / "erp.sqlite").write_bytes(database())
    with running(["trytond", *configure(folder)], PORT, folder):
        yield


def decimal(value: float) -> dict[str, str]:
    return {"__class__": "Decimal", "decimal": f"{value:.2f}"}


class Session(Workload):
    def begin(self) -> None:
        self.number = self.rng.randint(1, 10**6)
        self.states: dict[int, str] = {}
        self.lines: list[int] = []
        self.gone: list[int] = []
        self.code = self.name().upper()
        self.party = self.rpc(
            PARTY,
            "create",
            [
                {
                    "name": self.phrase(),
                    "code": self.code,
                    "addresses": [["create", [{"city": self.name()}]]],
                }
            ],
        )[0]
        self.address = self.rpc(PARTY, "read", [self.party], ["name", "code", "addresses"])[0][
            "addresses"
        ][0]
        self.create_sale()

    def operations(self) -> Operations:
        states = self.states.values()
        return [
            (0.9 if states else 6, self.create_sale),
            (2.6 if "draft" in states else 0.5, self.add_line),
            (3.2, self.read_sale),
            (1.2, self.read_lines),
            (1.2, self.change_line),
            (0.6, self.delete_line),
            (0.8, self.describe),
            (2 if "draft" in states else 0.2, lambda: self.move("quote")),
            (3 if "quotation" in states else 0.3, lambda: self.move("confirm")),
            (0.6, lambda: self.move("cancel")),
            (0.4, lambda: self.move("draft")),
            (0.8, self.delete_sale),
            (1.3, self.search),
            (0.5, self.count),
            (1.1, self.repeat_party),
            (0.9, self.delete_party),
        ]

    def rpc(self, model: str, method: str, *params: Any) -> Any:
        """The result, which is None for most writes, or False for an error."""
        self.number += 1
        login = base64.b64encode(f"admin:{PASSWORD}".encode()).decode()
        body = {
            "id": self.number,
            "method": f"model.{model}.{method}",
            "params": [*params, {"company": 1}],
        }
        return self.call("POST", "/erp/", body, {"Authorization": f"Basic {login}"}).json.get(
            "result", False
        )

    def sale(self) -> int:
        return self.target(list(self.states), self.gone, self.rng.randint(100_000, 999_999), 0.25)

    def line(self) -> dict[str, Any]:
        return {
            "description": self.phrase(),
            "quantity": self.rng.randint(1, 9),
            "unit_price": decimal(self.rng.randint(100, 9999) / 100),
            "taxes": [["add", [1]]],
        }

    def repeat_party(self) -> None:
        self.rpc(PARTY, "create", [{"name": self.phrase(), "code": self.code}])

    def delete_party(self) -> None:
        if self.states:  # refused while a sale refers to it
            self.rpc(PARTY, "delete", [self.party])

    def create_sale(self) -> None:
        sale = {
            "party": self.party,
            "description": self.phrase(),
            "invoice_method": "manual",
            "shipment_method": "manual",
            "invoice_address": None if self.chance(0.25) else self.address,
            "shipment_address": self.address,
        }
        if self.chance(0.06):
            del sale["party"]
        if made := self.rpc(SALE, "create", [sale]):
            self.states[made[0]] = "draft"
            if self.chance(0.75):
                self.lines += self.rpc(LINE, "create", [{"sale": made[0], **self.line()}]) or []

    def add_line(self) -> None:
        if self.states:
            line = {"sale": self.pick(self.states), **self.line()}
            if self.chance(0.22):
                del line["quantity"]
            self.lines += self.rpc(LINE, "create", [line]) or []

    def change_line(self) -> None:
        if self.lines:
            self.rpc(LINE, "write", [self.pick(self.lines)], {"quantity": self.rng.randint(1, 9)})

    def delete_line(self) -> None:
        if self.lines:
            line = self.pick(self.lines)
            if self.rpc(LINE, "delete", [line]) is None:
                self.lines.remove(line)

    def read_lines(self) -> None:
        if self.states:
            fields = ["sale", "description", "quantity", "unit_price", "amount"]
            self.rpc(
                LINE,
                "search_read",
                [["sale", "=", self.pick(self.states)]],
                0,
                None,
                [["id", "ASC"]],
                fields,
            )

    def read_sale(self) -> None:
        self.rpc(
            SALE,
            "read",
            [self.sale()],
            self.pick(
                [
                    ["state", "untaxed_amount", "tax_amount", "total_amount"],
                    ["number", "state", "description", "party.name", "lines", "total_amount"],
                ]
            ),
        )

    def describe(self) -> None:
        self.rpc(SALE, "write", [self.sale()], {"description": self.phrase()})

    def move(self, button: str) -> None:
        if self.states:
            sale = self.pick(self.states)
            if self.rpc(SALE, button, [sale]) is None:
                self.states[sale] = TRANSITIONS.get((self.states[sale], button), self.states[sale])

    def delete_sale(self) -> None:
        if self.states:
            sale = self.pick(self.states)
            if self.rpc(SALE, "delete", [sale]) is None:
                del self.states[sale]
                self.gone.append(sale)

    def domain(self) -> list[Any]:
        return [
            ["party", "=", self.party],
            *self.pick([[], [["state", "=", self.pick(["draft", "quotation"])]]]),
        ]

    def search(self) -> None:
        self.rpc(
            SALE,
            "search_read",
            self.domain(),
            0,
            10,
            [["id", "ASC"]],
            ["number", "state", "total_amount"],
        )

    def count(self) -> None:
        self.rpc(SALE, "search_count", self.domain())
