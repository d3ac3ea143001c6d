"""One small reader a format. Each tells a `Conversation` what it finds."""
