"""The typed schema of config.yaml. Unknown keys are errors."""
