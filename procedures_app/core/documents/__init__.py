"""A procedure's document: its schema, the text that agents get, and how two documents compare."""
