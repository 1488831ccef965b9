-- Notes writes whose keys have been invalidated. ARGV has the key and id of each.
--
-- A writer marks its write once it is confirmed; one that is still unmarked after 1 s may have lost
-- its node, so the drainer invalidates the key before it removes the write. With replicaLag, it
-- does that for every write. A call that ends after its lease invalidates its keys.
writeEvenIfFull()
for at = 1, #ARGV, 2 do
  local line = lineOf(ARGV[at]) or {}
  for nth, id in ipairs(line.ids or {}) do
    if id == ARGV[at + 1] and nth > line.announced then
      line.announced = nth
      saveLine(ARGV[at], line)
    end
  end
end
