# Settings, label rules and metrics.
