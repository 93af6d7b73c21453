read_globals = { "wrk" }
globals = { "setup", "init", "request", "response", "done", "runs_read" }
