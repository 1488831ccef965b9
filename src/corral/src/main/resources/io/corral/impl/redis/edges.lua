-- CLAIM: takes, renews or gives up the lease on purging an edge, and returns whether the caller has
-- it, and the edge's cursor. ARGV is the edge, the node, the lease in milliseconds, and a new cursor
-- or nothing.
--
-- KEYS[1] is a hash from each edge to "1:node:end:cursor", with the format first. A cursor is an
-- epoch and a seq, 16 hex digits each.
local FORGET_AFTER = 7 * 24 * 3600 * 1000
local key, edge, node, lease = KEYS[1], ARGV[1], ARGV[2], tonumber(ARGV[3])
local clock = redis.call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)

local function parse(line)
  local holder, ends, cursor = string.match(line or '', '^1:(%x+):(%d+):(%x*)$')
  return holder, tonumber(ends or 0), cursor or ''
end

local holder, ends, cursor = parse(redis.call('HGET', key, edge))
if holder ~= node and (lease == 0 or ends > now) then
  return {0, cursor}
end

-- As in control.lua: a full Redis allows the writes that follow a delete.
redis.call('HDEL', key, '')
if not holder then
  local all = redis.call('HGETALL', key)
  for at = 1, #all, 2 do
    local other, ended = parse(all[at + 1])
    if other and ended + FORGET_AFTER < now then
      redis.call('HDEL', key, all[at])
    end
  end
end

cursor = ARGV[4] ~= '' and ARGV[4] or cursor
redis.call('HSET', key, edge, string.format('1:%s:%d:%s', node, now + lease, cursor))
return {lease > 0 and 1 or 0, cursor}
