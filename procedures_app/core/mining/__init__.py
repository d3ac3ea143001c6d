"""From runs to drafts: what a run did, which runs are one job, and how to write that job down."""
