-- SYNC: renews a node's lease and returns the records that it lacks. It follows control.lua.
-- ARGV[5..7] are the node, its epoch and its position.

local PAGE = 1000
local node, epoch, pos = ARGV[5], ARGV[6], tonumber(ARGV[7])

-- A node ahead of the log proves that the log was rolled back, as by RESTORE.
if epoch == control.epoch and pos > control.head then
  recreate()
end
if now < control.openAt then
  return closed()
end

local alone = true
for other, member in pairs(control.roster) do
  if member.leaseEnd <= now then
    control.roster[other] = nil
  elseif other ~= node then
    alone = false
  end
end

for name, value in pairs(offered) do
  if control.settings[name] ~= value then
    if not alone then
      return redis.error_reply(string.format('DIFFERS %s %d %d', name, value, control.settings[name]))
    end
    control.settings = offered
    redis.call('HSET', key, 'settings', cmsgpack.pack(offered))
  end
end

control.roster[node] = {leaseEnd = now + offered.lease, epoch = epoch, pos = pos}
redis.call('HSET', key, 'roster', cmsgpack.pack(control.roster))

local oldest = math.max(control.tail, control.head - offered.logWindow)
local reset = epoch ~= control.epoch or pos < oldest
local from = reset and oldest or pos

local scopes = {}
for seq = from + 1, math.min(control.head, from + PAGE) do
  scopes[#scopes + 1] = seq
end
if #scopes > 0 then
  for i, record in ipairs(redis.call('HMGET', key, unpack(scopes))) do
    scopes[i] = string.sub(record, 1, 8)
  end
end

return {control.epoch, reset and 1 or 0, from, table.concat(scopes), control.head, listRoster(), now}
