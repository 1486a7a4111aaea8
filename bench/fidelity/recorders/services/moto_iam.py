"""Users, groups, policies and access keys on Moto's implementation of the AWS IAM API."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode

from harness import PORT_SHIFT, Client, Operations, Reply, Workload, running

PORT = 28535 + PORT_SHIFT
RESET_PATH = "/moto-api/reset"
HEADERS = {
    "Content-Type": "application/x-www-form-urlencoded; charset=utf-8",
    "Authorization": "AWS4-HMAC-SHA256 Credential=example/20240101/us-east-1/iam/aws4_request, "
    "SignedHeaders=host, Signature=0",
}
MANIFEST = {
    "name": "moto-iam",
    "product": "Moto (IAM)",
    "version": "5.1.22",
    "licence": "Apache-2.0",
    "style": "AWS query protocol: the action in a form body, XML answers, names and ARNs as keys, "
    "memberships, attachments that block deletion, a quota of access keys",
    "isolation": "The server is reset before each session.",
    "headers": ["Content-Type"],
    "generated": [
        {
            "role": "key",
            "sites": [{"at": "body/**", "part": r"\b(AKIA[A-Z0-9]{16})\b"}],
        },
        *(
            {"role": role, "sites": [{"at": f"body/**/{role}/#"}]}
            for role in ("UserId", "GroupId", "PolicyId", "SecretAccessKey")
        ),
        *(
            {"role": role, "distinct": False, "sites": [{"at": f"body/**/{role}/#"}]}
            for role in ("CreateDate", "UpdateDate", "RequestId")
        ),
    ],
    "ignored": [],
    "unordered": [],
}


@contextmanager
def start(folder: Path) -> Iterator[None]:
    command = ["moto_server", "--host=127.0.0.1", f"--port={PORT}"]
    with running(command, PORT, folder, {"AWS_EC2_METADATA_DISABLED": "true"}):
        yield


def reset() -> None:
    Client(PORT).call("POST", RESET_PATH)


class Session(Workload):
    def begin(self) -> None:
        self.live: dict[str, list[str]] = {"User": [], "Group": [], "Policy": []}
        self.gone: dict[str, list[str]] = {kind: [] for kind in self.live}
        self.members: list[dict[str, str]] = []
        self.attached: list[dict[str, str]] = []
        self.keys: list[dict[str, str]] = []
        self.create("User")
        self.create(self.pick(["Group", "Policy"]))

    def operations(self) -> Operations:
        groups, policies = (bool(self.live[kind]) for kind in ("Group", "Policy"))
        return [
            (2, lambda: self.create(self.pick(self.live))),
            (2.6, self.get),
            (0.7, lambda: self.act("ListUsers")),
            (1.4, self.delete),
            (2.2 * groups, lambda: self.link("AddUserToGroup", "Group", self.members)),
            (1 * groups, lambda: self.act("ListGroupsForUser", **self.one("User"))),
            (1 * bool(self.members), lambda: self.unlink("RemoveUserFromGroup", self.members)),
            (2.2 * policies, lambda: self.link("AttachUserPolicy", "Policy", self.attached)),
            (1 * policies, lambda: self.act("ListAttachedUserPolicies", **self.one("User"))),
            (1 * bool(self.attached), lambda: self.unlink("DetachUserPolicy", self.attached)),
            (1.3, self.create_key),
            (1.5 if self.keys else 0.3, lambda: self.act("ListAccessKeys", **self.one("User"))),
            (1 * bool(self.keys), lambda: self.unlink("DeleteAccessKey", self.keys)),
        ]

    def act(self, action: str, **form: str) -> Reply:
        body = urlencode({"Action": action, "Version": "2010-05-08", **form})
        return self.call("POST", "/", body, HEADERS)

    def kind(self) -> str:
        return str(self.pick(k for k in self.live if self.live[k] or self.gone[k]))

    def one(self, kind: str) -> dict[str, str]:
        name = self.target(self.live[kind], self.gone[kind], self.name(), 0.12)
        if kind == "Policy":
            return {"PolicyArn": f"arn:aws:iam::123456789012:policy/{name}"}
        return {f"{kind}Name": name}

    def create(self, kind: str) -> None:
        live = self.live[kind]
        name = self.pick(live) if live and self.chance(0.35) else self.name()
        form = {f"{kind}Name": name}
        if kind == "Policy":
            statement = {
                "Effect": self.name() if self.chance(0.1) else "Allow",
                "Action": self.pick(["s3:GetObject", "s3:PutObject"]),
                "Resource": f"arn:aws:s3:::{self.name()}/*",
            }
            form["PolicyDocument"] = json.dumps({"Version": "2012-10-17", "Statement": [statement]})
            form["Description"] = self.phrase()
        elif self.chance(0.4):
            form["Path"] = f"/{self.name()}/"
        if self.act(f"Create{kind}", **form).ok:
            live.append(name)

    def get(self) -> None:
        kind = self.kind()
        self.act(f"Get{kind}", **self.one(kind))

    def delete(self) -> None:
        kind = self.kind()
        form = self.one(kind)
        if self.act(f"Delete{kind}", **form).ok:
            self.gone[kind].append(next(iter(form.values())).split("/")[-1])
            self.live[kind].remove(self.gone[kind][-1])

    def link(self, action: str, kind: str, links: list[dict[str, str]]) -> None:
        form = {**self.one("User"), **self.one(kind)}
        if self.act(action, **form).ok:
            links.append(form)

    def unlink(self, action: str, links: list[dict[str, str]]) -> None:
        self.act(action, **self.pick(links))

    def create_key(self) -> None:
        user = self.one("User")
        reply = self.act("CreateAccessKey", **user)
        for key in re.findall(r"<AccessKeyId>(\w+)", reply.text):
            self.keys.append({**user, "AccessKeyId": key})
