"""What became of a generated event, in the order in which it can happen."""

FAILED, HARD_PROCESS, SHOWER, PASSED = range(4)
STEPS = {HARD_PROCESS: "parton filter", SHOWER: "shower filter"}
