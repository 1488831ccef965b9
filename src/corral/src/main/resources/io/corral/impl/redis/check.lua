-- CHECK: tries what the other scripts need of Redis, on the spare key KEYS[1], and names the first
-- command that fails. With an argument, it also tries what a write-behind queue needs.

local key = KEYS[1]

-- One that takes writes would pass the rest.
local replication = redis.pcall('INFO', 'replication')
if type(replication) == 'string' and string.find(replication, 'role:slave', 1, true) then
  return redis.error_reply('READONLY this server is a replica')
end

-- As in control.lua: a full Redis allows the writes that follow a delete.
local commands = {{'HDEL', key, ''}, {'UNLINK', key}, {'TIME'}, {'HSET', key, 'n', 1}, {'HGET', key, 'n'},
  {'HMGET', key, 'n'}, {'HGETALL', key}}
cmsgpack.unpack(cmsgpack.pack({}))
struct.pack('>i8', 1)

if ARGV[1] then
  for _, command in ipairs({{'HINCRBY', key, 'n', 1}, {'UNLINK', key}, {'XADD', key, '1-1', 'n', 1},
      {'XLEN', key}, {'XRANGE', key, '(0-0', '+'}, {'XDEL', key, '1-1'}}) do
    commands[#commands + 1] = command
  end
  cjson.decode(cjson.encode({}))
end

local result = 1
for _, command in ipairs(commands) do
  local reply = redis.pcall(unpack(command))
  if type(reply) == 'table' and reply.err then
    result = redis.error_reply('ERR ' .. command[1] .. ' fails in a script: ' .. reply.err)
    break
  end
end
redis.pcall('UNLINK', key)
return result
