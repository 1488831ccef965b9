-- SYNC: renews a node's lease and returns the records that it lacks. It follows control.lua.
-- ARGV[6..10] are the node, its epoch, its position, its roster's version, and 1 if it is a veteran.

local PAGE = 1000
local node, epoch, pos = ARGV[6], ARGV[7], tonumber(ARGV[8])
local sawVersion, veteran = tonumber(ARGV[9]), ARGV[10] == '1'

-- A node ahead of the log proves that the log was rolled back, as by RESTORE.
if epoch == control.epoch and pos > control.head then
  recreate()
end
if now < control.openAt then
  return closed()
end

local others, lastRideEnd = 0, 0
for other, member in pairs(control.roster) do
  others = others + (other == node and 0 or 1)
  lastRideEnd = math.max(lastRideEnd, member.rideEnd)
end

for name, value in pairs(offered) do
  if control.settings[name] ~= value then
    if others > 0 then
      return redis.error_reply(string.format('DIFFERS %s %d %d', name, value, control.settings[name]))
    end
    control.settings = offered
    redis.call('HSET', key, 'settings', cmsgpack.pack(offered))
  end
end

-- Nodes that are riding may not know of a newcomer, so it is not admitted until their rides end.
control.version = control.version + 1
local self = control.roster[node] or {since = control.version, admitAt = lastRideEnd, rideEnd = 0}
self.last, self.epoch, self.pos = now, epoch, pos
control.roster[node] = self

local current = epoch == control.epoch
local afterALease = now + offered.lease

-- Every rider needs this node's vouch, and its vouches name these nodes from now on.
if current and self.admitAt <= now then
  for _, member in pairs(control.roster) do
    if member.since <= sawVersion then
      member.admitAt = math.min(member.admitAt, afterALease)
    end
  end
end

-- Every rider of an earlier epoch needs this node's vouch, and will get no more.
if current and veteran then
  control.graceEnd = math.min(control.graceEnd, afterALease)
end

-- Not before the last veteran of an earlier epoch has lost that standing: no rider here needs it.
local mayRide = offered.rideThrough > 0 and now >= control.openAt + offered.rideThrough and others > 0
if mayRide then
  self.rideEnd = now + offered.rideThrough
end

redis.call('HSET', key, 'roster', cmsgpack.pack(control.roster), 'version', control.version,
  'graceEnd', control.graceEnd)

local oldest = math.max(control.tail, control.head - offered.logWindow)
local reset = not current or pos < oldest
local from = reset and oldest or pos

local seqs = {}
for seq = from + 1, math.min(control.head, from + PAGE) do
  seqs[#seqs + 1] = seq
end
local records = #seqs > 0 and table.concat(redis.call('HMGET', key, unpack(seqs))) or ''

local admitted = now >= math.max(self.admitAt, control.graceEnd)
return {control.epoch, reset and 1 or 0, from, records, control.head, listRoster(), now,
  control.version, admitted and 1 or 0, mayRide and 1 or 0}
