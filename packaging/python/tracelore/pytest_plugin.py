"""The fixture `tracelore`, which gives each test a stand-in of its own."""

from __future__ import annotations

import contextlib
import os
import subprocess
import sys
import tempfile
from collections.abc import Generator, Iterator
from typing import Any
from urllib.error import HTTPError, URLError
from urllib.parse import quote
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from tracelore import PROGRAM, StandIn

URL_OF_TEST = "_tracelore_url"
HAS_RUN = "_tracelore_has_run"


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption(
        "--tracelore-record",
        metavar="URL",
        default=os.environ.get("TRACELORE_RECORD", ""),
        help="record the tests against the real service at this URL",
    )
    parser.addini("tracelore_recordings", "the folder of recordings", default="recordings")
    parser.addini("tracelore_args", "flags for `tracelore serve`, such as --strict", type="args")
    parser.addini("tracelore_url_env", "variables that get the test's URL", type="args")


def step(url: str, name: str) -> str:
    request = Request(f"{url}/__admin/test/{name}", b"")
    if os.environ.get("TRACELORE_TOKEN"):
        request.add_header("Authorization", f"Bearer {os.environ['TRACELORE_TOKEN']}")
    try:
        with build_opener(ProxyHandler({})).open(request) as response:
            return str(response.read().decode())
    except HTTPError as refusal:
        raise OSError(f"tracelore at {url}: {refusal.read().decode()}") from None
    except URLError as error:
        raise OSError(f"no stand-in answers at {url}: {error.reason}") from None


@pytest.fixture(scope="session")
def tracelore_server(pytestconfig: pytest.Config) -> str:
    """The URL of the stand-in that the tests of this process share."""
    upstream = pytestconfig.getoption("tracelore_record")
    if os.environ.get("TRACELORE_URL") and not upstream:
        return os.environ["TRACELORE_URL"].rstrip("/")
    recordings = pytestconfig.getini("tracelore_recordings")
    remarks = tempfile.TemporaryFile("w+")
    server = subprocess.Popen(
        [PROGRAM, "serve", recordings, "--fixture", *pytestconfig.getini("tracelore_args")],
        cwd=pytestconfig.rootpath,
        env={**os.environ, "TRACELORE_RECORD": upstream},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=remarks,
        text=True,
    )

    def stop() -> str:
        # A process that a test has forked may still hold the pipe.
        server.terminate()
        server.communicate()
        with remarks:
            remarks.seek(0)
            return remarks.read()

    assert server.stdout is not None
    first_line = str(server.stdout.readline())
    if not first_line.startswith("listening on "):
        pytest.fail(stop(), pytrace=False)
    pytestconfig.add_cleanup(lambda: print(stop(), end="", file=sys.stderr))
    return first_line.split()[-1]


@pytest.fixture
def tracelore(
    request: pytest.FixtureRequest, tracelore_server: str, monkeypatch: pytest.MonkeyPatch
) -> Iterator[StandIn]:
    """A stand-in with this test's own state and recording. An unknown request fails the test."""
    url = step(tracelore_server, f"begin?name={quote(request.node.nodeid, safe='')}")
    setattr(request.node, URL_OF_TEST, url)
    for variable in request.config.getini("tracelore_url_env"):
        monkeypatch.setenv(variable, url)
    yield StandIn(url)
    delattr(request.node, URL_OF_TEST)
    if not getattr(request.node, HAS_RUN, False):
        # Ctrl-C has stopped the stand-in too.
        with contextlib.suppress(OSError):
            step(url, "abandon")
        return
    failure = step(url, "end")
    if failure:
        pytest.fail(failure, pytrace=False)


@pytest.hookimpl(hookwrapper=True)  # type: ignore[misc]
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, Any, None]:
    """Fails the test itself, where a fixture could only add an error after it."""
    report = (yield).get_result()
    if report.when == "call":
        setattr(item, HAS_RUN, not report.skipped or hasattr(report, "wasxfail"))
    url = getattr(item, URL_OF_TEST, None)
    try:
        failure = step(url, "check") if url else ""
    except OSError as error:
        failure = str(error)
    if failure and report.passed:
        report.outcome, report.longrepr = "failed", failure
    elif failure and hasattr(report.longrepr, "addsection"):
        report.longrepr.addsection("tracelore", failure)
    elif failure:
        report.sections.append(("tracelore", failure))
