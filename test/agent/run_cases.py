"""Runs the unittest cases of this folder, and prints what went wrong with each as JSON."""

import json
import unittest


class Result(unittest.TestResult):
    def __init__(self):
        super().__init__()
        self.buffer = True
        self.outcomes = {}

    def startTest(self, test):
        super().startTest(test)
        self.outcomes[test.id()] = ""


result = Result()
unittest.defaultTestLoader.discover(".").run(result)
for test, reason in result.errors + result.failures + result.skipped:
    name = getattr(test, "test_case", test).id()
    result.outcomes[name] = result.outcomes.get(name, "") + f"{test}\n{reason}"
print(json.dumps(result.outcomes))
