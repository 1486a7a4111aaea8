import re

from support import ProgramTest


class CommandLine(ProgramTest):
    def test_demo_runs_both_jobs(self):
        text = self.output("demo")
        self.assertRegex(
            text, "pricing:service.version = 2.0.0 and payment:service.version = 1.3.0"
        )
        self.assertRegex(text, r"POST /carts .*\n  201 .*\n  The real service answered the same")
        self.assertNotIn("\x1b", text)

    def test_each_command_has_an_example(self):
        listing = self.output("--help").split("Subcommands:")[1].split("Examples:")[0]
        commands = re.findall(r"^  (\w+) ", listing, re.MULTILINE)
        self.assertIn("localize", commands)
        for command in commands:
            self.assertIn(f"Examples:\n  tracelore {command}", self.output(command, "--help"))

    def test_bad_usage_gets_one_line(self):
        self.assert_refused("FILE is required", "localize")
        self.assert_refused("--engine", "learn", "a.har", "-o", "m", "--engine", "magic")
        self.assert_refused("frobnicate", "frobnicate")
