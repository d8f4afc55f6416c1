"""What stands on a site before a plan is built, and what the plan does to it."""
