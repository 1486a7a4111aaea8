#!/usr/bin/env python3
"""Measures how the CPU time and memory of learning grow with the recording."""

from __future__ import annotations

import argparse
import json
import os
import random
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Entry = dict[str, Any]


def entry(page: int, line: str, sent: object, status: int, answer: object) -> Entry:
    method, target = line.split()
    headers = [{"name": "Content-Type", "value": "application/json"}]
    request: Entry = {"method": method, "url": f"http://tracker.test{target}", "headers": headers}
    if sent is not None:
        request["postData"] = {"text": json.dumps(sent)}
    response = {"status": status, "headers": headers, "content": {"text": json.dumps(answer)}}
    return {
        "pageref": str(page),
        "startedDateTime": "2026-01-05T10:00:00Z",
        "request": request,
        "response": response,
    }


def session(page: int, length: int) -> Iterator[Entry]:
    """A client of a tracker, whose records pile up: projects, and tasks that belong to them."""
    rng = random.Random(page)
    projects: list[Entry] = []
    tasks: dict[int, Entry] = {}
    made = 0
    for _ in range(length):
        choice, name = rng.random(), f"Name {rng.getrandbits(40):x}"
        key = rng.randint(1, made + 1)
        task = tasks.get(key)
        if not projects or choice < 0.1:
            projects.append({"id": len(projects) + 1, "name": name})
            yield entry(page, "POST /projects", {"name": name}, 201, projects[-1])
        elif choice < 0.4:
            made += 1
            sent = {"projectId": rng.choice(projects[-3:])["id"], "title": name, "done": False}
            tasks[made] = {"id": made, **sent}
            yield entry(page, "POST /tasks", sent, 201, tasks[made])
        elif choice < 0.55:
            project = rng.choice(projects)["id"]
            listed = [task for task in tasks.values() if task["projectId"] == project]
            yield entry(page, f"GET /tasks?projectId={project}", None, 200, listed)
        elif task is None:
            yield entry(page, f"GET /tasks/{key}", None, 404, {"error": "no such task"})
        elif choice < 0.75:
            yield entry(page, f"GET /tasks/{key}", None, 200, task)
        elif choice < 0.9:
            task["done"] = True
            yield entry(page, f"PATCH /tasks/{key}", {"done": True}, 200, task)
        else:
            del tasks[key]
            yield entry(page, f"DELETE /tasks/{key}", None, 200, {})


def cost(program: str, sessions: int, length: int) -> tuple[float, float]:
    """The CPU seconds and peak megabytes of one fit."""
    with tempfile.TemporaryDirectory() as scratch:
        recording = Path(scratch, "recording.har")
        # Written piece by piece, since the child's peak would count this process's memory.
        with recording.open("w", encoding="utf-8") as out:
            pages = [{"id": str(page)} for page in range(sessions)]
            out.write(f'{{"log": {{"pages": {json.dumps(pages)}, "entries": [')
            entries = (made for page in range(sessions) for made in session(page, length))
            for index, made in enumerate(entries):
                out.write(("," if index else "") + json.dumps(made))
            out.write("]}}")
        command = [program, "learn", str(recording), "-o", f"{scratch}/model", "--no-check"]
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        raise SystemExit(f"learn failed on {sessions} sessions of {length} exchanges")
    seconds, megabytes = usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
    print(f"{sessions:>5} sessions of {length:>6}: {seconds:6.2f} s {megabytes:6.0f} MB")
    return seconds, megabytes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", required=True)
    program = parser.parse_args().bin
    growth = []
    for name, small, large in [("many", (320, 10), (3200, 10)), ("long", (1, 1000), (1, 10000))]:
        before, after = cost(program, *small), cost(program, *large)
        growth += [f"{name}_time={after[0] / before[0]:.1f}"]
        growth += [f"{name}_memory={after[1] / before[1]:.1f}"]
    print("growth at ten times the size:", *growth)


if __name__ == "__main__":
    main()
