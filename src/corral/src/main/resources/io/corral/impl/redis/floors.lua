-- FLOORS: what the archive knows of some scopes. It follows archive.lua, and writes nothing.
-- ARGV is an epoch and the scopes, eight bytes each. It returns the last seq that the archive covers,
-- then a floor for each scope: no later record up to that seq names it.

local stored = redis.call('HMGET', KEYS[1], 'epoch', 'folded', 'forgotten', 'buckets')
local covers = stored[1] == ARGV[1] and stored[2]

local reply = {tonumber(covers or 0)}
for at = 1, #ARGV[2], 8 do
  local floor = 0
  if covers then
    local scope = string.sub(ARGV[2], at, at + 7)
    local bucket = redis.call('HGET', KEYS[1], bucketOf(scope, stored[4])) or EMPTY_BUCKET
    local item = findItem(bucket, markOf(scope))
    floor = math.max(stored[3], (struct.unpack(FLOOR, bucket, item and item + 3 or 1)))
  end
  reply[#reply + 1] = floor
end
return reply
