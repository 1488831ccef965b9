-- SYNC: renews a node's lease and returns the records that it lacks. It follows setups.lua.
-- Log.Sync says what the arguments mean.
--
-- It returns up to 1,000 records after the caller's position, the head, the roster and the time.

local PAGE = 1000
local node, address, sawVersion, veteran, witnessed = text(), text(), number(), text() == '1', text() == '1'
local lease, ride, longestLease, longestRide = number(), number(), number(), number()
local reached, ended, endedFor, knownNodes = text(), text(), number(), text()
local rememberedSetups, ownSetups = text(), text()

if (caller.epoch == control.epoch and sawVersion > control.version)
    or (ended == control.epoch and endedFor >= overlap.longest) then
  recreate()
elseif ended == control.epoch then
  control.ended = ended
  redis.call('HSET', key, 'ended', ended)
end
prune()

local others, lastRideEnd, hasFirstRelease = 0, 0, false
for other, member in pairs(control.roster) do
  others = others + (other == node and 0 or 1)
  lastRideEnd = math.max(lastRideEnd, member.rideEnd)
  hasFirstRelease = hasFirstRelease or isOfFirstRelease(member)
end
local setups = mergeSetups(rememberedSetups, ownSetups, hasFirstRelease)

if isOpening() then
  for known in string.gmatch(knownNodes, '%x+') do
    await(known)
  end
  -- Only once it has heard of this epoch has the node given up the one before.
  if reached == control.epoch then
    control.opening.nodes[node] = false
  end
  planOpening()
end
if now < control.openAt then
  return closed()
end

-- The first release refuses to join unless these are its own, and relies on them once it has.
if not hasFirstRelease then
  control.settings = offered
end

-- Nodes that are riding may not know of a newcomer, so it is not admitted until their rides end.
control.version = control.version + 1
local current = caller.epoch == control.epoch
local self = control.roster[node] or {since = control.version, admitAt = lastRideEnd, leaseEnd = 0, rideEnd = 0}
self.at, self.wait, self.leaseEnd = now, caller.wait, math.max(self.leaseEnd, now + lease)
self.epoch, self.pos, self.address, self.saw = caller.epoch, caller.pos, address, current and sawVersion or 0
control.roster[node] = self

-- Two processes cannot listen at one address, so an earlier node there is dead.
for other, member in pairs(control.roster) do
  if member.address == address and string.find(address, '[^0]') and member.since < self.since
      and member.leaseEnd <= now then
    control.roster[other] = nil
    others = others - 1
  end
end

local afterALease = now + longestLease

-- Every rider needs this node's vouch, and its vouches name these nodes from now on.
if current and self.admitAt <= now then
  for _, member in pairs(control.roster) do
    if member.since <= sawVersion then
      member.admitAt = math.min(member.admitAt, afterALease)
    end
  end
end

-- Every rider needs the vouch of a witness, and those that are left know this node.
witnessed = witnessed and self.since <= self.saw
if witnessed then
  self.admitAt = math.min(self.admitAt, afterALease)
end

-- Every rider of an earlier epoch needs the vouch of this node or of a witness, and will get no more.
if witnessed or (current and veteran) then
  control.graceEnd = math.min(control.graceEnd, afterALease)
end

-- Not before the last veteran of an earlier epoch has lost that standing: no rider here needs it.
local mayRide = ride > 0 and now >= control.openAt + longestRide and others > 0
if mayRide then
  self.rideEnd = math.max(self.rideEnd, now + ride)
end

saveRoster()
redis.call('HSET', key, 'version', control.version, 'graceEnd', control.graceEnd,
  'settings', cmsgpack.pack(control.settings))

local oldest = math.max(control.tail, control.head - offered.logWindow)
local reset = not current or caller.pos < oldest
local from = reset and oldest or caller.pos

local seqs = {}
for seq = from + 1, math.min(control.head, from + PAGE) do
  seqs[#seqs + 1] = seq
end
local records = #seqs > 0 and table.concat(redis.call('HMGET', key, unpack(seqs))) or ''

return {control.epoch, reset and 1 or 0, from, records, control.head, listRoster(), now, identity,
  control.version, self.since, math.max(0, self.admitAt - now, control.graceEnd - now), mayRide and 1 or 0,
  setups, control.ended}
