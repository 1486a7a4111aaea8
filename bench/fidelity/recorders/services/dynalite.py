"""An order table on Dynalite, which implements the DynamoDB API."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from harness import PORT_SHIFT, Client, Operations, Reply, Workload, running, wait_until

PORT = 28534 + PORT_SHIFT
HEADERS = {
    "Content-Type": "application/x-amz-json-1.0",
    "X-Amz-Date": "20240101T000000Z",
    "Authorization": "AWS4-HMAC-SHA256 Credential=example/20240101/us-east-1/dynamodb/"
    "aws4_request, SignedHeaders=host, Signature=0",
}
STATES = ["open", "paid", "shipped"]
MANIFEST = {
    "name": "dynalite",
    "product": "Dynalite",
    "version": "3.2.2",
    "licence": "MIT",
    "style": "RPC on one URL with the operation in a header: typed attributes, composite keys, "
    "conditions and updates as expressions, sorted queries, batches",
    "isolation": "Tables are deleted before each session. A new table is active at once.",
    "headers": ["Content-Type"],
    "generated": [
        {"role": "table", "sites": [{"at": "body/*/TableId"}]},
        {
            "role": "time",
            "distinct": False,
            "sites": [
                {"at": "body/*/CreationDateTime"},
                {"at": "body/*/BillingModeSummary/LastUpdateToPayPerRequestDateTime"},
            ],
        },
    ],
    "ignored": [],
    "unordered": [{"at": "body/Responses/*"}, {"at": "body/Items", "when": '"FilterExpression"'}],
}


@contextmanager
def start(folder: Path) -> Iterator[None]:
    # Dynalite's own command listens on every interface.
    options = "{createTableMs: 0, deleteTableMs: 0}"
    script = f"require('dynalite')({options}).listen({PORT}, '127.0.0.1')"
    with running(["node", "-e", script], PORT, folder):
        yield


def send(client: Client, operation: str, **body: Any) -> Reply:
    headers = {**HEADERS, "X-Amz-Target": f"DynamoDB_20120810.{operation}"}
    return client.call("POST", "/", body, headers)


def tables() -> list[str]:
    return list(send(Client(PORT), "ListTables").json["TableNames"])


def settle() -> None:
    def ready(name: str) -> bool:
        reply = send(Client(PORT), "DescribeTable", TableName=name)
        return not reply.ok or bool(reply.json["Table"]["TableStatus"] == "ACTIVE")

    wait_until(lambda: all(map(ready, tables())))


def reset() -> None:
    for name in tables():
        send(Client(PORT), "DeleteTable", TableName=name)
    settle()


class Session(Workload):
    def begin(self) -> None:
        self.table = self.name()
        self.customers = [self.name(), self.name()]
        self.keys: list[dict[str, Any]] = []
        self.gone: list[dict[str, Any]] = []
        self.create_table()
        self.put()

    def operations(self) -> Operations:
        if not self.exists:
            return [(2, self.create_table), (1, self.get), (1, lambda: self.rpc("DescribeTable"))]
        return [
            (2.6, self.put),
            (2.8, self.get),
            (1.5, self.set_state),
            (1, self.add_quantity),
            (1.1, self.delete),
            (1.8, self.query),
            (0.8, self.scan),
            (0.7, self.put_batch),
            (0.6 * bool(self.keys), self.get_batch),
            (0.6, lambda: self.rpc("DescribeTable")),
            (0.3, lambda: send(self.client, "ListTables")),
            (0.4, self.create_table),
            (0.25, self.delete_table),
        ]

    def rpc(self, operation: str, **body: Any) -> Reply:
        table = self.name() if self.chance(0.08) else self.table
        return send(self.client, operation, TableName=table, **body)

    def new_key(self) -> dict[str, Any]:
        return {"customer": {"S": self.pick(self.customers)}, "reference": {"S": self.name()}}

    def key(self) -> dict[str, Any]:
        return self.target(self.keys, self.gone, self.new_key(), 0.25)

    def item(self, key: dict[str, Any]) -> dict[str, Any]:
        return {
            **key,
            "title": {"S": self.phrase()},
            "stage": {"S": self.pick(STATES)},
            "quantity": {"N": str(self.rng.randint(1, 500))},
        }

    def create_table(self) -> None:
        keys = {"customer": "HASH", "reference": "RANGE"}
        send(
            self.client,
            "CreateTable",
            TableName=self.table,
            KeySchema=[{"AttributeName": name, "KeyType": kind} for name, kind in keys.items()],
            AttributeDefinitions=[{"AttributeName": name, "AttributeType": "S"} for name in keys],
            BillingMode="PAY_PER_REQUEST",
        )
        self.exists = True
        settle()

    def delete_table(self) -> None:
        if self.rpc("DeleteTable").ok:
            self.keys, self.gone, self.exists = [], self.gone + self.keys, False
        settle()

    def put(self) -> None:
        key = self.pick(self.keys) if self.keys and self.chance(0.35) else self.new_key()
        item = self.item(key)
        if self.chance(0.06):
            del item["reference"]
        guard = {"ConditionExpression": "attribute_not_exists(customer)"}
        if self.rpc("PutItem", Item=item, **(guard if self.chance(0.6) else {})).ok:
            self.keys += [] if key in self.keys else [key]

    def get(self) -> None:
        fields = {"ProjectionExpression": "title, quantity"} if self.chance(0.2) else {}
        self.rpc("GetItem", Key=self.key(), **fields)

    def update(self, expression: str, value: dict[str, str], returned: str) -> None:
        self.rpc(
            "UpdateItem",
            Key=self.key(),
            UpdateExpression=expression,
            ConditionExpression="attribute_exists(customer)",
            ExpressionAttributeValues={":value": value},
            ReturnValues=returned,
        )

    def set_state(self) -> None:
        self.update("SET stage = :value", {"S": self.pick(STATES)}, "ALL_NEW")

    def add_quantity(self) -> None:
        self.update("ADD quantity :value", {"N": str(self.rng.randint(1, 50))}, "UPDATED_NEW")

    def delete(self) -> None:
        key = self.key()
        reply = self.rpc("DeleteItem", Key=key, ReturnValues=self.pick(["NONE", "ALL_OLD"]))
        if reply.ok and key in self.keys:
            self.keys.remove(key)
            self.gone.append(key)

    def query(self) -> None:
        self.rpc(
            "Query",
            KeyConditionExpression="customer = :customer",
            ExpressionAttributeValues={":customer": {"S": self.pick(self.customers)}},
            **self.pick([{}, {}, {"ScanIndexForward": False}, {"Limit": 1}, {"Select": "COUNT"}]),
        )

    def scan(self) -> None:
        self.rpc(
            "Scan",
            FilterExpression="stage = :stage",
            ExpressionAttributeValues={":stage": {"S": self.pick(STATES)}},
        )

    def put_batch(self) -> None:
        keys = [self.new_key() for _ in range(self.rng.randint(2, 3))]
        writes = [{"PutRequest": {"Item": self.item(key)}} for key in keys]
        send(self.client, "BatchWriteItem", RequestItems={self.table: writes})
        self.keys += keys

    def get_batch(self) -> None:
        keys = self.keys[-2:] + self.gone[-1:]
        send(self.client, "BatchGetItem", RequestItems={self.table: {"Keys": keys}})
