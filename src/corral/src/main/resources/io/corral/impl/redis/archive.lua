-- The archive: the floors of records that are leaving the log, in fields of the control hash, so
-- that Redis cannot evict a part of it.
--
-- folded     the last seq that it covers
-- forgotten  the last seq that it has missed, since the first release trims without folding
-- buckets    how many there are, fixed by the first fold
-- a<n>       a bucket: a floor for all its scopes, then the oldest first, up to MOST_ITEMS items. Each
--            is three bytes of a scope, and its floor. A floor is a seq in six bytes.
--
-- The archive has a bucket for every four records of logWindow. A bucket keeps the floors of its
-- last 32 scopes, and one floor for all that it has dropped.

local MOST_ITEMS, ITEM, FLOOR = 32, 9, '>I6'
local EMPTY_BUCKET = struct.pack(FLOOR, 0)

local function bucketOf(scope, buckets)
  return 'a' .. struct.unpack('>I4', scope, 5) % buckets
end

local function markOf(scope)
  return string.sub(scope, 2, 4)
end

local function findItem(bucket, mark)
  local at = string.find(bucket, mark, #EMPTY_BUCKET + 1, true)
  while at and (at - #EMPTY_BUCKET - 1) % ITEM ~= 0 do
    at = string.find(bucket, mark, at + 1, true)
  end
  return at
end
