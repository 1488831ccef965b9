-- APPEND: adds a record for each scope, folds older ones into the archive, and trims the oldest.
-- It follows control.lua and archive.lua. Its argument is the scopes, eight bytes each. A record is
-- its scope, then the time in eight bytes.
--
-- One call takes up to 1,000 scopes.

-- When logWindow has been lowered, the surplus goes over several calls.
local MOST_A_CALL = 2000
local RECORDS_A_BUCKET = 4

if isOpening() then
  planOpening()
end
if now < control.openAt then
  return closed()
end

local function seqsAfter(first, last)
  local seqs = {}
  for seq = first + 1, math.min(last, first + MOST_A_CALL) do
    seqs[#seqs + 1] = seq
  end
  return seqs
end

local function withFloor(bucket, mark, seq)
  local at = findItem(bucket, mark)
  if at then
    bucket = string.sub(bucket, 1, at - 1) .. string.sub(bucket, at + ITEM)
  elseif #bucket >= #EMPTY_BUCKET + MOST_ITEMS * ITEM then
    -- The oldest item's floor becomes that of the whole bucket.
    bucket = string.sub(bucket, ITEM + 1)
  end
  return bucket .. mark .. struct.pack(FLOOR, seq)
end

-- Half a window ahead of the trimming, so that the archive's word reaches well past every node's
-- horizon, even if that moves on meanwhile. Returns the last seq that the archive covers.
local function fold(window)
  local last = control.head - math.floor(window / 2)
  if last <= 0 then
    return 0
  end
  local archive = redis.call('HMGET', key, 'folded', 'forgotten', 'buckets')
  local folded, forgotten = tonumber(archive[1] or 0), archive[2] or 0
  local buckets = tonumber(archive[3] or math.ceil(window / RECORDS_A_BUCKET))
  if folded < control.tail then
    folded, forgotten = control.tail, control.tail
  end
  local seqs = seqsAfter(folded, last)
  if #seqs == 0 then
    return folded
  end
  local records, names, changed, fields = redis.call('HMGET', key, unpack(seqs)), {}, {}, {}
  for i, record in ipairs(records) do
    names[i] = bucketOf(record, buckets)
  end
  for i, bucket in ipairs(redis.call('HMGET', key, unpack(names))) do
    changed[names[i]] = withFloor(changed[names[i]] or bucket or EMPTY_BUCKET, markOf(records[i]), seqs[i])
  end
  for name, bucket in pairs(changed) do
    fields[#fields + 1] = name
    fields[#fields + 1] = bucket
  end
  redis.call('HSET', key, 'folded', folded + #seqs, 'forgotten', forgotten, 'buckets', buckets, unpack(fields))
  return folded + #seqs
end

local scopes, after = text(), control.head
local time = struct.pack('>i8', now)
local fields = {}
for at = 1, #scopes, 8 do
  control.head = control.head + 1
  fields[#fields + 1] = control.head
  fields[#fields + 1] = string.sub(scopes, at, at + 7) .. time
end
redis.call('HSET', key, 'head', control.head, unpack(fields))

local window = control.settings.logWindow
local trimmed = seqsAfter(control.tail, math.min(control.head - window, fold(window)))
if #trimmed > 0 then
  redis.call('HSET', key, 'tail', control.tail + #trimmed)
  redis.call('HDEL', key, unpack(trimmed))
end

prune()
return {control.epoch, after, listRoster(), now, now < control.graceEnd and 1 or 0}
