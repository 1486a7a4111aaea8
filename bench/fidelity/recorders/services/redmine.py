"""Projects, issues and logged time on Redmine's REST API, over a private SQLite database."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from harness import PORT_SHIFT, Operations, Reply, Workload, running

PORT = 28513 + PORT_SHIFT
KEY = "0123456789abcdef0123456789abcdef01234567"
# What Debian's package leaves after installation: the schema, with the default trackers.
DATABASE = "/var/lib/dbconfig-common/sqlite3/redmine/instances/default/redmine_default"
SERVER = f"""
Dir.chdir '/usr/share/redmine'
webrick = Gem::Specification.find_by_name('webrick').full_require_paths
require '/usr/share/redmine/config/environment'
$LOAD_PATH.concat(webrick) # Bundler drops it, as it is not in Redmine's Gemfile.
Rails.logger.level = :error
ActionMailer::Base.perform_deliveries = false
Setting.notified_events = []
Setting.rest_api_enabled = '1'
Setting.login_required = '1'
admin = User.find_by_login('admin')
admin.update_column(:must_change_passwd, false)
Token.create!(user: admin, action: 'api').update_column(:value, '{KEY}')
Rack::Handler.get('webrick').run(Rails.application, Host: '127.0.0.1', Port: {PORT}, AccessLog: [])
"""
OBJECTS = {
    "project": ["project"],
    "issue": ["issue", "issues/#"],
    "journal": ["journals/#"],
    "version": ["version", "versions/#", "fixed_version"],
    "time-entry": ["time_entry", "time_entries/#"],
}
PATHS = {"issue": "issues", "version": "versions", "time-entry": "time_entries"}
REFERENCES = {"issue": ["body/*/issue_id"], "version": ["body/issue/fixed_version_id"]}


def id_sites(role: str) -> list[dict[str, str]]:
    sites = [{"at": f"body/**/{place}/id"} for place in OBJECTS[role]]
    sites += [{"at": at} for at in REFERENCES.get(role, [])]
    if role in PATHS:
        sites += [{"at": at, "part": rf"/{PATHS[role]}/(\d+)"} for at in ("url", "header/location")]
    if role == "project":
        sites.append({"at": "header/location", "part": r"/projects/(\d+)$"})
    return sites


MANIFEST = {
    "name": "redmine",
    "product": "Redmine",
    "version": "5.0.4",
    "licence": "GPL-2.0-or-later",
    "style": "Rails REST: wrapped objects, ids in and named objects out, updates answered with "
    "204, a journal of changes, open and closed issues, summed hours, lists of validation errors",
    "isolation": "Each session has its own project, and lists only what is in it.",
    "headers": ["Content-Type", "Location"],
    "generated": [
        *({"role": role, "sites": id_sites(role)} for role in OBJECTS),
        *(
            {
                "role": f"{role}-created",
                "distinct": False,
                "per": "id",
                "sites": [{"at": f"body/**/{place}/created_on"} for place in places],
            }
            for role, places in OBJECTS.items()
        ),
    ],
    # The clock in whole seconds: whether a change moves it depends on how fast the client is.
    "ignored": [{"at": "body/**/updated_on"}, {"at": "body/**/closed_on"}],
    "unordered": [],
}


def stop_reusing_ids(database: Path) -> None:
    """On SQLite alone, the migrations leave tables that give a deleted row's id to the next row."""
    with closing(sqlite3.connect(database)) as connection:
        for table in ("issues", "journals", "time_entries"):
            schema = connection.execute("SELECT sql FROM sqlite_master WHERE tbl_name = ?", [table])
            script = ";".join(sql for (sql,) in schema)
            script = script.replace("PRIMARY KEY", "PRIMARY KEY AUTOINCREMENT")
            connection.executescript(f"DROP TABLE {table}; {script}")


@contextmanager
def start(folder: Path) -> Iterator[None]:
    shutil.copy(DATABASE, folder / "redmine.db")
    stop_reusing_ids(folder / "redmine.db")
    (folder / "server.rb").write_text(SERVER)
    settings = {"RAILS_ENV": "production", "DATABASE_URL": f"sqlite3:{folder}/redmine.db"}
    with running(["ruby", "server.rb"], PORT, folder, settings):
        yield


