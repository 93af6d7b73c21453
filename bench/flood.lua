-- For wrk: repeat one call. The arguments are the app key, and for a POST the body's file.
-- In the body, the first $ID becomes a new request id, and the first $N a number that counts from 1 to 50 and repeats.
local ACCOUNTS = 50
local headers, head, placeholder, tail
local sent = 0

function init(args)
  headers = { ["Authorization"] = "Bearer " .. args[1] }
  math.randomseed(os.time())
  if args[2] then
    local body = assert(io.open(args[2])):read("*a")
    head, placeholder, tail = body:match("^(.-)%$(%u+)(.*)$")
    head, tail = head or body, tail or ""
  end
end

function request()
  if not head then
    return wrk.format("GET", nil, headers)
  end
  sent = sent + 1
  local id = string.format("%08x-0000-4000-8000-%012x", math.random(0, 2^31 - 1), sent)
  local values = { ID = id, N = sent % ACCOUNTS + 1 }
  headers["Idempotency-Key"] = id
  return wrk.format("POST", nil, headers, head .. (values[placeholder] or "") .. tail)
end

function done(summary)
  print(summary.requests - summary.errors.status)
end
