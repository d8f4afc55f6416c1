"""The routing benchmark: its instances, their best-known costs, the baseline, and the scoring of any router."""
