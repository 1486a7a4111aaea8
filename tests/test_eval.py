import json
from subprocess import PIPE, Popen

from support import PROGRAM, RECORDING, ProgramTest, har, notes_har


class Eval(ProgramTest):
    def test_only_an_engine_with_state_is_exact_on_new_values(self):
        files = self.write_notes(6)
        state, replay = (self.report("eval", *files, "--engine", e) for e in ("state", "replay"))
        for key in ("emr", "smr", "f_macro", "f_micro", "accuracy", "exact", "whole_sessions"):
            self.assertEqual(state[key], 1, key)
            self.assertLess(replay[key], 1, key)
        self.assertEqual((state["engine"], state["folds"], state["responses"]), ("state", 5, 24))
        self.assertGreater(state["train_seconds"], 0)
        self.assertEqual(replay["misses"][0]["field"], "json.text")
        self.assertEqual(state["generated"], [{"field": "json.id", "sort": "token", "share": 0.25}])
        self.assertEqual(state["generated"], replay["generated"])

    def test_the_gate_fails_after_the_report(self):
        files = self.write_notes(3)
        self.assertIn("3 fits learned", self.output("eval", *files, "--min-exact", "1"))
        result = self.run_program("eval", *files, "--engine", "replay", "--min-exact", "0.5")
        self.assertEqual(result.returncode, 1)
        self.assertRegex(result.stdout, rb"POST /notes +6 +0% +100%")
        self.assertRegex(result.stderr, rb"\Atracelore: 0% .* exact, and --min-exact asks for 50")

    def test_too_few_sessions_are_refused(self):
        files = self.write_notes(2)
        self.assert_refused("only one session, so nothing can be held out", "eval", files[0])
        self.assert_refused("2 sessions are too few for 3 folds", "eval", *files, "--folds", "3")
        self.assert_refused("--min-exact", "eval", *files, "--min-exact", "95")


class LearnReport(ProgramTest):
    def test_it_gives_kinds_fidelity_and_advice(self):
        report = self.report("learn", *self.write_notes(5), "-o", "m.yaml")
        [kind] = report["kinds"]
        self.assertEqual((kind["name"], kind["created_by"]), ("note", ["POST /notes"]))
        held_out = report["held_out"]
        self.assertEqual((held_out["learned_sessions"], held_out["tested_sessions"]), (4, 5))
        self.assertEqual([operation["exact"] for operation in held_out["operations"]], [1, 1])
        advice = {entry["reason"]: entry["subjects"] for entry in report["record_next"]}
        self.assertEqual(advice["never_missing"], ["GET /notes/{note}"])
        self.assertEqual(advice["never_deleted"], ["note"])

    def test_an_unexplained_field_is_named_and_is_a_miss(self):
        skies = ["grey", "blue", "red", "white", "black"]
        sessions = [har(("GET", "/weather", "", 200, json.dumps({"sky": sky}))) for sky in skies]
        files = [self.write(f"{i}.har", session) for i, session in enumerate(sessions)]
        report = self.report("learn", *files, "-o", "m.yaml")
        self.assertEqual([guess["field"] for guess in report["unexplained"]], ["json.sky"])
        self.assertEqual(report["held_out"]["exact"], 0)

    def test_the_check_uses_a_sample_of_many_sessions(self):
        text = self.output("learn", RECORDING, "-o", "m.yaml", "--engine", "replay")
        self.assertIn("1 fit learned from 40 sessions, and was tested on 40 held-out", text)

    def test_no_fidelity_is_claimed_without_held_out_sessions(self):
        files = self.write_notes(2)
        self.assertIn("nothing can be held out", self.output("learn", files[0], "-o", "m.yaml"))
        self.assertIsNone(self.report("learn", files[0], "-o", "m.yaml")["held_out"])
        self.assertIsNone(self.report("learn", *files, "-o", "m.yaml", "--no-check")["held_out"])

    def test_a_short_run_shows_no_progress(self):
        self.assertEqual(self.run_program("learn", *self.write_notes(2), "-o", "m").stderr, b"")


class Progress(ProgramTest):
    def test_a_long_run_says_what_it_is_doing(self):
        command = [PROGRAM, "learn", "-", "-o", "m.yaml"]
        pipes = {"stdin": PIPE, "stdout": PIPE, "stderr": PIPE}
        with Popen(command, cwd=self.folder, **pipes) as learner:
            # It waits for its input for as long as that takes.
            self.assertEqual(learner.stderr.readline(), b"tracelore: reading the recordings...\n")
            report, stages = learner.communicate(notes_har(1).encode())
        self.assertIn(b"tracelore: writing the model...\n", stages)
        self.assertRegex(report, rb"\ALearned from 4 exchanges")
