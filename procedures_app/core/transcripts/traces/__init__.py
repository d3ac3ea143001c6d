"""OpenTelemetry spans, and the runs that they make."""
