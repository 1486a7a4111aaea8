"""Checking out through Vendure's shop API."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from harness import APPS, PORT_SHIFT, Operations, Workload, running, wait_until

PORT = 28503 + PORT_SHIFT
FAILURE = r'"errors":|"errorCode":'
MANIFEST = {
    "name": "vendure",
    "product": "Vendure",
    "version": "3.2.4",
    "licence": "GPL-3.0-or-later",
    "style": "GraphQL checkout: sign-up, bearer login and logout, order lines, tax, coupon and "
    "shipping totals, an order state machine, payment, error unions under status 200",
    "isolation": "Each session has its own customer and orders. The catalogue never changes.",
    "headers": ["Content-Type", "Vendure-Auth-Token"],
    "generated": [
        {
            "role": "token",
            "sites": [
                {"at": "header/vendure-auth-token"},
                {"at": "header/authorization", "part": "^Bearer (.+)"},
            ],
        },
        {"role": "user", "sites": [{"at": "body/data/login/id"}]},
        {"role": "customer", "sites": [{"at": "body/data/activeCustomer/id"}]},
        {
            "role": "line",
            "sites": [
                {"at": "body/**/lines/#/id"},
                {"at": "body/variables/line"},
                {"at": "body/errors/#/message", "part": r"OrderLine with the id (\d+)"},
            ],
        },
        {"role": "payment", "sites": [{"at": "body/**/payments/#/id"}]},
        {"role": "order", "sites": [{"at": "body/data/*/id"}, {"at": "body/**/orders/items/#/id"}]},
        {"role": "code", "sites": [{"at": "body/data/**/code"}, {"at": "body/variables/order"}]},
    ],
    "ignored": [],
    # Lines are sorted by their creation time in whole seconds, and then by product.
    "unordered": [{"at": "body/**/lines"}],
}
ORDER = (
    "id code state totalQuantity subTotal subTotalWithTax shippingWithTax totalWithTax couponCodes "
    "lines { id quantity unitPrice linePrice productVariant { id name } }"
)
ERROR = "... on ErrorResult { errorCode message }"
RESULT = f"{{ __typename ... on Order {{ {ORDER} }} {ERROR} }}"
DOCUMENTS = {
    "Register": "mutation Register($input: RegisterCustomerInput!) "
    "{ registerCustomerAccount(input: $input) "
    f"{{ ... on Success {{ success }} {ERROR} }} }}",
    "LogIn": "mutation LogIn($email: String!, $password: String!) "
    "{ login(username: $email, password: $password) "
    f"{{ ... on CurrentUser {{ id identifier }} {ERROR} }} }}",
    "LogOut": "mutation LogOut { logout { success } }",
    "Account": "query Account { activeCustomer { id firstName lastName emailAddress "
    "orders(options: {sort: {id: ASC}}) { totalItems items { id code state totalWithTax } } } }",
    "Cart": f"query Cart {{ activeOrder {{ {ORDER} "
    "shippingAddress { fullName streetLine1 country } } }",
    "Receipt": "query Receipt($order: String!) { orderByCode(code: $order) "
    f"{{ {ORDER} payments {{ id amount state }} }} }}",
    "AddItem": "mutation AddItem($variant: ID!, $quantity: Int!) "
    f"{{ addItemToOrder(productVariantId: $variant, quantity: $quantity) {RESULT} }}",
    "AdjustLine": "mutation AdjustLine($line: ID!, $quantity: Int!) "
    f"{{ adjustOrderLine(orderLineId: $line, quantity: $quantity) {RESULT} }}",
    "RemoveLine": "mutation RemoveLine($line: ID!) "
    f"{{ removeOrderLine(orderLineId: $line) {RESULT} }}",
    "ApplyCoupon": "mutation ApplyCoupon($coupon: String!) "
    f"{{ applyCouponCode(couponCode: $coupon) {RESULT} }}",
    "SetAddress": "mutation SetAddress($input: CreateAddressInput!) "
    "{ setOrderShippingAddress(input: $input) "
    f"{{ ... on Order {{ id shippingAddress {{ fullName streetLine1 country }} }} {ERROR} }} }}",
    "SetShipping": "mutation SetShipping($method: [ID!]!) "
    f"{{ setOrderShippingMethod(shippingMethodId: $method) {RESULT} }}",
    "Transition": "mutation Transition($state: String!) "
    f"{{ transitionOrderToState(state: $state) {RESULT} }}",
    "Pay": f"mutation Pay($input: PaymentInput!) {{ addPaymentToOrder(input: $input) {RESULT} }}",
}


@contextmanager
def start(folder: Path) -> Iterator[None]:
    with running(["node", str(APPS / "vendure.js"), str(PORT)], PORT, folder):
        wait_until((folder / "ready").exists)
        yield


class Session(Workload):
    def begin(self) -> None:
        self.headers: dict[str, str] = {}
        self.order: dict[str, Any] = {"state": None, "lines": []}
        self.removed: list[str] = []
        self.inside = False
        self.email, self.password = f"{self.name()}@example.com", self.name()
        self.send(
            "Register",
            input={
                "emailAddress": self.email,
                "password": self.password,
                "firstName": self.name().title(),
                "lastName": self.name().title(),
            },
        )
        self.log_in()
        self.add_item()

    def operations(self) -> Operations:
        if not self.inside:
            return [(2, self.log_in), (1, lambda: self.send("Account")), (0.7, self.receipt)]
        state, lines = self.order["state"], self.order["lines"]
        editing = 1 if state == "AddingItems" and lines else 0.15
        shipped = bool(self.order.get("shippingWithTax"))
        return [
            (2.2 if editing == 1 else 0.6 if lines else 5, self.add_item),
            (1.4 * editing, self.adjust_line),
            (0.7 * editing, self.remove_line),
            (editing, self.apply_coupon),
            (0.8 * editing, self.set_address),
            ((0.3 if shipped else 3.5) * editing, self.set_shipping),
            (
                (6 if shipped else 0.6) * editing,
                lambda: self.send("Transition", state="ArrangingPayment"),
            ),
            (
                0.7 if state == "ArrangingPayment" else 0.1,
                lambda: self.send("Transition", state="AddingItems"),
            ),
            (5 if state == "ArrangingPayment" else 0.3, self.pay),
            (2 if state == "PaymentSettled" else 0.3, self.receipt),
            (1.2, lambda: self.send("Cart")),
            (0.7, lambda: self.send("Account")),
            (0.4, self.log_out),
        ]

    def send(self, name: str, **variables: Any) -> None:
        body = {"operationName": name, "query": DOCUMENTS[name], "variables": variables}
        reply = self.call("POST", "/shop-api", body, self.headers)
        if token := reply.headers["Vendure-Auth-Token"]:
            self.headers = {"Authorization": f"Bearer {token}"}
        for result in (reply.json.get("data") or {}).values():
            if result and result.get("__typename") == "Order":
                self.order = result

    def log_in(self) -> None:
        if self.chance(0.2):
            self.send("LogIn", email=self.email, password=self.name())
        self.send("LogIn", email=self.email, password=self.password)
        self.inside = True

    def log_out(self) -> None:
        self.send("LogOut")
        self.inside = False

    def line(self) -> str:
        lines: list[str] = [line["id"] for line in self.order["lines"]]
        return self.target(lines, self.removed, str(self.rng.randint(100_000, 999_999)), 0.18)

    def add_item(self) -> None:
        variant = "5" if self.chance(0.08) else str(self.rng.randint(1, 4))
        quantity = (
            self.pick([-1, self.rng.randint(21, 60)])
            if self.chance(0.1)
            else self.rng.randint(1, 5)
        )
        self.send("AddItem", variant=variant, quantity=quantity)

    def adjust_line(self) -> None:
        self.send("AdjustLine", line=self.line(), quantity=self.rng.randint(1, 9))

    def remove_line(self) -> None:
        line, before = self.line(), len(self.order["lines"])
        self.send("RemoveLine", line=line)
        if len(self.order["lines"]) < before:
            self.removed.append(line)

    def apply_coupon(self) -> None:
        self.send("ApplyCoupon", coupon=self.name().upper() if self.chance(0.35) else "WELCOME10")

    def set_address(self) -> None:
        self.send(
            "SetAddress",
            input={
                "fullName": self.phrase(),
                "streetLine1": self.phrase(),
                "countryCode": self.pick(["NO", "NO", "PT", "PT", "XX"]),
            },
        )

    def set_shipping(self) -> None:
        self.send("SetShipping", method=[self.pick(["1", "2"])])

    def pay(self) -> None:
        metadata = {"shouldDecline": True} if self.chance(0.15) else {}
        self.send("Pay", input={"method": "card", "metadata": metadata})

    def receipt(self) -> None:
        if "code" in self.order:
            self.send(
                "Receipt",
                order=self.digits(16).upper() if self.chance(0.15) else self.order["code"],
            )
