"""Tracking experiments and runs on MLflow's REST API."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from harness import PORT_SHIFT, Operations, Reply, Workload, running

PORT = 28508 + PORT_SHIFT
RUN = r"\b([0-9a-f]{32})\b"
MANIFEST = {
    "name": "mlflow",
    "product": "MLflow",
    "version": "3.10.1",
    "licence": "Apache-2.0",
    "style": "REST with verbs in the path and ids in the body or query: envelopes, unique names, "
    "write-once parameters, latest metrics, soft delete and restore, a filter language, "
    "page tokens",
    "isolation": "Each session has its own experiments, and searches only in them.",
    "headers": ["Content-Type"],
    "generated": [
        {"role": "run", "sites": [{"at": "body/**", "part": RUN}, {"at": "url", "part": RUN}]},
        {
            "role": "experiment",
            "sites": [
                {"at": "body/**/experiment_id"},
                {"at": "body/experiment_ids/#"},
                {"at": "url", "part": r"experiment_id=(\d+)"},
                {"at": "body/**/artifact_location", "part": r":/(\d+)"},
                {"at": "body/**/artifact_uri", "part": r":/(\d+)"},
                {"at": "body/message", "part": r"(?:[Ee]xperiment |with id=)(\d+)\b"},
            ],
        },
        {"role": "page", "sites": [{"at": "body/next_page_token"}, {"at": "body/page_token"}]},
        {"role": "created", "distinct": False, "sites": [{"at": "body/experiment/creation_time"}]},
        {
            "role": "updated",
            "distinct": False,
            "sites": [{"at": "body/experiment/last_update_time"}],
        },
    ],
    # The error for a repeated name quotes the refused SQL statement, with the clock's time in it.
    "ignored": [{"at": "body/message", "part": r", (\d{13})\b"}],
    "unordered": [{"at": f"body/**/{name}"} for name in ("tags", "params", "data/metrics")],
}


@contextmanager
def start(folder: Path) -> Iterator[None]:
    command = [
        "mlflow",
        "server",
        "--host=127.0.0.1",
        f"--port={PORT}",
        "--workers=1",
        f"--backend-store-uri=sqlite:///{folder}/mlflow.db",
    ]
    settings = {
        "MLFLOW_DISABLE_TELEMETRY": "true",
        "DO_NOT_TRACK": "true",
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
    }
    with running(command, PORT, folder, settings):
        yield


class Session(Workload):
    def begin(self) -> None:
        self.runs: list[str] = []
        self.deleted: list[str] = []
        self.clock = 1_600_000_000_000 + self.rng.randrange(10**10)
        self.title: str = self.name()
        self.experiment: str = self.post("experiments/create", name=self.title).json[
            "experiment_id"
        ]
        self.create_run()

    def operations(self) -> Operations:
        return [
            (1.8, self.create_run),
            (3, self.get_run),
            (2.4, self.log_parameter),
            (2.2, self.log_metric),
            (1, self.set_tag),
            (0.6, self.delete_tag),
            (0.9, self.history),
            (1.2, self.finish),
            (0.9, self.delete_run),
            (1 if self.deleted else 0, self.restore_run),
            (2.2, self.search),
            (0.6, self.get_experiment),
            (0.7, self.find_experiment),
            (0.5, self.rename_experiment),
            (
                0.5,
                lambda: self.post(
                    "experiments/create", name=self.pick([self.title, self.title, ""])
                ),
            ),
        ]

    def post(self, path: str, **body: Any) -> Reply:
        return self.call("POST", f"/api/2.0/mlflow/{path}", body)

    def get(self, path: str, **query: str) -> Reply:
        return self.call("GET", f"/api/2.0/mlflow/{path}?{urlencode(query)}")

    def now(self) -> int:
        self.clock += self.rng.randint(1000, 90_000)
        return self.clock

    def run_id(self) -> str:
        return self.target(self.runs, self.deleted, self.digits(32), 0.16)

    def get_experiment(self) -> None:
        unknown = str(self.rng.randint(100_000, 999_999))
        self.get("experiments/get", experiment_id=unknown if self.chance(0.15) else self.experiment)

    def find_experiment(self) -> None:
        self.get(
            "experiments/get-by-name",
            experiment_name=self.name() if self.chance(0.25) else self.title,
        )

    def rename_experiment(self) -> None:
        self.title = self.name()
        self.post("experiments/update", experiment_id=self.experiment, new_name=self.title)

    def create_run(self) -> None:
        reply = self.post(
            "runs/create",
            experiment_id=self.experiment,
            run_name=self.name(),
            start_time=self.now(),
        )
        self.runs.append(reply.json["run"]["info"]["run_id"])

    def get_run(self) -> None:
        self.get("runs/get", run_id=self.run_id())

    def log_parameter(self) -> None:
        self.post(
            "runs/log-parameter",
            run_id=self.run_id(),
            key=self.pick(["dataset", "model"]),
            value=self.name(),
        )

    def log_metric(self) -> None:
        value = self.name() if self.chance(0.08) else self.rng.randint(1, 9999) / 10_000
        self.post(
            "runs/log-metric",
            run_id=self.run_id(),
            key=self.pick(["loss", "loss", "accuracy"]),
            value=value,
            timestamp=self.now(),
            step=len(self.client.entries),
        )

    def history(self) -> None:
        self.get("metrics/get-history", run_id=self.run_id(), metric_key="loss")

    def set_tag(self) -> None:
        self.post("runs/set-tag", run_id=self.run_id(), key="note", value=self.phrase())

    def delete_tag(self) -> None:
        self.post("runs/delete-tag", run_id=self.run_id(), key="note")

    def finish(self) -> None:
        self.post(
            "runs/update",
            run_id=self.run_id(),
            status=self.pick(["FINISHED", "FINISHED", "FAILED"]),
            end_time=self.now(),
        )

    def delete_run(self) -> None:
        run = self.run_id()
        if self.post("runs/delete", run_id=run).ok and run in self.runs:
            self.runs.remove(run)
            self.deleted.append(run)

    def restore_run(self) -> None:
        self.runs.append(self.deleted.pop())
        self.post("runs/restore", run_id=self.runs[-1])

    def search(self) -> None:
        query = {
            "experiment_ids": [self.experiment],
            **self.pick(
                [
                    {},
                    {"max_results": 1},
                    {"run_view_type": "ALL"},
                    {"filter": "attributes.status = 'RUNNING'"},
                    {"filter": "metrics.loss < 0.5"},
                ]
            ),
        }
        if token := self.post("runs/search", **query).json.get("next_page_token"):
            self.post("runs/search", **query, page_token=token)
