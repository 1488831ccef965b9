-- How the log's scripts begin: read the control hash, or recreate it if it cannot be trusted.
-- It follows server.lua. Times are in microseconds.
--
-- The hash has the fields format, epoch, server, term, openAt, graceEnd, settings, roster, version,
-- head, tail, and one for each record from tail + 1 to head, named by its seq. The first release
-- shares those, and passes over the rest: opening, setups, those of server.lua and archive.lua, and
-- ended, which is the epoch before this one, or this one if a node has seen it give way to another.
--
-- The hash may have come back from a replica or a snapshot if any of these holds. (1) master_replid
-- has changed, unless that is a backup's or a first replica's doing: the run_id is the same,
-- master_replid2 is empty, and no command has changed the server's role. (2) The caller's term, the
-- Sentinels' config-epoch, is above the hash's. Sentinels can fail back to a primary that was never
-- demoted, and still has its old id and its old log. (3) The caller has seen a later position or
-- roster than the hash has. (4) The server gives scripts no master_replid, and either no script has
-- run for a second, or the time of the last one differs from a copy that is written without
-- replication.
--
-- Redis was only flushed, and a new epoch opens at once, if the same server gave the caller a lease
-- within the time of rule 23.

local FORMAT, NO_EPOCH = '1', '0000000000000000'

local taken = 0
local function text()
  taken = taken + 1
  return ARGV[taken]
end
local function number()
  return tonumber(text())
end

local candidate = text()
-- It rises with each failover that Sentinels make, even back to a primary that was never demoted.
local term = number()
-- As a node of the first release with the same options would offer them.
local offered = {lease = number(), logWindow = number(), rideThrough = number(), failoverOverlap = number()}
local overlap = {alone = number(), together = number(), longest = number()}
local caller = {epoch = text(), pos = number(), wait = number(), server = text(), trustEnd = number()}
local identity = server == '' and '' or server .. ' ' .. term

-- A full Redis refuses a script's writes only until one has gone through, and it always allows a
-- delete. This one removes nothing, and keeps leases and invalidations going.
redis.call('HDEL', key, '')

local stored = redis.call('HMGET', key, 'format', 'epoch', 'term', 'openAt', 'graceEnd', 'settings',
  'roster', 'version', 'head', 'tail', 'opening', 'ended')
if stored[1] and stored[1] ~= FORMAT then
  return redis.error_reply('REFUSED this namespace is in format ' .. stored[1] .. ', which a later Corral wrote')
end

local control = stored[1] and {epoch = stored[2], term = tonumber(stored[3] or 0),
  openAt = tonumber(stored[4]), graceEnd = tonumber(stored[5]), settings = cmsgpack.unpack(stored[6]),
  roster = cmsgpack.unpack(stored[7]), version = tonumber(stored[8]), head = tonumber(stored[9]),
  tail = tonumber(stored[10]), opening = stored[11] and cmsgpack.unpack(stored[11]),
  ended = stored[12] or NO_EPOCH} or {roster = {}}

-- A node of the first release notes only its last sync, and shares the settings.
local function isOfFirstRelease(member)
  return not member.at
end

local function leaseEndOf(member)
  return member.leaseEnd or member.last + control.settings.lease
end

local function sharedHold()
  return math.max(control.settings.lease, control.settings.rideThrough)
end

local function waitOf(member)
  return member.wait or sharedHold()
end

local function endOf(member)
  return math.max((member.at or member.last) + waitOf(member), leaseEndOf(member), member.rideEnd)
end

local function saveRoster()
  for _, member in pairs(control.roster) do
    if not isOfFirstRelease(member) then
      -- So that the first release lists this node for as long as it may hold a lease or a ride.
      member.last = math.max(member.leaseEnd - control.settings.lease, member.rideEnd - sharedHold())
    end
  end
  redis.call('HSET', key, 'roster', cmsgpack.pack(control.roster))
end

-- A new epoch is closed while other nodes may be using an earlier primary. Its opening has the
-- soonest and the latest time, the length of the grace, and the nodes: true for each that is awaited.
local function await(node)
  local opening = control.opening
  opening.soonest = math.max(opening.soonest, opening.since + overlap.together)
  opening.nodes[node] = opening.nodes[node] ~= false
end

local function awaited()
  local nodes = {}
  for node, waiting in pairs(control.opening and control.opening.nodes or {}) do
    nodes[#nodes + 1] = waiting and node or nil
  end
  return nodes
end

local function planOpening()
  local opening = control.opening
  opening.soonest = math.max(opening.soonest, opening.since + overlap.alone)
  opening.latest = math.max(opening.latest, opening.since + overlap.longest)
  opening.grace = math.max(opening.grace, caller.wait)
  control.openAt = math.max(now, #awaited() > 0 and opening.latest or opening.soonest)
  -- This server has only just led the caller, so it was flushed, and there is no earlier primary.
  if identity ~= '' and identity == caller.server and now < caller.trustEnd then
    control.openAt = now
  end
  control.graceEnd = control.openAt + opening.grace
  if caller.epoch ~= NO_EPOCH and control.ended ~= control.epoch then
    control.ended = caller.epoch
  end
  redis.call('HSET', key, 'openAt', control.openAt, 'graceEnd', control.graceEnd,
    'opening', cmsgpack.pack(opening), 'ended', control.ended)
end

local function isOpening()
  return now < control.openAt and control.opening
end

local function recreate()
  local opening = {since = now, soonest = now, latest = now, grace = 0, nodes = {}}
  local setups = redis.call('HGET', key, 'setups') or ''
  local earlier = control.epoch and isOpening() and awaited() or {}
  -- A replica's roster is as of the moment when it lost its primary, which may have gone on.
  for node, member in pairs(control.roster) do
    if endOf(member) + overlap.longest > now then
      earlier[#earlier + 1] = node
      opening.grace = math.max(opening.grace, waitOf(member))
    end
  end
  control = {epoch = candidate, settings = offered, roster = {}, version = 0, head = 0, tail = 0,
    opening = opening, ended = control.epoch or NO_EPOCH}
  redis.call('UNLINK', key)
  redis.call('HSET', key, 'format', FORMAT, 'epoch', candidate, 'server', server, 'term', term,
    'settings', cmsgpack.pack(offered), 'roster', cmsgpack.pack({}), 'version', 0, 'head', 0, 'tail', 0,
    'setups', setups, 'ended', control.ended)
  for _, node in ipairs(earlier) do
    await(node)
  end
  planOpening()
  markAsHere()
end

-- A node that is ahead of the log proves that the log was rolled back, as by RESTORE.
if not control.epoch or not hasStayedHere() or term > control.term
    or (caller.epoch == control.epoch and caller.pos > control.head) then
  recreate()
else
  markAsHere()
end

local function prune()
  for node, member in pairs(control.roster) do
    if endOf(member) <= now then
      control.roster[node] = nil
    end
  end
end

local function closed()
  local soonest = control.opening and control.opening.soonest or control.openAt
  return redis.error_reply(string.format('CLOSED %s %s %d %d %s', control.epoch, control.ended,
    math.max(0, soonest - now), control.openAt - now, table.concat(awaited(), ' ')))
end

-- Six items for each node: its id, its lease left, the epoch and position that it has applied, its
-- address, and the version of the roster that it holds.
local function listRoster()
  local list = {}
  for node, member in pairs(control.roster) do
    local at = #list
    list[at + 1], list[at + 2], list[at + 3] = node, math.max(0, leaseEndOf(member) - now), member.epoch
    list[at + 4], list[at + 5], list[at + 6] = member.pos, member.address or '0', member.saw or 0
  end
  return list
end
