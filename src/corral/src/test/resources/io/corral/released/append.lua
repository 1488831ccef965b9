-- APPEND: adds a record for each scope, and trims the oldest. It follows control.lua.
-- ARGV[6] is the scopes, eight bytes each. A record is its scope, then the time in eight bytes.

local MOST_TRIMMED = 2000

if now < control.openAt then
  return closed()
end

local after = control.head
local time = struct.pack('>i8', now)
local fields = {}
for at = 1, #ARGV[6], 8 do
  control.head = control.head + 1
  fields[#fields + 1] = control.head
  fields[#fields + 1] = string.sub(ARGV[6], at, at + 7) .. time
end

-- When logWindow has been lowered, the surplus goes over several calls.
local trimmed = {}
for seq = control.tail + 1, math.min(control.head - control.settings.logWindow, control.tail + MOST_TRIMMED) do
  trimmed[#trimmed + 1] = seq
end

redis.call('HSET', key, 'head', control.head, 'tail', control.tail + #trimmed, unpack(fields))
if #trimmed > 0 then
  redis.call('HDEL', key, unpack(trimmed))
end

return {control.epoch, after, listRoster(), now, now < control.graceEnd and 1 or 0}
