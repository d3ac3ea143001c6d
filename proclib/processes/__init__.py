"""The processes that `serve` and `worker` start. The supervisor and the web server's parent load no Django."""
