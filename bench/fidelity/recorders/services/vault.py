"""Versioned secrets in Vault, behind a user name and password login."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from harness import PORT_SHIFT, Client, Operations, Reply, Workload, running, wait_until

PORT = 28504 + PORT_SHIFT  # the next port is Vault's too
ROOT_TOKEN, USER, PASSWORD = "example-root-token", "tester", "example-password"
POLICY = """path "secret/+/apps/*" {
  capabilities = ["create", "read", "update", "patch", "delete", "list"]
}"""
MANIFEST = {
    "name": "vault",
    "product": "Vault",
    "version": "2.0.1",
    "licence": "BUSL-1.1",
    "style": "REST with envelopes: token login, expiry and revocation, a policy, free-form secrets "
    "in numbered versions, check-and-set, merge patch, soft delete, undelete, destroy",
    "isolation": "Each session has its own tokens and its own folder of secrets.",
    "headers": ["Content-Type"],
    "generated": [
        {"role": "request", "sites": [{"at": "body/request_id"}]},
        {
            "role": "token",
            "sites": [
                {"at": "body/auth/client_token"},
                {"at": "body/data/id"},
                {"at": "header/authorization", "part": "^Bearer (.+)"},
            ],
        },
        {"role": "accessor", "sites": [{"at": "body/*/accessor"}]},
        {"role": "entity", "sites": [{"at": "body/**/entity_id"}, {"at": "body/**/client_id"}]},
        {
            "role": "time",
            "distinct": False,
            "sites": [
                {"at": f"body/data/**/{event}_time"}
                for event in ("created", "updated", "deletion", "issue", "expire")
            ],
        },
        {
            "role": "token-created",
            "distinct": False,
            "per": "id",
            "sites": [{"at": "body/data/creation_time"}],
        },
    ],
    "ignored": [{"at": "body/data/ttl"}],  # the seconds that the token has left
    "unordered": [],
}


@contextmanager
def start(folder: Path) -> Iterator[None]:
    (folder / "vault.hcl").write_text("reporting { license { enabled = false } }\n")
    command = [
        "vault",
        "server",
        "-dev",
        "-dev-no-store-token",
        f"-dev-root-token-id={ROOT_TOKEN}",
        f"-dev-listen-address=127.0.0.1:{PORT}",
        "-config=vault.hcl",
        "-log-level=error",
    ]
    with running(command, PORT, folder):
        client, root = Client(PORT), {"X-Vault-Token": ROOT_TOKEN}
        wait_until(lambda: client.call("GET", "/v1/secret/config", None, root).ok)
        for path, body in (
            ("sys/policies/acl/apps", {"policy": POLICY}),
            ("sys/auth/userpass", {"type": "userpass"}),
            ("sys/auth/userpass/tune", {"user_lockout_config": {"lockout_disable": True}}),
            (
                f"auth/userpass/users/{USER}",
                {"password": PASSWORD, "token_policies": "apps", "token_ttl": "1h"},
            ),
        ):
            assert client.call("POST", f"/v1/{path}", body, root).ok, path
        yield


class Session(Workload):
    def begin(self) -> None:
        self.headers: dict[str, str] = {}
        self.inside, self.folder = False, f"apps/{self.name()}"
        self.versions: dict[str, int] = {}
        self.gone: list[str] = []
        if self.chance(0.08):
            self.read()
        self.log_in()
        self.create()

    def operations(self) -> Operations:
        if not self.inside:
            return [(3, self.log_in), (1, self.read)]
        return [
            (1.5, self.create),
            (2.5, self.update),
            (1.3, self.patch),
            (3.5, self.read),
            (1.4, self.describe),
            (0.7, self.label),
            (1.3, self.list_keys),
            (0.9, self.delete),
            (0.6, lambda: self.change_version("undelete")),
            (0.5, lambda: self.change_version("destroy")),
            (0.6, self.purge),
            (0.8, self.look_up),
            (0.25, self.read_elsewhere),
            (0.7, self.log_out),
        ]

    def send(self, method: str, path: str, body: Any = None) -> Reply:
        kind = {"Content-Type": "application/merge-patch+json"} if method == "PATCH" else {}
        return self.call(method, f"/v1/{path}", body, {**self.headers, **kind})

    def secret(self, method: str, area: str, key: str, body: Any = None) -> Reply:
        return self.send(method, f"secret/{area}/{self.folder}/{key}", body)

    def key(self) -> str:
        return self.target(list(self.versions), self.gone, self.name(), 0.12)

    def values(self) -> dict[str, str]:
        return {
            key: self.name()
            for key in self.rng.sample(["user", "password", "region"], self.rng.randint(1, 2))
        }

    def log_in(self) -> None:
        self.headers = {}
        if self.chance(0.12):
            self.send("POST", f"auth/userpass/login/{USER}", {"password": self.name()})
        reply = self.send("POST", f"auth/userpass/login/{USER}", {"password": PASSWORD})
        self.headers, self.inside = (
            {"Authorization": f"Bearer {reply.json['auth']['client_token']}"},
            True,
        )

    def log_out(self) -> None:
        self.send("POST", "auth/token/revoke-self")
        self.inside = False
        if self.chance(0.6):
            self.pick([self.look_up, self.read, self.create])()

    def look_up(self) -> None:
        self.send("GET", "auth/token/lookup-self")

    def write(self, method: str, key: str, **body: Any) -> None:
        reply = self.secret(method, "data", key, {"data": self.values(), **body})
        if reply.ok:
            self.versions[key] = reply.json["data"]["version"]

    def create(self) -> None:
        self.write("POST", self.name(), **self.pick([{}, {"options": {"cas": 0}}]))

    def update(self) -> None:
        if self.versions:
            key = self.pick(self.versions)
            expected = self.versions[key] - self.chance(0.35)
            self.write("POST", key, **self.pick([{}, {"options": {"cas": expected}}]))

    def patch(self) -> None:
        self.write("PATCH", self.key())

    def read(self) -> None:
        key = self.key()
        version = self.rng.randint(1, self.versions.get(key, 1) + self.chance(0.3))
        self.secret("GET", "data", key + (f"?version={version}" if self.chance(0.3) else ""))

    def read_elsewhere(self) -> None:
        self.send("GET", f"secret/data/billing/{self.name()}")

    def describe(self) -> None:
        self.secret("GET", "metadata", self.key())

    def label(self) -> None:
        if self.versions:
            self.secret(
                "POST",
                "metadata",
                self.pick(self.versions),
                {"custom_metadata": {"owner": self.name()}},
            )

    def list_keys(self) -> None:
        self.secret("GET", "metadata", "?list=true")

    def delete(self) -> None:
        self.secret("DELETE", "data", self.key())

    def change_version(self, action: str) -> None:
        if self.versions:
            key = self.pick(self.versions)
            self.secret(
                "POST", action, key, {"versions": [] if self.chance(0.1) else [self.versions[key]]}
            )

    def purge(self) -> None:
        if self.versions:
            key = self.pick(self.versions)
            self.secret("DELETE", "metadata", key)
            del self.versions[key]
            self.gone.append(key)
