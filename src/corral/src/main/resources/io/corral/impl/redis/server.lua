-- Tells whether the control hash, KEYS[1], has been on this primary ever since it was made. If it
-- has come back from a snapshot or a replica, it may lack records that were confirmed.

local LONGEST_SILENCE = 1000000
local key = KEYS[1]
local clock = redis.call('TIME')
local now = clock[1] * 1000000 + clock[2]

local function info(section)
  local text = redis.pcall('INFO', section)
  return type(text) == 'string' and text or '', type(text) == 'table' and text.err or ''
end

local function valueOf(text, name)
  local _, last = string.find(text, name, 1, true)
  return last and string.match(text, '^%w+', last + 1) or ''
end

local function isBlank(id)
  return not string.find(id, '[^0]')
end

local replication, refusal = info('replication')
if string.find(refusal, 'user executing the script') or string.find(refusal, 'ACL failure') then
  return redis.error_reply('REFUSED scripts may not call INFO, by which Corral notices a restart'
    .. ' or a failover; grant +info to its Redis user')
elseif valueOf(replication, 'role:') == 'slave' then
  return redis.error_reply('READONLY this server is a replica, whose writes no other server sees')
end

-- Empty on a server that does not tell its scripts who it is.
local server = valueOf(replication, 'master_replid:')
server = isBlank(server) and '' or server
if server == '' and not pcall(redis.set_repl, redis.REPL_ALL) then
  return redis.error_reply('REFUSED scripts get no master_replid from INFO and may not call set_repl,'
    .. ' so Corral could not notice a failover; an active-active database cannot be used')
end

-- The process, and how often it has been told to change its role.
local function process()
  local stats = info('commandstats')
  return table.concat({valueOf(info('server'), 'run_id:'), valueOf(stats, 'cmdstat_replicaof:calls='),
    valueOf(stats, 'cmdstat_slaveof:calls='), valueOf(stats, 'cmdstat_failover:calls=')}, ' ')
end

local function hasStayedHere()
  local stored = redis.call('HMGET', key, 'server', 'process', 'touched', 'touchedHere')
  if server == '' then
    -- A replica gets only one of the two times. A snapshot has both, and is old by the time it runs.
    return stored[1] == '' and stored[3] == stored[4] and now - (stored[3] or 0) < LONGEST_SILENCE
  elseif stored[1] == server then
    return true
  end
  -- A primary also takes a new id for its first replica or backup, and when the last has long gone.
  -- Only a promotion keeps the former id, and a later backup may clear even that.
  local same = stored[2] == process() and not isBlank(string.match(stored[2], '^%w*'))
    and isBlank(valueOf(replication, 'master_replid2:'))
  if same then
    redis.call('HSET', key, 'server', server)
  end
  return same
end

local function markAsHere()
  if server == '' then
    redis.call('HSET', key, 'touched', now)
    redis.set_repl(redis.REPL_NONE)
    redis.call('HSET', key, 'touchedHere', now)
    redis.set_repl(redis.REPL_ALL)
  elseif not redis.call('HGET', key, 'process') then
    redis.call('HSET', key, 'process', process())
  end
end
