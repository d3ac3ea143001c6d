"""Where and when a session ran, as its log shows: its folder, its repository and its start."""
