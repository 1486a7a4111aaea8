"""A blog on WordPress's XML-RPC interface, run by PHP's own web server over a private MariaDB."""

import shutil
import xmlrpc.client
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from harness import PORT_SHIFT, Client, Operations, Workload, prepare, running

PORT, DATABASE_PORT = 28502 + PORT_SHIFT, 28522 + PORT_SHIFT
USER, PASSWORD = "tester", "example-password"
CONFIG = f"""<?php
define('DB_NAME', 'test');
define('DB_USER', 'root');
define('DB_PASSWORD', '');
define('DB_HOST', '127.0.0.1:{DATABASE_PORT}');
define('WP_HOME', 'http://127.0.0.1:{PORT}');
define('WP_SITEURL', WP_HOME);
define('DISABLE_WP_CRON', true);
define('AUTOMATIC_UPDATER_DISABLED', true);
define('WP_POST_REVISIONS', false);
$table_prefix = 'wp_';
require_once ABSPATH . 'wp-settings.php';
"""
OFFLINE = """<?php
add_filter('pre_http_request', fn() => new WP_Error('offline', 'No outgoing requests.'));
add_filter('pre_wp_mail', '__return_true');
"""
# Each table counts from a base of its own, which lets the manifest tell ids apart in XML text.
INSTALL = f"""<?php
define('WP_INSTALLING', true);
$_SERVER['HTTP_HOST'] = '127.0.0.1:{PORT}';
require 'wp-load.php';
require 'wp-admin/includes/upgrade.php';
wp_install('Notes', '{USER}', 'tester@example.com', false, '', '{PASSWORD}');
$bases = ['posts' => 10001, 'terms' => 20001, 'term_taxonomy' => 20001, 'comments' => 30001];
foreach ($bases as $table => $base) $wpdb->query("ALTER TABLE wp_$table AUTO_INCREMENT = $base");
"""
RESET = """<?php
define('SHORTINIT', true);
require 'wp-load.php';
foreach (['posts', 'postmeta', 'comments', 'commentmeta', 'term_relationships'] as $table)
  $wpdb->query("DELETE FROM wp_$table");
foreach (['terms', 'term_taxonomy'] as $table)
  $wpdb->query("DELETE FROM wp_$table WHERE term_id > 1");
$wpdb->query("UPDATE wp_term_taxonomy SET count = 0");
"""
RESET_PATH = "/reset.php"
FAILURE = "<fault>"
MANIFEST = {
    "name": "wordpress",
    "product": "WordPress",
    "version": "6.1.17",
    "licence": "GPL-2.0-or-later",
    "style": "XML-RPC on one URL: positional parameters, structs, credentials in each call, faults "
    "under status 200, draft/publish/trash life cycle, categories with counts, comments",
    "isolation": "Posts, comments and categories are deleted before each session. "
    "Ids keep counting.",
    "headers": ["Content-Type"],
    "generated": [
        {"role": role, "sites": [{"at": "body/**", "part": rf"(?<![\w.:])({digit}\d{{4}})\b"}]}
        for role, digit in (("post", 1), ("term", 2), ("comment", 3))
    ],
    # The server's clock, in whole seconds. Dates that the client sets are in 2020, and count.
    "ignored": [{"at": "body/**/dateTime.iso8601/#", "part": r"^(?!2020)(2\d+T[\d:]+)"}],
    # Comments are sorted by those whole seconds.
    "unordered": [{"at": "body/**/array/0/data/0/value", "when": r"wp\.getComments<"}],
}


@contextmanager
def start(folder: Path) -> Iterator[None]:
    site, data = folder / "site", folder / "data"
    shutil.copytree(
        "/usr/share/wordpress",
        site,
        ignore=shutil.ignore_patterns("js", "css", "wp-content", ".htaccess"),
    )
    (site / "wp-content/mu-plugins").mkdir(parents=True)
    for name, text in (
        ("wp-config.php", CONFIG),
        ("install.php", INSTALL),
        ("reset.php", RESET),
        ("wp-content/mu-plugins/offline.php", OFFLINE),
    ):
        (site / name).write_text(text)
    options = [
        "--no-defaults",
        f"--datadir={data}",
        "--user=root",
        "--innodb-flush-log-at-trx-commit=0",
    ]
    prepare(
        [
            "mariadb-install-db",
            *options,
            "--auth-root-authentication-method=normal",
            "--skip-name-resolve",
        ],
        folder,
    )
    database = [
        "mariadbd",
        *options,
        "--bind-address=127.0.0.1",
        f"--port={DATABASE_PORT}",
        f"--socket={folder}/socket",
        "--skip-name-resolve",
    ]
    with running(database, DATABASE_PORT, folder):
        prepare(["php", "install.php"], site)
        with running(["php", "-S", f"127.0.0.1:{PORT}"], PORT, site):
            yield


def reset() -> None:
    assert Client(PORT).call("POST", RESET_PATH).ok


