-- Notes writes whose keys have been invalidated. ARGV has the key and id of each.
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
