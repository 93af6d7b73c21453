read_globals = { "wrk" }
globals = { "init", "request", "done" }
