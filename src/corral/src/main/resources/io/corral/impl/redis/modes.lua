-- MODES: merges settings of the off switch into the hash KEYS[1], and returns all that it holds.
-- ARGV is pairs of a cache (or * for all) and its setting. A setting is "1:counter:node:mode", with
-- the format first and both numbers as 16 hex digits, so that the higher one is the greater text.
-- The change streams' reports have a hash of their own, without *, which is merged the same way.

local key = KEYS[1]

-- As in control.lua: a full Redis allows the writes that follow a delete.
redis.call('HDEL', key, '')

for i = 1, #ARGV, 2 do
  if ARGV[i + 1] > (redis.call('HGET', key, ARGV[i]) or '') then
    redis.call('HSET', key, ARGV[i], ARGV[i + 1])
  end
end

local all = redis.call('HGET', key, '*') or ''
local stored, kept = redis.call('HGETALL', key), {}
for i = 1, #stored, 2 do
  if stored[i + 1] < all then
    redis.call('HDEL', key, stored[i])
  else
    kept[#kept + 1] = stored[i]
    kept[#kept + 1] = stored[i + 1]
  end
end
return kept
