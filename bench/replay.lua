-- For wrk. Posts a file's requests in turn, one a line: path, key and body, with tabs between.
-- A second argument is a prefix for idempotency keys.
local requests, sent, prefix = {}, 0, nil

-- With PER_SECOND set, each free connection waits for the next place in a fixed timetable.
local perSecond = tonumber(os.getenv('PER_SECOND'))
if perSecond then
  local ffi = require('ffi')
  ffi.cdef('int gettimeofday(long *time, void *zone);')
  local time, dueMs = ffi.new('long[2]'), nil
  function delay()
    ffi.C.gettimeofday(time, nil)
    local nowMs = tonumber(time[0]) * 1000 + tonumber(time[1]) / 1000
    dueMs = (dueMs or nowMs) + 1000 / perSecond
    return math.max(0, dueMs - nowMs)
  end
end

function init(args)
  prefix = args[2]
  for line in io.lines(args[1]) do
    local path, key, body = line:match('([^\t]*)\t([^\t]*)\t(.*)')
    local headers = { ['Content-Type'] = 'application/json', Authorization = 'Bearer ' .. key }
    local text = wrk.format('POST', path, headers, body)
    local split = text:find('\r\n', 1, true) + 1
    requests[#requests + 1] = { whole = text, first = text:sub(1, split), rest = text:sub(split + 1) }
  end
end

function request()
  sent = sent + 1
  local chosen = requests[sent % #requests + 1]
  if not prefix then return chosen.whole end
  return chosen.first .. 'Idempotency-Key: ' .. prefix .. sent .. '\r\n' .. chosen.rest
end

function done(summary, latency)
  local errors = summary.errors
  io.write(string.format('[%d,%d,%d,%f,%f,%f]\n', summary.requests, errors.status,
    errors.connect + errors.read + errors.write + errors.timeout, summary.duration / 1000,
    latency:percentile(50) / 1000, latency:percentile(99) / 1000))
end
