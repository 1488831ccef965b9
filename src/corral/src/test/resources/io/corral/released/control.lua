-- How every script begins: read the control hash, or recreate it if it cannot be trusted.
--
-- KEYS[1] is the control hash. Its fields are format, epoch, server, term, openAt, graceEnd,
-- settings, roster, version, head, tail, and one for each record from tail + 1 to head, named by
-- its seq.
-- ARGV[1] is a candidate epoch; ARGV[2..5] are the caller's settings. Times are in microseconds.
-- The last argument is the caller's term, which rises with each failover that Sentinels make.

local FORMAT = '1'
local key = KEYS[1]
local offered = {lease = tonumber(ARGV[2]), logWindow = tonumber(ARGV[3]),
  rideThrough = tonumber(ARGV[4]), failoverOverlap = tonumber(ARGV[5])}

local clock = redis.call('TIME')
local now = clock[1] * 1000000 + clock[2]

local info = redis.pcall('INFO', 'replication')
if type(info) ~= 'string' then
  return redis.error_reply('REFUSED scripts may not call INFO, by which Corral notices a restart'
    .. ' or a failover; grant +info to its Redis user')
end
-- Unlike run_id, this also changes when a former primary is promoted again.
local server = string.match(info, 'master_replid:(%x+)', string.find(info, 'master_replid:', 1, true))
-- But not if that primary was never demoted in between.
local term = tonumber(ARGV[#ARGV])

-- A full Redis refuses a script's writes only until one has gone through, and it always allows a
-- delete. This one removes nothing, and keeps leases and invalidations going.
redis.call('HDEL', key, '')

local control

-- How long after its last sync a node may still be leased, by Redis or by its peers.
local function longestLease(settings)
  return math.max(settings.lease, settings.rideThrough)
end

local function recreate()
  local openAt = now + offered.failoverOverlap
  control = {epoch = ARGV[1], openAt = openAt, graceEnd = openAt + longestLease(offered),
    settings = offered, roster = {}, version = 0, head = 0, tail = 0}
  redis.call('UNLINK', key)
  redis.call('HSET', key, 'format', FORMAT, 'epoch', control.epoch, 'server', server, 'term', term,
    'openAt', openAt, 'graceEnd', control.graceEnd, 'settings', cmsgpack.pack(offered),
    'roster', cmsgpack.pack({}), 'version', 0, 'head', 0, 'tail', 0)
end

local stored = redis.call('HMGET', key, 'format', 'server', 'epoch', 'openAt', 'graceEnd',
  'settings', 'roster', 'version', 'head', 'tail', 'term')
if stored[1] and stored[1] ~= FORMAT then
  return redis.error_reply('REFUSED this namespace is in format ' .. stored[1] .. ', which a later Corral wrote')
elseif stored[2] ~= server or term > tonumber(stored[11] or 0) then
  recreate()
else
  control = {epoch = stored[3], openAt = tonumber(stored[4]), graceEnd = tonumber(stored[5]),
    settings = cmsgpack.unpack(stored[6]), roster = cmsgpack.unpack(stored[7]),
    version = tonumber(stored[8]), head = tonumber(stored[9]), tail = tonumber(stored[10])}
end

for node, member in pairs(control.roster) do
  if member.last + longestLease(control.settings) <= now then
    control.roster[node] = nil
  end
end

local function closed()
  return redis.error_reply('CLOSED for ' .. math.ceil((control.openAt - now) / 1000)
    .. 'ms more, until no node can be using an earlier primary')
end

-- Four items for each node: its id, its lease left, and the epoch and position that it has applied.
local function listRoster()
  local list = {}
  for node, member in pairs(control.roster) do
    local at, leaseLeft = #list, math.max(0, member.last + control.settings.lease - now)
    list[at + 1], list[at + 2], list[at + 3], list[at + 4] = node, leaseLeft, member.epoch, member.pos
  end
  return list
end