class Session(Workload):
    def begin(self) -> None:
        self.live: dict[str, list[int]] = {"issues": [], "versions": [], "time_entries": []}
        self.gone: dict[str, list[int]] = {"issues": [], "versions": [], "time_entries": []}
        self.project = self.name()
        self.version_names: list[str] = []
        self.create_project()
        self.create_issue()

    def operations(self) -> Operations:
        return [
            (2.2, self.create_issue),
            (3, self.get_issue),
            (2.6, self.update_issue),
            (2.4, self.list_issues),
            (0.8, lambda: self.delete("issues")),
            (1.6, self.log_time),
            (0.9, lambda: self.get("time_entries")),
            (0.8, lambda: self.api("GET", f"{self.home()}/time_entries")),
            (0.6, lambda: self.delete("time_entries")),
            (1.2, self.create_version),
            (0.6, lambda: self.get("versions")),
            (0.6, lambda: self.api("GET", f"{self.home()}/versions")),
            (0.6, self.close_version),
            (0.6, lambda: self.api("GET", self.home())),
            (0.4, lambda: self.api("PUT", self.home(), {"project": {"name": self.phrase()}})),
            (0.4, self.create_project),
        ]

    def api(self, method: str, path: str, body: Any = None, query: str = "") -> Reply:
        wrong = len(self.client.entries) > 1 and self.chance(0.025)
        headers = {"X-Redmine-API-Key": self.digits(40) if wrong else KEY}
        return self.call(method, f"/{path}.json{query}", body, headers)

    def home(self) -> str:
        return f"projects/{self.name() if self.chance(0.1) else self.project}"

    def id(self, kind: str) -> int:
        return self.target(self.live[kind], self.gone[kind], self.rng.randint(100_000, 999_999))

    def day(self) -> str:
        return str(date(2020, 1, 1) + timedelta(self.rng.randrange(1000)))

    def create(self, kind: str, path: str, wrapper: str, fields: dict[str, Any]) -> None:
        reply = self.api("POST", path, {wrapper: fields})
        if reply.ok:
            self.live[kind].append(reply.json[wrapper]["id"])

    def get(self, kind: str) -> None:
        if self.live[kind] or self.gone[kind]:
            self.api("GET", f"{kind}/{self.id(kind)}")

    def delete(self, kind: str) -> None:
        if self.live[kind]:
            key = self.id(kind)
            if self.api("DELETE", f"{kind}/{key}").ok:
                self.live[kind].remove(key)
                self.gone[kind].append(key)

    def create_project(self) -> None:
        project = {"name": self.phrase(), "identifier": self.project, "description": self.phrase()}
        self.api("POST", "projects", {"project": project})

    def create_issue(self) -> None:
        issue: dict[str, Any] = {
            "subject": "" if self.chance(0.08) else self.phrase(),
            "description": self.phrase(),
            "tracker_id": self.rng.randint(1, 3),
            "priority_id": self.rng.randint(1, 4),
            "start_date": self.day(),
        }
        if self.chance(0.3):
            issue["estimated_hours"] = self.rng.randint(1, 40)
        if self.live["versions"] and self.chance(0.7):
            issue["fixed_version_id"] = self.pick(self.live["versions"])
        self.create("issues", f"projects/{self.project}/issues", "issue", issue)

    def get_issue(self) -> None:
        self.api("GET", f"issues/{self.id('issues')}", query=self.pick(["", "?include=journals"]))

    def update_issue(self) -> None:
        changes = [
            {"subject": "" if self.chance(0.2) else self.phrase()},
            {"status_id": self.pick([2, 3, 5, 5])},
            {"status_id": 5, "notes": self.phrase()},
            {"notes": self.phrase()},
            {"done_ratio": self.pick([10, 30, 50, 80, 150])},
        ]
        self.api("PUT", f"issues/{self.id('issues')}", {"issue": self.pick(changes)})

    def list_issues(self) -> None:
        tracker = f"?tracker_id={self.rng.randint(1, 3)}"
        queries = ["", "", "?status_id=*", "?status_id=closed", "?limit=1", "?sort=id", tracker]
        self.api("GET", f"{self.home()}/issues", query=self.pick(queries))

    def log_time(self) -> None:
        if self.live["issues"]:
            entry = {
                "issue_id": self.pick(self.live["issues"]),
                "hours": -1 if self.chance(0.12) else self.rng.randint(1, 16) / 2,
                "activity_id": self.pick([8, 9]),
                "spent_on": self.day(),
                "comments": self.phrase(),
            }
            self.create("time_entries", "time_entries", "time_entry", entry)

    def create_version(self) -> None:
        if not self.version_names or not self.chance(0.4):
            self.version_names.append(self.name())
        version = {"name": self.version_names[-1], "due_date": self.day()}
        self.create("versions", f"{self.home()}/versions", "version", version)

    def close_version(self) -> None:
        if self.live["versions"]:
            self.api("PUT", f"versions/{self.id('versions')}", {"version": {"status": "closed"}})