class Session(Workload):
    def begin(self) -> None:
        self.live: dict[str, list[int]] = {"Post": [], "Term": [], "Comment": []}
        self.gone: dict[str, list[int]] = {"Post": [], "Term": [], "Comment": []}
        self.names: list[str] = []
        if self.chance(0.45):
            self.new_term()
        self.new_post()

    def operations(self) -> Operations:
        return [
            (2, self.new_post),
            (3, self.get_post),
            (1.8, self.edit_post),
            (1.8, self.get_posts),
            (1, lambda: self.delete("Post")),
            (1.1, self.new_term),
            (0.8, self.get_term),
            (0.7, self.get_terms),
            (0.6, self.edit_term),
            (0.6, lambda: self.delete("Term", "category")),
            (2.2, self.new_comment),
            (1.3, self.get_comment),
            (1.1, self.get_comments),
            (1.2, self.moderate),
            (0.8, lambda: self.delete("Comment")),
            (0.8, self.count_comments),
        ]

    def rpc(self, method: str, *params: Any) -> Any:
        """The result, or None for a fault."""
        password = self.name() if self.chance(0.03) else PASSWORD
        body = xmlrpc.client.dumps((1, USER, password, *params), f"wp.{method}")
        reply = self.call("POST", "/xmlrpc.php", body, {"Content-Type": "text/xml"})
        return None if FAILURE in reply.text else xmlrpc.client.loads(reply.text)[0][0]

    def id(self, kind: str) -> int:
        return self.target(
            self.live[kind], self.gone[kind], self.rng.randint(500_000, 999_999), 0.14
        )

    def made(self, kind: str, key: Any) -> None:
        if key:
            self.live[kind].append(int(key))

    def delete(self, kind: str, *params: str) -> None:
        if self.live[kind]:
            key = self.id(kind)
            if self.rpc(f"delete{kind}", *params, key) and key in self.live[kind]:
                self.live[kind].remove(key)
                self.gone[kind].append(key)

    def new_post(self) -> None:
        post = {
            "post_title": self.phrase(),
            "post_content": self.phrase(),
            "post_status": self.pick(["publish", "publish", "publish", "draft"]),
            "post_date": datetime(2020, 1, 1) + timedelta(seconds=self.rng.randrange(30_000_000)),
            "comment_status": "closed" if self.chance(0.12) else "open",
        }
        if self.live["Term"] and self.chance(0.7):
            post["terms"] = {"category": [self.id("Term")]}
        if self.chance(0.04):
            post["post_type"] = self.name()
        self.made("Post", self.rpc("newPost", post))

    def get_post(self) -> None:
        fields = self.pick(
            [[], [["post_title", "post_status", "post_content"]], [["post_title", "terms"]]]
        )
        self.rpc("getPost", self.id("Post"), *fields)

    def edit_post(self) -> None:
        changes: list[Any] = [
            {"post_title": self.phrase()},
            {"post_content": self.phrase()},
            {"post_status": self.pick(["publish", "draft", "private"])},
        ]
        changes += [{"terms": {"category": [key]}} for key in self.live["Term"][-1:]]
        self.rpc("editPost", self.id("Post"), self.pick(changes))

    def get_posts(self) -> None:
        query = self.pick(
            [
                {},
                {},
                {"post_status": self.pick(["publish", "draft", "trash"])},
                {"number": 1, "offset": self.pick([0, 1])},
                {"orderby": "title", "order": "ASC"},
            ]
        )
        self.rpc("getPosts", query, ["post_title", "post_status", "post_date"])

    def new_term(self) -> None:
        name = self.pick(self.names) if self.names and self.chance(0.3) else self.name()
        self.names.append(name)
        self.made(
            "Term",
            self.rpc(
                "newTerm", {"taxonomy": "category", "name": name, "description": self.phrase()}
            ),
        )

    def get_term(self) -> None:
        if self.live["Term"] or self.gone["Term"]:
            self.rpc("getTerm", "category", self.id("Term"))

    def get_terms(self) -> None:
        self.rpc("getTerms", self.name() if self.chance(0.12) else "category")

    def edit_term(self) -> None:
        if self.live["Term"]:
            self.rpc(
                "editTerm", self.id("Term"), {"taxonomy": "category", "description": self.phrase()}
            )

    def new_comment(self) -> None:
        content = "" if self.chance(0.06) else self.phrase()
        self.made("Comment", self.rpc("newComment", self.id("Post"), {"content": content}))

    def get_comment(self) -> None:
        if self.live["Comment"] or self.gone["Comment"]:
            self.rpc("getComment", self.id("Comment"))

    def get_comments(self) -> None:
        if self.live["Comment"]:
            self.rpc(
                "getComments", self.pick([{"post_id": self.id("Post")}, {"status": "approve"}])
            )

    def moderate(self) -> None:
        if self.live["Comment"]:
            self.rpc(
                "editComment",
                self.id("Comment"),
                {"status": self.pick(["hold", "hold", "spam", "approve"])},
            )

    def count_comments(self) -> None:
        self.rpc("getCommentCount", self.id("Post"))
