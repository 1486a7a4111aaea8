"""Reading a long file on several threads must not change what is read."""

import gzip
import itertools
import json

from support import TRACES, ProgramTest

# More than a batch, so that each line has a lane to itself.
PADDING = " " * 600_000


def documents():
    """Sixty, with a few spans each."""
    with gzip.open(TRACES, "rt", encoding="utf-8") as lines:
        for line in itertools.islice(lines, 60):
            batch = json.loads(line)["resourceSpans"][0]
            batch["scopeSpans"] = [{"spans": batch["scopeSpans"][0]["spans"][:10]}]
            yield {"resourceSpans": [batch]}


class Threads(ProgramTest):
    def inspect(self, lines, threads):
        name = self.write("t.jsonl", "".join(lines))
        return self.report("inspect", name, "--failure", "any", "--threads", threads)

    def test_odd_lines_late_in_a_file_read_as_in_a_short_one(self):
        def lines(padding):
            for number, document in enumerate(documents()):
                text = json.dumps(document)
                if number == 40:
                    yield text[:500] + "\n"
                if number == 45:
                    text = "12:00:00 exporter " + text
                if number == 50:
                    yield '{"resourceMetrics": []}\n'
                if number == 55:
                    text = json.dumps(document, indent=1)
                yield text + padding + "\n"

        expected = self.inspect(lines(""), 1)
        batches = (document["resourceSpans"][0] for document in documents())
        self.assertEqual(expected["spans"], sum(len(b["scopeSpans"][0]["spans"]) for b in batches))
        self.assertEqual(expected["skipped"], 2)
        for threads in (1, 4):
            self.assertEqual(self.inspect(lines(PADDING), threads), expected)
