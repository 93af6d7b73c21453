-- For wrk: POST the body in the file named by argument 1 with the key in argument 2, each time under a new request_id.
local head, tail, headers

function init(args)
  local body = assert(io.open(args[1])):read("*a")
  head, tail = body:match('^(.-"request_id":")[%x-]+(.*)$')
  headers = { ["Content-Type"] = "application/json", ["Authorization"] = "Bearer " .. args[2] }
  math.randomseed(tonumber(args[3]))
end

function request()
  local r = math.random
  local id = string.format("%08x-%04x-4%03x-8%03x-%06x%06x",
    r(0, 2^31 - 1), r(0, 65535), r(0, 4095), r(0, 4095), r(0, 2^24 - 1), r(0, 2^24 - 1))
  headers["Idempotency-Key"] = id
  return wrk.format("POST", nil, headers, head .. id .. tail)
end

function done(summary)
  print(summary.requests - summary.errors.status)
end
