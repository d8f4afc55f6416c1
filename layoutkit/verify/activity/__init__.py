"""What each entity does at the rates of a simulation or of the flow check, for reports and summaries."""
