"""Job roles. They are labels, not ranks: no role includes another."""

ROLES = ("IC", "Manager", "Director", "VP", "Exec")
