-- Takes, renews or gives up the lease on draining, and hands out the writes that are due.
-- An empty queue is not written to, so polling it costs the append-only file nothing.
local node, version, lease, cursor = ARGV[1], ARGV[2], tonumber(ARGV[3]), ARGV[4]
local count, mostBytes = tonumber(ARGV[5]), tonumber(ARGV[6])
local unannouncedWait, orphanWait = tonumber(ARGV[7]), tonumber(ARGV[8])
local time = now()

local function leaseOf(someVersion)
  local holder, ends = string.match(redis.call('HGET', state, 'lease:' .. someVersion) or '- 0', '(%S+) (%d+)')
  return holder, tonumber(ends)
end

local function timeOf(write)
  return string.match(write.id, '%d+') * 1000
end

local length = redis.call('XLEN', queue)
local holder, ends = leaseOf(version)
local held = lease > 0 and length > 0 and (holder == node or ends <= time)
if held or (lease == 0 and holder == node and ends > time) then
  writeEvenIfFull()
  redis.call('HSET', state, 'lease:' .. version, string.format('%s %d', node, time + lease))
end

local function isDue(write, line)
  return line.ids[1] == write.id
    and (line.announced > 0 or time >= timeOf(write) + unannouncedWait)
    and (write.version == version
      or time >= math.max(timeOf(write), (select(2, leaseOf(write.version)))) + orphanWait)
end

local writes, scanned, bytes = {}, 0, 0
while held and cursor and scanned < count and bytes < mostBytes do
  local write = read(queue, '(' .. cursor)
  cursor = write and write.id or false
  if write then
    scanned, bytes = scanned + 1, bytes + sizeOf(write)
    local line = lineOf(write.key)
    if isDue(write, line) then
      writes[#writes + 1] = {reply(write), line.announced}
    end
  end
end

local replication = redis.pcall('INFO', 'replication')
return {held and 1 or 0, writes, scanned, cursor, length, redis.call('XLEN', dead),
  backlogSize(),
  length > 0 and math.max(0, time - timeOf(read(queue, '-'))) or 0,
  type(replication) == 'string' and followingOf(replication)}
