-- How every script of a write-behind queue begins. Times are in microseconds.
--
-- state  a hash: format, bytes (of all keys and values), details (the bytes of their encodings'
--        details), and for each version of the cache lease:<version>, which is "<node> <end>".
--        While a call waits for replicas, receipt:<its first nonce> is its time.
-- queue  a stream of writes: key, version, nonce, type, value and encoding. The type is "=" and the
--        media type, or empty for a removal. The encoding is a byte for its kind, then its detail.
--        Nodes that know no encodings share this format: they neither write nor count one.
-- dead   a stream of rejected writes: the same fields, then id (the one it had in queue) and reason.
-- index  a hash from each key to its line, in JSON. That is {ids, announced}: its one or two writes
--        in queue, and how many of them are marked. Or it is {letter}: its id in dead.
local FORMAT = '1'
local state, index, queue, dead = KEYS[1], KEYS[2], KEYS[3], KEYS[4]

local format = redis.call('HGET', state, 'format')
if format and format ~= FORMAT then
  return redis.error_reply('REFUSED this queue is in format ' .. format .. ', which a later Corral wrote')
end

local function now()
  local clock = redis.call('TIME')
  return clock[1] * 1000000 + clock[2]
end

-- From what INFO says of replication: the id of the server's history, and how many replicas follow it.
local function followingOf(replication)
  local _, online = string.gsub(replication, 'state=online', '')
  return {string.match(replication, 'master_replid:(%x+)') or '', online}
end

-- A full Redis refuses a script's writes only until one has gone through, and it always allows a
-- delete. This one removes nothing, and lets the queue be drained.
local function writeEvenIfFull()
  redis.call('HDEL', state, '')
end

local function lineOf(key)
  local line = redis.call('HGET', index, key)
  return line and cjson.decode(line)
end

local function saveLine(key, line)
  if line.ids and #line.ids == 0 then
    redis.call('HDEL', index, key)
  else
    redis.call('HSET', index, key, cjson.encode(line))
  end
end

-- The first write in a stream from an id, or after it if that starts with "(".
local function read(stream, from)
  local entry = redis.call('XRANGE', stream, from, '+', 'COUNT', 1)[1]
  if not entry then
    return nil
  end
  local write = {place = entry[1], id = entry[1], encoding = ''}
  for i = 1, #entry[2], 2 do
    write[entry[2][i]] = entry[2][i + 1]
  end
  return write
end

local function detailOf(write)
  return math.max(0, #write.encoding - 1)
end

local function sizeOf(write)
  return #write.key + #write.value + detailOf(write)
end

local function backlogSize()
  local counts = redis.call('HMGET', state, 'bytes', 'details')
  return (counts[1] or '0') == '0' and 0 or counts[1] + (counts[2] or 0)
end

-- Details that another node removed without counting are forgotten once the queue has been empty.
local function addToSize(write, sign)
  if redis.call('HGET', state, 'bytes') == '0' then
    redis.call('HDEL', state, 'details')
  end
  redis.call('HINCRBY', state, 'bytes', sign * (sizeOf(write) - detailOf(write)))
  if detailOf(write) > 0 then
    redis.call('HINCRBY', state, 'details', sign * detailOf(write))
  end
end

local function append(stream, write, ...)
  addToSize(write, 1)
  return redis.call('XADD', stream, '*', 'key', write.key, 'version', write.version,
    'nonce', write.nonce, 'type', write.type, 'value', write.value, 'encoding', write.encoding, ...)
end

local function remove(stream, write)
  addToSize(write, -1)
  redis.call('XDEL', stream, write.place)
end

local function reply(write)
  return {write.id, write.key, write.version, write.nonce, write.type, write.value, write.encoding}
end
