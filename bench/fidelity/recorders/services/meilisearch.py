"""A product catalogue in Meilisearch, where every write is a task that the client polls."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from harness import PORT_SHIFT, Client, Operations, Workload, running, wait_until

PORT = 28511 + PORT_SHIFT
FAILURE = r'^\{"uid":\d+,[^{]*"status":"failed"'
KINDS = ["book", "game", "tool"]
MANIFEST = {
    "name": "meilisearch",
    "product": "Meilisearch",
    "version": "1.5.1",
    "licence": "MIT",
    "style": "REST with asynchronous jobs: a write answers 202 with a task, and its failure shows "
    "only when the task is polled; batches of documents, merges, settings, word search, filters",
    "isolation": "Indexes and tasks are deleted before each session. Task ids keep counting. "
    "The client pauses until the queue is idle, so a poll always finds its task finished.",
    "headers": ["Content-Type"],
    "generated": [
        {
            "role": "task",
            "sites": [
                {"at": "body/taskUid"},
                {"at": "url", "part": r"^/tasks/(\d+)"},
                {"at": "body/message", "part": r"^Task `(\d+)`"},
                *(
                    {"at": f"body/{at}", "when": "^GET /tasks"}
                    for at in ("uid", "results/#/uid", "from", "next")
                ),
            ],
        },
        *(
            {"role": role, "distinct": False, "sites": [{"at": f"body/**/{role}"}]}
            for role in ("enqueuedAt", "startedAt", "finishedAt", "createdAt", "updatedAt")
        ),
        {"role": "duration", "distinct": False, "sites": [{"at": "body/**/duration"}]},
    ],
    "ignored": [{"at": "body/processingTimeMs"}],
    "unordered": [],
}


@contextmanager
def start(folder: Path) -> Iterator[None]:
    command = [
        "meilisearch",
        f"--http-addr=127.0.0.1:{PORT}",
        "--no-analytics",
        "--log-level=ERROR",
        "--max-indexing-threads=1",
        "--max-indexing-memory=64MB",
    ]
    with running(command, PORT, folder):
        yield


def settle() -> None:
    unfinished = "/tasks?statuses=enqueued,processing"
    wait_until(lambda: not Client(PORT).call("GET", unfinished).json["results"])


def reset() -> None:
    client = Client(PORT)
    settle()
    for index in client.call("GET", "/indexes").json["results"]:
        client.call("DELETE", f"/indexes/{index['uid']}")
    settle()
    client.call("DELETE", "/tasks?statuses=succeeded,failed")
    settle()


class Session(Workload):
    def begin(self) -> None:
        self.index = self.name()
        self.exists = self.configured = False
        self.titles: dict[str, str] = {}
        self.gone: list[str] = []
        if self.chance(0.5):
            self.create_index()
        self.add_documents()

    def operations(self) -> Operations:
        if not self.exists:
            return [(1, self.add_documents), (1, self.create_index), (1, self.get_index)]
        return [
            (1.4, self.add_documents),
            (1.2, self.update_document),
            (0.9, self.delete_document),
            (3, self.get_document),
            (1.6, self.list_documents),
            (3, self.search),
            (0.3 if self.configured else 1.5, self.configure),
            (0.6, lambda: self.call("GET", f"{self.path()}/settings/filterable-attributes")),
            (0.8, self.get_index),
            (0.6, lambda: self.call("GET", f"{self.path()}/stats")),
            (0.4, lambda: self.call("GET", "/indexes")),
            (0.7, self.create_index),
            (0.3, self.delete_index),
            (0.9, self.list_tasks),
            (0.3, lambda: self.call("GET", f"/tasks/{self.rng.randint(100_000, 999_999)}")),
        ]

    def path(self) -> str:
        return f"/indexes/{self.name() if self.chance(0.14) else self.index}"

    def key(self) -> str:
        return self.target(list(self.titles), self.gone, self.name(), 0.25)

    def job(self, method: str, target: str, body: Any = None, valid: bool = True) -> bool:
        """Whether the task succeeded. A test that expects success does not always look."""
        reply = self.call(method, target, body)
        settle()
        if not reply.ok or (valid and self.chance(0.25)):
            return reply.ok
        task = self.call("GET", f"/tasks/{reply.json['taskUid']}").json
        return bool(task["status"] == "succeeded")

    def create_index(self) -> None:
        uid = self.phrase() if self.chance(0.1) else self.index
        self.exists |= self.job(
            "POST", "/indexes", {"uid": uid, "primaryKey": "sku"}, valid=not self.exists
        )

    def get_index(self) -> None:
        self.call("GET", self.path())

    def delete_index(self) -> None:
        self.job("DELETE", f"/indexes/{self.index}")
        self.gone += self.titles
        self.titles, self.exists, self.configured = {}, False, False

    def add_documents(self) -> None:
        documents: list[dict[str, Any]] = [
            {
                "sku": self.name(),
                "title": self.phrase(),
                "kind": self.pick(KINDS),
                "price": self.rng.randint(100, 9999),
            }
            for _ in range(self.rng.randint(1, 3))
        ]
        valid = not self.chance(0.17)
        if not valid:
            del documents[-1]["sku"]
        if self.job("POST", f"/indexes/{self.index}/documents?primaryKey=sku", documents, valid):
            self.titles.update({d["sku"]: d["title"] for d in documents})
        self.exists = True

    def update_document(self) -> None:
        if self.titles:
            change = {"sku": self.pick(self.titles), "price": self.rng.randint(100, 9999)}
            self.job("PUT", f"/indexes/{self.index}/documents", [change])

    def delete_document(self) -> None:
        key = self.key()
        self.job("DELETE", f"/indexes/{self.index}/documents/{key}")
        if self.titles.pop(key, None):
            self.gone.append(key)

    def get_document(self) -> None:
        fields = "?fields=title,price" if self.chance(0.2) else ""
        self.call("GET", f"{self.path()}/documents/{self.key()}{fields}")

    def list_documents(self) -> None:
        query = self.pick(["", "", "?limit=2", "?limit=2&offset=1"])
        self.call("GET", f"{self.path()}/documents{query}")

    def configure(self) -> None:
        settings = {"filterableAttributes": ["kind"], "sortableAttributes": ["price"]}
        self.configured = self.job("PATCH", f"/indexes/{self.index}/settings", settings)

    def search(self) -> None:
        title = self.pick(self.titles.values()) if self.titles else self.phrase()
        queries: list[dict[str, Any]] = [{"q": title.split()[0]}, {"q": "", "limit": 2}]
        if self.configured or self.chance(0.5):
            queries += [{"filter": f"kind = {self.pick(KINDS)}"}, {"sort": ["price:asc"]}]
        self.call("POST", f"{self.path()}/search", self.pick(queries))

    def list_tasks(self) -> None:
        query = self.pick(["", "&statuses=failed", "&limit=1"])
        self.call("GET", f"/tasks?indexUids={self.index}{query}")
