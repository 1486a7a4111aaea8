"""Mailing lists and their members on the REST API of GNU Mailman's core. No mail is sent."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode

from harness import PORT_SHIFT, Client, Operations, Reply, Workload, running, wait_until

PORT = 28515 + PORT_SHIFT
LOGIN = {"Authorization": "Basic dGVzdGVyOmV4YW1wbGU="}  # tester:example
CONFIG = """
[mailman]
layout: private
[paths.private]
var_dir: {folder}/var
[webservice]
hostname: 127.0.0.1
port: {port}
admin_user: tester
admin_pass: example
workers: 1
[mta]
incoming: mailman.mta.null.NullMTA
outgoing: mailman.mta.null.NullMTA
"""
HEX = "([0-9a-f]{32,40})"
MANIFEST = {
    "name": "mailman",
    "product": "GNU Mailman",
    "version": "3.3.8",
    "licence": "GPL-3.0-or-later",
    "style": "REST with form bodies: creation answered by a Location header alone, links and "
    "entity tags in each object, rosters by role, subscriptions held for approval, bans",
    "isolation": "Each session has its own mail domain, lists and addresses.",
    "headers": ["Content-Type", "Location"],
    "generated": [
        {"role": "etag", "sites": [{"at": "body/**/http_etag", "part": HEX}]},
        {
            "role": "member",
            "sites": [
                {"at": "body/**/member_id"},
                *(
                    {"at": at, "part": f"/members/{HEX}"}
                    for at in ("url", "header/location", "body/**/self_link")
                ),
            ],
        },
        {"role": "user", "sites": [{"at": "body/**/user", "part": f"/users/{HEX}"}]},
        {
            "role": "token",
            "sites": [{"at": "body/**/token"}, {"at": "url", "part": f"/requests/{HEX}"}],
        },
        {"role": "time", "distinct": False, "per": "email", "sites": [{"at": "body/**/when"}]},
    ],
    "ignored": [],
    "unordered": [],
}


@contextmanager
def start(folder: Path) -> Iterator[None]:
    config = folder / "mailman.cfg"
    config.write_text(CONFIG.format(folder=folder, port=PORT))
    command = ["/usr/lib/mailman3/bin/runner", "-C", str(config), "--runner=rest:0:1"]
    with running(command, PORT, folder):
        wait_until(lambda: Client(PORT).call("GET", "/3.1/domains", None, LOGIN).ok)
        yield


class Session(Workload):
    def begin(self) -> None:
        self.domain = f"{self.name()}.example"
        self.lists: list[str] = []
        self.emails: list[str] = []
        self.members: list[str] = []
        self.left: list[str] = []
        self.held: list[str] = []
        self.handled: list[str] = []
        self.api("POST", "domains", mail_host=self.domain, description=self.phrase())
        self.create_list()

    def operations(self) -> Operations:
        known = 1 if self.members or self.left else 0
        return [
            (0.8, self.create_list),
            (1.2, lambda: self.api("GET", f"lists/{self.list_id()}")),
            (0.6, lambda: self.api("GET", f"domains/{self.domain}/lists")),
            (1, self.configure),
            (3 if known else 7, self.subscribe),
            (0.7, self.appoint),
            (1.8, self.roster),
            (1.6 * known, lambda: self.api("GET", self.member())),
            (1.1 * known, self.find_member),
            (0.9 * known, self.change_delivery),
            (1.3 * known, self.unsubscribe),
            (1.5 if self.held else 0.2, self.list_requests),
            (3 if self.held else 0.6 if self.handled else 0, self.moderate),
            (0.7, lambda: self.api("POST", f"lists/{self.list_id()}/bans", email=self.email())),
            (0.5, lambda: self.api("GET", f"lists/{self.list_id()}/bans")),
            (0.8 if len(self.lists) > 1 else 0, self.delete_list),
        ]

    def api(self, method: str, path: str, **form: str) -> Reply:
        if not form:
            return self.call(method, f"/3.1/{path}", None, LOGIN)
        headers = {**LOGIN, "Content-Type": "application/x-www-form-urlencoded"}
        return self.call(method, f"/3.1/{path}", urlencode(form), headers)

    def list_id(self) -> str:
        return f"{self.target(self.lists, list[str](), self.name(), 0.1)}.{self.domain}"

    def email(self, known: float = 0.3) -> str:
        if self.emails and self.chance(known):
            return self.rng.choice(self.emails)
        self.emails.append(f"{self.name()}@example.com")
        return self.emails[-1]

    def member(self) -> str:
        return self.target(self.members, self.left, f"members/{self.digits(32)}", 0.18)

    def create_list(self) -> None:
        name = self.pick(self.lists) if self.lists and self.chance(0.4) else self.name()
        if self.api("POST", "lists", fqdn_listname=f"{name}@{self.domain}").ok:
            self.lists.append(name)

    def delete_list(self) -> None:
        self.api("DELETE", f"lists/{self.lists.pop()}.{self.domain}")

    def configure(self) -> None:
        changes = [
            {"description": self.phrase()},
            {"display_name": self.phrase()},
            {"subscription_policy": self.name() if self.chance(0.3) else "moderate"},
        ]
        self.api("PATCH", f"lists/{self.list_id()}/config", **self.pick(changes))

    def joined(self, reply: Reply) -> None:
        if reply.status == 201:
            self.members.append(reply.headers["Location"].split("/3.1/")[1])

    def subscribe(self) -> None:
        list_id = self.list_id()
        reply = self.api(
            "POST",
            "members",
            list_id=list_id,
            subscriber=self.name() if self.chance(0.04) else self.email(),
            display_name=self.phrase(),
            pre_verified="true",
            pre_confirmed=self.pick(["true", "true", "true", "false"]),
            send_welcome_message="false",
        )
        self.joined(reply)
        if reply.status == 202:
            self.held.append(f"lists/{list_id}/requests/{reply.json['token']}")

    def appoint(self) -> None:
        self.joined(
            self.api(
                "POST", "members", list_id=self.list_id(), subscriber=self.email(), role="owner"
            )
        )

    def roster(self) -> None:
        roster = self.pick(["member", "member", "member?count=1&page=1", "owner"])
        self.api("GET", f"lists/{self.list_id()}/roster/{roster}")

    def find_member(self) -> None:
        self.api("GET", f"lists/{self.list_id()}/member/{self.email(0.9)}")

    def change_delivery(self) -> None:
        mode = self.pick(["plaintext_digests", "mime_digests", "regular"])
        self.api("PATCH", self.member(), delivery_mode=self.name() if self.chance(0.1) else mode)

    def unsubscribe(self) -> None:
        member = self.member()
        if self.api("DELETE", member).ok:
            self.members.remove(member)
            self.left.append(member)

    def list_requests(self) -> None:
        owner = self.pick(["subscriber", "subscriber", "moderator"])
        self.api("GET", f"lists/{self.list_id()}/requests?token_owner={owner}")

    def moderate(self) -> None:
        if self.held:
            self.handled.append(self.held.pop(0))
        self.api("POST", self.handled[-1], action=self.pick(["accept", "accept", "discard"]))
