"""Files, folders and checkpoints on Jupyter Server's contents API."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from harness import PORT_SHIFT, Operations, Reply, Workload, running

PORT = 28514 + PORT_SHIFT
TOKEN = "example-token"
MANIFEST = {
    "name": "jupyter",
    "product": "Jupyter Server",
    "version": "1.23.3",
    "licence": "BSD-3-Clause",
    "style": "A file tree as JSON: nested paths chosen by the client, PUT that creates or "
    "replaces, sizes, rename, copies that the server names, checkpoints and restore",
    "isolation": "Each session works in a top-level folder of its own.",
    "headers": ["Content-Type", "Location"],
    "generated": [
        {
            "role": role,
            "distinct": False,
            "per": "path",
            "sites": [{"at": f"body/**/{role}"}],
        }
        for role in ("created", "last_modified")
    ],
    # One error quotes the temporary folder that the server runs in.
    "ignored": [{"at": "body/message", "part": r"^Directory (\S+)/root/"}],
    # A folder is listed in the file system's order.
    "unordered": [{"at": "body/content"}],
}


@contextmanager
def start(folder: Path) -> Iterator[None]:
    (folder / "root").mkdir()
    command = [
        "/usr/bin/python3",
        "-m",
        "jupyter_server",
        "--allow-root",
        "--no-browser",
        "--ip=127.0.0.1",
        f"--port={PORT}",
        f"--ServerApp.token={TOKEN}",
        f"--ServerApp.root_dir={folder}/root",
        "--ServerApp.terminals_enabled=False",
        "--FileContentsManager.delete_to_trash=False",
    ]
    with running(command, PORT, folder):
        yield


class Session(Workload):
    def begin(self) -> None:
        self.folders = [self.name()]
        self.files: list[str] = []
        self.gone: list[str] = []
        self.saved: list[str] = []
        self.api("PUT", self.folders[0], {"type": "directory"})
        self.write(self.new_path())

    def operations(self) -> Operations:
        return [
            (2, lambda: self.write(self.new_path())),
            (1.6 if self.files else 0, lambda: self.write(self.pick(self.files))),
            (0.9, self.make_folder),
            (3.4, lambda: self.api("GET", self.file())),
            (0.7, lambda: self.api("GET", f"{self.file()}?content=0")),
            (0.45, lambda: self.api("GET", f"{self.file()}?type=directory")),
            (2.4, self.list_folder),
            (1.4, self.rename),
            (0.9, self.copy),
            (0.6, self.untitled),
            (1.2, self.delete),
            (0.6, self.delete_folder),
            (1.3, self.checkpoint),
            (0.7, lambda: self.api("GET", f"{self.file()}/checkpoints")),
            (1.5 if self.saved else 0, self.restore),
            (0.8 if self.saved else 0, self.drop_checkpoint),
        ]

    def api(self, method: str, path: str, body: Any = None) -> Reply:
        wrong = len(self.client.entries) > 1 and self.chance(0.035)
        headers = {"Authorization": f"token {self.name() if wrong else TOKEN}"}
        return self.call(method, f"/api/contents/{path}", body, headers)

    def new_path(self) -> str:
        return f"{self.pick(self.folders)}/{self.name()}.{self.pick(['txt', 'txt', 'csv'])}"

    def file(self) -> str:
        return self.target(self.files, self.gone, self.new_path(), 0.3)

    def forget(self, path: str) -> None:
        self.files.remove(path)
        self.gone.append(path)
        self.saved = [other for other in self.saved if other != path]

    def made(self, reply: Reply) -> None:
        if reply.ok and reply.json["path"] not in self.files:
            self.files.append(reply.json["path"])

    def write(self, path: str) -> None:
        model = {"type": "file", "format": "text", "content": self.phrase()}
        if self.chance(0.1):
            del model[self.pick(["type", "content"])]
        self.made(self.api("PUT", path, model))

    def make_folder(self) -> None:
        path = f"{self.pick(self.folders)}/{self.name()}"
        if self.api("PUT", path, {"type": "directory"}).ok:
            self.folders.append(path)

    def list_folder(self) -> None:
        self.api(
            "GET", self.target(self.folders, list[str](), f"{self.folders[0]}/{self.name()}", 0.16)
        )

    def rename(self) -> None:
        if self.files:
            old = self.pick(self.files)
            others = [path for path in self.files if path != old]
            new = self.pick(others) if others and self.chance(0.35) else self.new_path()
            if self.api("PATCH", old, {"path": new}).ok:
                self.forget(old)
                self.files.append(new)

    def copy(self) -> None:
        self.made(self.api("POST", self.pick(self.folders), {"copy_from": self.file()}))

    def untitled(self) -> None:
        self.made(self.api("POST", self.pick(self.folders), {"type": "file", "ext": ".txt"}))

    def delete(self) -> None:
        path = self.file()
        if self.api("DELETE", path).ok:
            self.forget(path)

    def delete_folder(self) -> None:
        if len(self.folders) > 1 and self.api("DELETE", self.folders[-1]).ok:
            self.folders.pop()

    def checkpoint(self) -> None:
        if self.files:
            path = self.pick(self.files)
            if self.api("POST", f"{path}/checkpoints").ok:
                self.saved.append(path)

    def restore(self) -> None:
        self.api("POST", f"{self.pick(self.saved)}/checkpoints/checkpoint")

    def drop_checkpoint(self) -> None:
        self.api("DELETE", f"{self.saved.pop()}/checkpoints/checkpoint")
