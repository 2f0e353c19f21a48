-- For wrk: posts FOLDER/0.png, 1.png and so on by turns, as multipart. Arguments: FOLDER COUNT.
local requests, turn = {}, 0

function init(args)
  local headers = { ["Content-Type"] = "multipart/form-data; boundary=inkwise-boundary" }
  for number = 1, tonumber(args[2]) do
    local file = assert(io.open(args[1] .. "/" .. (number - 1) .. ".png", "rb"))
    local body = "--inkwise-boundary\r\n"
      .. 'Content-Disposition: form-data; name="file"; filename="digit.png"\r\n'
      .. "Content-Type: image/png\r\n\r\n" .. file:read("*a") .. "\r\n--inkwise-boundary--\r\n"
    file:close()
    requests[number] = wrk.format("POST", nil, headers, body)
  end
end

function request()
  turn = turn % #requests + 1
  return requests[turn]
end

function done(summary, latency)
  local errors = summary.errors
  print(string.format('{"rate": %f, "median": %f, "p99": %f, "count": %d, "failed": %d}',
    summary.requests / summary.duration * 1e6, latency:percentile(50) / 1e3,
    latency:percentile(99) / 1e3, summary.requests,
    errors.status + errors.connect + errors.read + errors.write + errors.timeout))
end
