-- Adds writes. ARGV[1..3] are a deadline, maxBacklog and maxBacklogSize. ARGV[4] is empty, or the
-- reply to INFO where scripts may not call that. Six for each write follow.
-- Returns the time; then, unless it is late, how many replicas to wait for, each write's id, and
-- followingOf, or nothing if the server needs no replica.
-- If there is anything to wait for, the last item is a receipt: a field that is set in state.
local LONGEST_LAG, RECEIPT_LIFE = 2, 60000000

local function info(section)
  return ARGV[4] ~= '' and ARGV[4] or redis.pcall('INFO', section)
end

local memory = info('memory')
if type(memory) ~= 'string' then
  return redis.error_reply('NOINFO scripts may not call INFO')
end
local policy = string.match(memory, 'maxmemory_policy:(%S+)')
if not policy then
  return redis.error_reply('REFUSED write-behind needs a Redis that cannot evict its queue, but'
    .. ' INFO does not show its maxmemory-policy')
elseif string.find(policy, '^allkeys') then
  return redis.error_reply('REFUSED write-behind needs a Redis that cannot evict its queue, but'
    .. ' maxmemory-policy is ' .. policy .. '; set it to noeviction or a volatile one')
end

-- A replica that has long been silent is not waited for, unless no other is left.
local replication, current = info('replication'), 0
for lag in string.gmatch(replication, 'state=online,offset=%d+,lag=(%d+)') do
  current = current + (tonumber(lag) <= LONGEST_LAG and 1 or 0)
end
local following = followingOf(replication)
local replicas = math.max(current, math.min(following[2], 1))

local appendOnly = string.match(info('persistence'), 'aof_enabled:(%d)')
if appendOnly ~= '1' then
  if string.find(info('server'), 'os:Amazon MemoryDB', 1, true) then
    -- It answers only once a write is in its transaction log, from which any new primary starts.
    replicas, following = 0, false
  elseif string.find(replication, 'role:slave', 1, true) then
    return redis.error_reply('READONLY this server is a replica')
  elseif replicas == 0 then
    local lack = ' write-behind needs an append-only file or a replica, but '
      .. (appendOnly and 'appendonly is no' or 'INFO shows no such file') .. ', and no replica is online'
    -- A server that keeps a backlog has lately had a replica, or been one, so one may come back.
    return redis.error_reply(string.find(replication, 'repl_backlog_active:1', 1, true)
      and 'NOREPLICAS' .. lack or 'REFUSED' .. lack .. '; set appendonly to yes, or add a replica')
  end
end

local time = now()
if time > tonumber(ARGV[1]) then
  return {time}
end

-- First, so that a full Redis refuses the whole call.
if #ARGV > 4 then
  redis.call('HSET', state, 'format', FORMAT)
end

local ids = {}
for at = 5, #ARGV, 6 do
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
if replicas == 0 or #ids == 0 then
  return {time, replicas, ids, following}
end

-- A node removes its receipt at once, unless it dies first.
local fields = redis.call('HGETALL', state)
for at = 1, #fields, 2 do
  if string.find(fields[at], '^receipt:') and fields[at + 1] + RECEIPT_LIFE < time then
    redis.call('HDEL', state, fields[at])
  end
end
local receipt = 'receipt:' .. ARGV[7]
redis.call('HSET', state, receipt, time)
return {time, replicas, ids, following, receipt}
