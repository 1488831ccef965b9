-- Adds writes. ARGV[1..3] are a deadline, maxBacklog and maxBacklogSize; six for each write follow.
-- Returns the time; then, unless it is late, how many replicas to wait for, and each write's id.
local LONGEST_LAG = 2

local policy = string.match(redis.call('INFO', 'memory'), 'maxmemory_policy:(%S+)')
if string.find(policy, '^allkeys') then
  return redis.error_reply('REFUSED write-behind needs a Redis that cannot evict its queue, but'
    .. ' maxmemory-policy is ' .. policy .. '; set it to noeviction or a volatile one')
end
if not string.find(redis.call('INFO', 'persistence'), 'aof_enabled:1') then
  return redis.error_reply('REFUSED write-behind needs a Redis that keeps an append-only file, but'
    .. ' appendonly is no; set it to yes')
end

local time = now()
if time > tonumber(ARGV[1]) then
  return {time}
end

-- A replica that has long been silent is not waited for, unless no other is left.
local online, current = 0, 0
for lag in string.gmatch(redis.call('INFO', 'replication'), 'state=online,offset=%d+,lag=(%d+)') do
  online = online + 1
  current = current + (tonumber(lag) <= LONGEST_LAG and 1 or 0)
end

-- First, so that a full Redis refuses the whole call.
if #ARGV > 3 then
  redis.call('HSET', state, 'format', FORMAT)
end

local ids = {}
for at = 4, #ARGV, 6 do
  local write = {key = ARGV[at], version = ARGV[at + 1], nonce = ARGV[at + 2], type = ARGV[at + 3],
    value = ARGV[at + 4], encoding = ARGV[at + 5]}
  local line = lineOf(write.key) or {}
  local stream = line.letter and dead or queue
  local replacedId = line.letter or (line.ids and line.ids[2])
  local replaced = replacedId and read(stream, replacedId)
  local bytes = backlogSize() + sizeOf(write) - (replaced and sizeOf(replaced) or 0)
  local fits = bytes <= tonumber(ARGV[3])
    and (replaced or redis.call('XLEN', queue) + redis.call('XLEN', dead) < tonumber(ARGV[2]))
  if fits then
    if replaced then
      remove(stream, replaced)
    end
    local id = append(queue, write)
    saveLine(write.key, line.ids and {ids = {line.ids[1], id}, announced = math.min(line.announced, 1)}
      or {ids = {id}, announced = 0})
    ids[#ids + 1] = id
  else
    ids[#ids + 1] = false
  end
end
return {time, math.max(current, math.min(online, 1)), ids}
