-- For wrk: POST the body in the file named by argument 1 with the key in argument 2. Each request is new, and is about a
-- random lead of one of 50 accounts. Each account has a rule set of its own.
local ACCOUNTS, LEADS = 50, 1000000
local template, headers

function init(args)
  local body = assert(io.open(args[1])):read("*a"):gsub("%%", "%%%%")
  for pattern, placeholder in pairs({
    ['"request_id":"[%x-]+"'] = '"request_id":"%%s"',
    ['"account_id":"42"'] = '"account_id":"%%d"',
    ['"L%-1001"'] = '"L-%%d"',
    ['"version":"[^"]*"'] = '"version":"v%%d"',
  }) do
    body = body:gsub(pattern, placeholder)
  end
  template = body
  headers = { ["Content-Type"] = "application/json", ["Authorization"] = "Bearer " .. args[2] }
  math.randomseed(tonumber(args[3]))
end

function request()
  local r = math.random
  local id = string.format("%08x-%04x-4%03x-8%03x-%06x%06x",
    r(0, 2^31 - 1), r(0, 65535), r(0, 4095), r(0, 4095), r(0, 2^24 - 1), r(0, 2^24 - 1))
  local account, lead = r(ACCOUNTS), r(LEADS)
  headers["Idempotency-Key"] = id
  return wrk.format("POST", nil, headers, template:format(id, account, lead, lead, account))
end

function done(summary)
  print(summary.requests - summary.errors.status)
end
