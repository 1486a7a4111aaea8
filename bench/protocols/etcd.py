#!/usr/bin/env python3
"""Scores a stand-in for etcd's gRPC service on the sessions that score its HTTP gateway.

The training sessions run against a real etcd, through the recorder."""

from __future__ import annotations

import argparse
import base64
import gzip
import json
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import grpc
from etcd3.etcdrpc import rpc_pb2
from google.protobuf import descriptor_pb2
from wire import Schema

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "fidelity"))
from har import Request, Response  # noqa: E402
from score import Client, score  # noqa: E402
from suite import first_sessions, listening  # noqa: E402

CORPUS = Path(__file__).resolve().parents[1] / "fidelity/corpora/etcd"
# The ids of the cluster and the member follow from it. Nothing connects to it.
RECORDED_PEER = "http://127.0.0.1:28423"
METHODS = {
    "kv/put": "KV/Put",
    "kv/range": "KV/Range",
    "kv/deleterange": "KV/DeleteRange",
    "kv/txn": "KV/Txn",
    "lease/grant": "Lease/LeaseGrant",
    "lease/revoke": "Lease/LeaseRevoke",
    "lease/timetolive": "Lease/LeaseTimeToLive",
}
GATEWAY_STATUSES = {3: 400, 5: 404, 9: 412, 11: 400}


def descriptor_set() -> bytes:
    files = descriptor_pb2.FileDescriptorSet()
    for file in [*rpc_pb2.DESCRIPTOR.dependencies, rpc_pb2.DESCRIPTOR]:
        file.CopyToProto(files.file.add())
    return bytes(files.SerializeToString())


class Gateway(Client):
    """Does what etcd's gateway does: it turns each request into a call, and the answer back."""

    def __init__(self, authority: str) -> None:
        super().__init__(authority, timeout=10)
        self.schema, self.channel = Schema(descriptor_set()), grpc.insecure_channel(authority)
        self.unsendable = 0

    def send(self, request: Request) -> Response:
        if not request.target.startswith("/v3/"):
            return super().send(request)
        headers, fields = {"content-type": "application/json"}, json.loads(request.body)
        try:
            base64.b64decode(fields.get("value", ""), validate=True)
        except ValueError:
            self.unsendable += 1
            return Response(0, headers, "")
        name = "etcdserverpb." + METHODS[request.target.removeprefix("/v3/")]
        try:
            answer, _ = self.schema.call(self.channel, name, fields)
        except grpc.RpcError as error:
            code, text = error.code().value[0], error.details()
            failure = json.dumps({"error": text, "message": text, "code": code})
            return Response(GATEWAY_STATUSES.get(code, 500), headers, failure)
        return Response(200, headers, json.dumps(answer))


def exact_share(corpus: Path, authority: str) -> float:
    """Of the requests that can be sent as protobuf at all."""
    gateway = Gateway(authority)
    tally = score(corpus, gateway, lambda: gateway.reset("/__admin/reset"))
    return tally.exact / (tally.responses - gateway.unsendable)


def free_url() -> str:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return f"http://127.0.0.1:{probe.getsockname()[1]}"


def record(program: str, folder: Path, sessions: int) -> None:
    first_sessions(CORPUS / "train.har.gz", sessions, folder / "gateway.har")
    (folder / "test.har.gz").write_bytes(gzip.compress((folder / "gateway.har").read_bytes()))
    (folder / "manifest.json").write_bytes((CORPUS / "manifest.json").read_bytes())
    url, peer = free_url(), free_url()
    command = ["etcd", f"--listen-client-urls={url}", f"--advertise-client-urls={url}"]
    command += [f"--listen-peer-urls={peer}", f"--initial-advertise-peer-urls={RECORDED_PEER}"]
    command += ["--name=solo", f"--initial-cluster=solo={RECORDED_PEER}"]
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True) as etcd:
        try:
            assert etcd.stderr and any("serving" in line for line in etcd.stderr)
            time.sleep(0.2)
            recorder = [program, "record", "--upstream", url, "-o", str(folder / "calls.har")]
            with listening([*recorder, "--port", "0"], quiet=True) as (authority, _):
                print(f"through the recorder: exact={exact_share(folder, authority):.3f}")
        finally:
            etcd.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", required=True)
    parser.add_argument("--sessions", type=int, default=20)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        record(args.bin, folder, args.sessions)
        (folder / "etcd.binpb").write_bytes(descriptor_set())
        figures = {}
        for name in ("schema", "numbers"):
            flags = ["--proto", f"{folder}/etcd.binpb"] if name == "schema" else []
            serve = [args.bin, "serve", f"{folder}/calls.har", "--port", "0", *flags]
            with listening(serve, quiet=True) as (authority, _):
                figures[name] = exact_share(CORPUS, authority)
        with listening([args.bin, "serve", f"{folder}/gateway.har", "--port", "0"], True) as served:
            client = Client(served[0], timeout=10)
            tally = score(CORPUS, client, lambda: client.reset("/__admin/reset"))
    print("etcd:", " ".join(f"{name}={share:.3f}" for name, share in figures.items()), end=" ")
    print(f"gateway={tally.metrics()['exact']:.3f}")


if __name__ == "__main__":
    main()
