"""The engine plans a run's solves, has workers do them under limits, and judges the answers."""
