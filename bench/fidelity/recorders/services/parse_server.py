"""A task board on Parse Server's REST API, over a private PostgreSQL."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from harness import APPS, PORT_SHIFT, Operations, Reply, Workload, prepare, running

PORT, DATABASE_PORT = 28506 + PORT_SHIFT, 28526 + PORT_SHIFT
ID = r"([A-Za-z0-9]{10})"
MANIFEST = {
    "name": "parse-server",
    "product": "Parse Server",
    "version": "8.2.5",
    "licence": "Apache-2.0",
    "style": "REST with envelopes: sign-up, token login and logout, unique user names, typed and "
    "required fields, increments, expanded pointers, JSON filters in the query, paging",
    "isolation": "Each session has its own user, and objects are visible to their owner alone.",
    "headers": ["Content-Type", "Location"],
    "generated": [
        {
            "role": "object",
            "sites": [
                {"at": "body/**/objectId"},
                {"at": "header/location", "part": rf"/{ID}$"},
                {"at": "url", "part": rf"/(?:Project|Task)/{ID}"},
                {"at": "url", "part": rf"objectId%22%3A%22{ID}"},
            ],
        },
        {
            "role": "token",
            "sites": [{"at": "body/sessionToken"}, {"at": "header/x-parse-session-token"}],
        },
        {
            "role": "time",
            "distinct": False,
            "sites": [{"at": "body/**/createdAt"}, {"at": "body/**/updatedAt"}],
        },
    ],
    "ignored": [],
    "unordered": [],
}
TAGS = ["bug", "chore", "design", "urgent"]


@contextmanager
def start(folder: Path) -> Iterator[None]:
    user = "nobody" if os.getuid() == 0 else None  # PostgreSQL refuses to run as root
    if user:
        shutil.chown(folder, user)
    prepare(
        ["initdb", "--no-sync", "--auth=trust", "--username=postgres", "data"], folder, user=user
    )
    database = [
        "postgres",
        "-D",
        "data",
        "-F",
        "-h",
        "127.0.0.1",
        "-p",
        str(DATABASE_PORT),
        "-k",
        "",
    ]
    server = ["node", str(APPS / "parse_server.js"), str(PORT), str(DATABASE_PORT)]
    with running(database, DATABASE_PORT, folder, user=user), running(server, PORT, folder):
        yield


def pointer(kind: str, key: str) -> dict[str, str]:
    return {"__type": "Pointer", "className": kind, "objectId": key}


class Session(Workload):
    def begin(self) -> None:
        self.live: dict[str, list[str]] = {"Project": [], "Task": []}
        self.gone: dict[str, list[str]] = {"Project": [], "Task": []}
        self.account = {"username": self.name(), "password": self.name()}
        # The user's id comes back as a key of its ACL, and the scorer does not rebind keys.
        profile = {"objectId": self.digits(10), "email": f"{self.name()}@example.com"}
        user = self.send("POST", "users", {**self.account, **profile}, public=True).json
        self.owner, self.token, self.inside = (
            pointer("_User", user["objectId"]),
            user["sessionToken"],
            True,
        )
        self.create_project()
        self.create_task()

    def operations(self) -> Operations:
        if not self.inside:
            return [(3, self.log_in), (0.7, self.list_tasks)]
        return [
            (0.6, self.create_project),
            (3, self.create_task),
            (2.6, self.get_task),
            (3, self.update_task),
            (3, self.list_tasks),
            (1, lambda: self.delete("Task")),
            (0.7, self.get_project),
            (0.7, self.rename_project),
            (0.5, self.list_projects),
            (0.3, lambda: self.delete("Project")),
            (0.5, self.sign_up_again),
            (0.7, self.me),
            (0.7, self.log_out),
        ]

    def send(self, method: str, path: str, body: Any = None, public: bool = False) -> Reply:
        token = {} if public else {"X-Parse-Session-Token": self.token}
        return self.call(
            method, f"/parse/{path}", body, {"X-Parse-Application-Id": "board", **token}
        )

    def path(self, kind: str) -> str:
        return f"classes/{kind}/{self.target(self.live[kind], self.gone[kind], self.digits(10))}"

    def sign_up_again(self) -> None:
        self.send("POST", "users", {**self.account, "password": self.name()}, public=True)

    def log_in(self) -> None:
        if self.chance(0.25):
            self.send("POST", "login", {**self.account, "password": self.name()}, public=True)
        self.token, self.inside = (
            self.send("POST", "login", self.account, public=True).json["sessionToken"],
            True,
        )

    def log_out(self) -> None:
        self.send("POST", "logout", {})
        self.inside = False
        if self.chance(0.6):
            self.pick([self.me, self.get_task, self.create_task])()

    def me(self) -> None:
        self.send("GET", "users/me")

    def create(self, kind: str, fields: dict[str, Any]) -> None:
        reply = self.send("POST", f"classes/{kind}", {**fields, "owner": self.owner})
        if reply.ok:
            self.live[kind].append(reply.json["objectId"])

    def delete(self, kind: str) -> None:
        path = self.path(kind)
        if self.send("DELETE", path).ok:
            self.gone[kind].append(path.rpartition("/")[2])
            self.live[kind].remove(self.gone[kind][-1])

    def create_project(self) -> None:
        self.create("Project", {"name": self.phrase()})

    def get_project(self) -> None:
        self.send("GET", self.path("Project"))

    def rename_project(self) -> None:
        self.send("PUT", self.path("Project"), {"name": self.phrase()})

    def list_projects(self) -> None:
        self.send("GET", "classes/Project?order=createdAt")

    def create_task(self) -> None:
        task: dict[str, Any] = {} if self.chance(0.07) else {"title": self.phrase()}
        task["points"] = self.name() if self.chance(0.07) else self.rng.randint(1, 13)
        task["tags"] = self.rng.sample(TAGS, self.rng.randint(0, 2))
        if self.live["Project"]:
            task["project"] = pointer("Project", self.pick(self.live["Project"]))
        self.create("Task", task)

    def get_task(self) -> None:
        self.send("GET", self.path("Task") + self.pick(["", "?include=project"]))

    def update_task(self) -> None:
        self.send(
            "PUT",
            self.path("Task"),
            self.pick(
                [
                    {"title": self.phrase()},
                    {"done": self.name() if self.chance(0.2) else True},
                    {"points": {"__op": "Increment", "amount": self.rng.randint(1, 5)}},
                    {"tags": {"__op": "Add", "objects": [self.pick(TAGS)]}},
                ]
            ),
        )

    def list_tasks(self) -> None:
        filters: list[Any] = [
            {"done": self.chance(0.5)},
            {"points": {"$gte": self.rng.randint(2, 10)}},
        ]
        filters += [{"project": pointer("Project", key)} for key in self.live["Project"][-1:]]
        where = {"where": json.dumps(self.pick(filters), separators=(",", ":"))}
        query = self.pick(
            [
                where,
                where,
                {"include": "project"},
                {"keys": "title,done"},
                {"count": 1, "limit": 2, "skip": self.pick([0, 1])},
            ]
        )
        order = self.pick(["createdAt", "createdAt", "-createdAt"])
        self.send("GET", "classes/Task?" + urlencode({**query, "order": order}))
