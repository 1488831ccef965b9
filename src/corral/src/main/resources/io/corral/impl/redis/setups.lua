-- The setups of the namespace's nodes, in the field setups. It follows control.lua.
-- Each is an id, the time until which it is remembered, and a body that only nodes read.
--
-- A node of the first release counts as a setup, and sees another node's ride as a lease.

local SETUP = '>c8i8I4c0'

-- Adds those that the caller remembers, and its own, whose times count from now. Returns all.
local function mergeSetups(remembered, own, hasFirstRelease)
  local setups = {}
  local function add(packed, from)
    local at = 1
    while at <= #packed do
      local id, ends, body
      id, ends, body, at = struct.unpack(SETUP, packed, at)
      if from + ends > (setups[id] and setups[id].ends or now) then
        setups[id] = {ends = from + ends, body = body}
      end
    end
  end
  add(redis.call('HGET', key, 'setups') or '', 0)
  add(remembered, 0)
  add(own, now)
  if hasFirstRelease then
    -- Its nodes say nothing of themselves. The body is a lease, a ride, and no witnesses.
    local body = struct.pack('>i8i8I4', control.settings.lease, control.settings.rideThrough, 0)
    local _, memory = struct.unpack(SETUP, own)
    add(struct.pack(SETUP, string.rep('\0', 8), memory, #body, body), now)
  end

  local all = {}
  for id, setup in pairs(setups) do
    all[#all + 1] = struct.pack(SETUP, id, setup.ends, #setup.body, setup.body)
  end
  all = table.concat(all)
  redis.call('HSET', key, 'setups', all)
  return all
end
