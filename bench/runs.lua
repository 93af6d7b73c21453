-- For wrk: POST new requests, each about a random lead of one of 50 accounts. Each account has a rule set of its own.
-- The arguments are the body's file, the app key, a seed, "get" to also read each run once, and a V-Key or "".
local ACCOUNTS, LEADS = 50, 1000000
local template, headers, thread
local unread = {}
runs_read = 0

function setup(only_thread)
  thread = only_thread
end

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
  if args[5] ~= "" then
    headers["X-Tenant-VKey"] = args[5]
  end
  -- wrk parses replies only if this function exists, and that slows it.
  if args[4] == "get" then
    response = function(status, reply_headers)
      unread[#unread + 1] = reply_headers["location"]
      runs_read = runs_read + (status == 200 and 1 or 0)
    end
  end
end

function request()
  if #unread > 0 then
    return wrk.format("GET", table.remove(unread), headers)
  end
  local r = math.random
  local id = string.format("%08x-%04x-4%03x-8%03x-%06x%06x",
    r(0, 2^31 - 1), r(0, 65535), r(0, 4095), r(0, 4095), r(0, 2^24 - 1), r(0, 2^24 - 1))
  local account, lead = r(ACCOUNTS), r(LEADS)
  headers["Idempotency-Key"] = id
  return wrk.format("POST", nil, headers, template:format(id, account, lead, lead, account))
end

function done(summary)
  print(summary.requests - summary.errors.status - thread:get("runs_read"))
end
