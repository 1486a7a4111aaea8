import re
import subprocess

from support import ProgramTest


class CommandLine(ProgramTest):
    def test_demo_runs_both_jobs(self):
        text = self.output("demo")
        self.assertRegex(
            text, "pricing:service.version = 2.0.0 and payment:service.version = 1.3.0"
        )
        self.assertIn("Slow requests with", text)
        self.assertIn(
            'GET /coupons/spring\n  200 {"id":"spring","percent":20,"label":"Spring sale"}', text
        )
        self.assertIn("10 of 10 answers had the real service's status and body", text)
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

    def test_bash_completes_commands_flags_and_choices(self):
        def completions(*words):
            asked = f"COMP_WORDS=(tracelore {' '.join(words)}); _tracelore tracelore {words[-1]} "
            script = asked + ("tracelore", *words)[-2] + '; echo "${COMPREPLY[@]}"'
            command = ["bash", "-c", self.output("manual", "bash") + script]
            return subprocess.check_output(command, text=True).split()

        self.assertEqual(completions("d"), ["demo", "digest", "draw"])
        self.assertEqual(completions("serve", "--stri"), ["--strict"])
        self.assertEqual(completions("localize", "--method", "t"), ["tree"])

    def test_the_manual_page_has_each_command(self):
        commands = re.findall(r"^  (\w+)  ", self.output("--help"), re.M)
        self.assertEqual(re.findall(r"^.SS tracelore (\w+)", self.output("manual"), re.M), commands)

    def test_the_value_of_a_misspelt_flag_is_not_echoed(self):
        for flag in [["--credentail=sesame"], ["--credentail", "sesame"], ["-Zsesame"]]:
            result = self.run_program("compare", "a.har", "--against", "http://a.test", *flag)
            self.assertEqual(result.returncode, 2)
            self.assertIn(flag[0][:2], result.stderr.decode())
            self.assertNotIn("esame", result.stderr.decode())
