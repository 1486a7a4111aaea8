"""Both jobs on another processor, for scripts/test-arm.sh. NATIVE_TRACELORE is for this one."""

import json
import os
import subprocess
import unittest

from support import RECORDING, TRACES, ProgramTest, call


class OtherProcessorTest(ProgramTest):
    def native(self, *arguments):
        command = [os.environ["NATIVE_TRACELORE"], *map(str, arguments)]
        return subprocess.run(command, cwd=self.folder, capture_output=True, check=True).stdout

    def test_localize_names_the_same_rules(self):
        def rules(report):
            return [
                (rule["conditions"], rule["traces"], rule["faults"]) for rule in report["rules"]
            ]

        expected = rules(json.loads(self.native("localize", TRACES, "--format", "json")))
        self.assertTrue(expected)
        self.assertEqual(rules(self.report("localize", TRACES)), expected)

    def test_the_same_model_is_learned_and_keeps_a_record(self):
        self.output("learn", RECORDING, "-o", "shop.yaml")
        coupon = {"id": "spring", "percent": 15, "label": "Spring sale"}
        with self.serving("shop.yaml") as port:
            self.assertEqual(call(port, "GET", "/coupons/spring")[0], 404)
            self.assertEqual(call(port, "POST", "/coupons", coupon)[0], 201)
            self.assertEqual(call(port, "GET", "/coupons/spring")[:2], (200, coupon))
        self.native("learn", RECORDING, "-o", "native.yaml")
        models = [(self.folder / name).read_text() for name in ("shop.yaml", "native.yaml")]
        self.assertEqual(*(model.splitlines() for model in models))


if __name__ == "__main__":
    unittest.main()
