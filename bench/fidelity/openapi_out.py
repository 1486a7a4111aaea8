#!/usr/bin/env python3
"""Writes an OpenAPI document of each corpus, and checks the corpus's test answers against it."""

import argparse
import json
import re
import shlex
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import jsonschema  # type: ignore[import]
import yaml  # type: ignore[import]
from har import Request, Response, load_sessions


def schema_for(document: Any, request: Request, response: Response) -> Any:
    """None if the document lacks the path, the method, the status or the media type."""
    path = request.target.partition("?")[0]
    templates: list[str] = list(document["paths"])
    for template in sorted(templates, key=lambda it: it.count("{")):
        form = "[^/]+".join(map(re.escape, re.split(r"\{[^}]*\}", template)))
        operation = document["paths"][template].get(request.method.lower())
        if operation and re.fullmatch(form, path):
            content = operation["responses"].get(str(response.status), {}).get("content", {})
            media_type = response.headers["content-type"].partition(";")[0].lower()
            return content.get(media_type, {}).get("schema")
    return None


def check(args: argparse.Namespace, corpus: Path) -> tuple[bool, int, int]:
    """Whether the validator accepts the document, and how many JSON answers fit, of how many."""
    with tempfile.TemporaryDirectory() as scratch:
        model, written = Path(scratch, "model.yaml"), Path(scratch, "openapi.yaml")
        learn = [args.bin, "learn", corpus / "train.har.gz", "-o", model, "--no-check"]
        subprocess.run(learn, check=True, stdout=subprocess.DEVNULL)
        written.write_bytes(subprocess.check_output([args.bin, "openapi", model]))
        accepted = False
        if args.validator:
            command = [*shlex.split(args.validator), str(written)]
            result = subprocess.run(command, capture_output=True, text=True)
            accepted = result.returncode == 0
            print(end="" if accepted else result.stdout[:2000])
        document = yaml.safe_load(written.read_text(encoding="utf-8"))
    fits = []
    for session in load_sessions(corpus / "test.har.gz"):
        for request, response in session.exchanges:
            if response.body.startswith(("{", "[")):
                schema = schema_for(document, request, response)
                fits.append(
                    schema is not None
                    and jsonschema.Draft202012Validator(schema).is_valid(json.loads(response.body))
                )
    return accepted, sum(fits), len(fits)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", required=True)
    parser.add_argument("--corpora", type=Path, default=Path(__file__).parent / "corpora")
    parser.add_argument("--validator", help="a command that takes the document's file")
    args = parser.parse_args()
    rows = []
    for manifest in sorted(args.corpora.glob("*/manifest.json")):
        rows.append(check(args, manifest.parent))
        print("{:<14} accepted={} valid={} of {}".format(manifest.parent.name, *rows[-1]))
    worst = min(valid / count for _, valid, count in rows if count)
    print(f"openapi out: corpora={len(rows)} accepted={sum(r[0] for r in rows)} worst={worst:.4f}")


if __name__ == "__main__":
    main()
