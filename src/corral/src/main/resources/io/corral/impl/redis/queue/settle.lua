-- Removes writes that the origin has answered. ARGV has three for each: its key, its id, and
-- nothing, or "=" and the reason why it was rejected.
writeEvenIfFull()
for at = 1, #ARGV, 3 do
  local key, id, reason = ARGV[at], ARGV[at + 1], ARGV[at + 2]
  local line = lineOf(key)
  if line and line.ids and line.ids[1] == id then
    local write = read(queue, id)
    remove(queue, write)
    line = {ids = {line.ids[2]}, announced = math.max(0, line.announced - 1)}
    if reason ~= '' and #line.ids == 0 then
      line = {letter = append(dead, write, 'id', id, 'reason', string.sub(reason, 2))}
    end
    saveLine(key, line)
  end
end
