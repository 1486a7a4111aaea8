"""A bot that edits a wiki through MediaWiki's action API, run by PHP's own web server on SQLite."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from harness import PORT_SHIFT, Operations, Workload, prepare, running

PORT = 28516 + PORT_SHIFT
HOME = "/usr/share/mediawiki"
PASSWORD = "0123456789abcdefghijklmnopqrstuv"
SETTINGS = """
$wgPingback = false;
$wgEnableEmail = false;
$wgUseInstantCommons = false;
$wgJobRunRate = 0;
$wgRateLimits = [];
$wgPasswordAttemptThrottle = [];
$wgPasswordConfig['pbkdf2']['cost'] = '10';
$wgCacheDirectory = __DIR__ . '/cache';
$wgGroupPermissions['*']['edit'] = false;
"""
FAILURE = r'^\{"error":|"result":"Failed"|"missing":true'
TOKEN = r"\b([0-9a-f]{40})\b"
NONZERO = r"^([1-9]\d*)$"
MANIFEST = {
    "name": "mediawiki",
    "product": "MediaWiki",
    "version": "1.39.17",
    "licence": "GPL-2.0-or-later",
    "style": "One URL with an action parameter: multipart and form bodies, a login token, a cookie "
    "and an edit token, errors under status 200, revisions, moves, delete and undelete",
    "isolation": "Each session logs in anew, and its page titles share a prefix of their own.",
    "headers": ["Content-Type", "Set-Cookie", "MediaWiki-API-Error"],
    "generated": [
        {
            "role": "cookie",
            "sites": [
                {"at": f"header/{name}", "part": r"session=(\w+)"}
                for name in ("set-cookie", "cookie")
            ],
        },
        {
            "role": "token",
            "sites": [{"at": at, "part": TOKEN} for at in ("body", "body/query/tokens/*")],
        },
        {"role": "page", "sites": [{"at": "body/**/pageid"}]},
        {
            "role": "revision",
            "sites": [
                {"at": f"body/**/{name}", "part": NONZERO}
                for name in ("revid", "parentid", "oldrevid", "newrevid")
            ],
        },
        {"role": "log", "sites": [{"at": "body/delete/logid"}]},
        {
            "role": "edited",
            "distinct": False,
            "per": "newrevid",
            "sites": [{"at": "body/edit/newtimestamp"}],
        },
    ],
    # A write sets a cookie that expires ten seconds later, by the server's clock.
    "ignored": [{"at": "header/set-cookie", "part": r"expires=([^;]+)"}],
    "unordered": [],
}


@contextmanager
def start(folder: Path) -> Iterator[None]:
    install = [
        "php",
        f"{HOME}/maintenance/install.php",
        "--dbtype=sqlite",
        f"--dbpath={folder}/data",
        "--dbname=wiki",
        f"--confpath={folder}",
        f"--server=http://127.0.0.1:{PORT}",
        "--scriptpath=",
        "--skins=Vector",
        f"--pass={PASSWORD}",
        "Notes",
        "Tester",
    ]
    prepare(install, folder)
    config = folder / "LocalSettings.php"
    config.write_text(config.read_text() + SETTINGS)
    settings = {"MW_CONFIG_FILE": str(config)}
    grants = "--grants=basic,editpage,createeditmovepage,delete,protect"
    script = f"{HOME}/maintenance/createBotPassword.php"
    prepare(["php", script, "--appid=suite", grants, "Tester", PASSWORD], folder, settings)
    with running(["php", "-S", f"127.0.0.1:{PORT}", "-t", HOME], PORT, folder, settings):
        yield


class Session(Workload):
    def begin(self) -> None:
        self.prefix = self.name().capitalize()
        self.cookies: dict[str, str] = {}
        self.pages: list[str] = []
        self.deleted: list[str] = []
        self.moved: list[str] = []
        self.login()
        self.token: str = self.query(meta="tokens")["tokens"]["csrftoken"]
        self.create()

    def operations(self) -> Operations:
        return [
            (1.8, self.create),
            (2, lambda: self.edit(self.title(), text=self.phrase(), nocreate="1")),
            (1, lambda: self.edit(self.title(), appendtext=f" {self.phrase()}", nocreate="1")),
            (3, self.read),
            (1.5, self.history),
            (1.5, self.list_pages),
            (1.3, self.move),
            (1.4, self.delete),
            (2 if self.deleted else 0.2, self.undelete),
            (0.6, self.protect),
            (0.4, lambda: self.query(meta="userinfo")),
        ]

    def send(self, method: str, target: str, body: str | None = None, kind: str = "") -> Any:
        headers = {"Content-Type": kind} if kind else {}
        if self.cookies:
            headers["Cookie"] = "; ".join(map("=".join, self.cookies.items()))
        reply = self.call(method, target, body, headers)
        for cookie in reply.headers.get_all("Set-Cookie", []):
            name, _, value = cookie.split(";")[0].partition("=")
            self.cookies[name] = value
        return reply.json

    def query(self, **fields: str) -> Any:
        query = urlencode({"action": "query", **fields, "format": "json", "formatversion": 2})
        return self.send("GET", f"/api.php?{query}")["query"]

    def post(self, action: str, **fields: str) -> Any:
        """The action's result, or None for an error. Edits go as multipart, as bots send them."""
        fields = {"action": action, "format": "json", "formatversion": "2", **fields}
        if action != "login":
            fields["token"] = self.digits(40) + "+\\" if self.chance(0.04) else self.token
        body, kind = urlencode(fields), "application/x-www-form-urlencoded"
        if action == "edit":
            boundary = f"----suite{self.digits(16)}"
            parts = [
                f'--{boundary}\r\nContent-Disposition: form-data; name="{name}"\r\n\r\n{value}\r\n'
                for name, value in fields.items()
            ]
            body = f"{''.join(parts)}--{boundary}--\r\n"
            kind = f"multipart/form-data; boundary={boundary}"
        return self.send("POST", "/api.php", body, kind).get(action)

    def login(self) -> None:
        token = self.query(meta="tokens", type="login")["tokens"]["logintoken"]
        for password in [self.digits(32), PASSWORD] if self.chance(0.08) else [PASSWORD]:
            answer = self.post("login", lgname="Tester@suite", lgpassword=password, lgtoken=token)
        assert answer["result"] == "Success", answer

    def new_title(self) -> str:
        return f"{self.prefix}/{self.name()}"

    def title(self) -> str:
        return self.target(self.pages, self.deleted + self.moved, self.new_title(), 0.29)

    def edit(self, title: str, **fields: str) -> Any:
        return self.post("edit", title=title, summary=self.phrase(), **fields)

    def create(self) -> None:
        title = self.pick(self.pages) if self.pages and self.chance(0.3) else self.new_title()
        if self.edit(title, text=self.phrase(), createonly="1"):
            self.pages.append(title)

    def read(self) -> None:
        self.query(prop="revisions", titles=self.title(), rvprop="ids|content", rvslots="main")

    def history(self) -> None:
        self.query(prop="revisions", titles=self.title(), rvprop="ids|comment|size", rvlimit="20")

    def list_pages(self) -> None:
        order = self.pick([{}, {}, {"apdir": "descending"}])
        self.query(list="allpages", apprefix=self.prefix, **order)

    def move(self) -> None:
        old = self.title()
        others = [title for title in self.pages if title != old]
        new = self.pick(others) if others and self.chance(0.35) else self.new_title()
        if self.post("move", **{"from": old}, to=new, reason=self.phrase(), noredirect="1"):
            self.pages = [*others, new]
            self.moved.append(old)

    def delete(self) -> None:
        title = self.title()
        if self.post("delete", title=title, reason=self.phrase()):
            self.pages.remove(title)
            self.deleted.append(title)

    def undelete(self) -> None:
        title = self.pick(self.deleted) if self.deleted else self.title()
        if self.post("undelete", title=title, reason=self.phrase()):
            self.deleted.remove(title)
            self.pages.append(title)

    def protect(self) -> None:
        self.post("protect", title=self.title(), protections="move=sysop", reason=self.phrase())
