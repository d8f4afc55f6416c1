"""The flow check and the simulator."""
