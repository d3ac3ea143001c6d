"""The arithmetic of outcomes: rates, trials' tests, and how a run followed a version."""
