-- Removes the dead letters of the keys from ARGV[2] on, and returns how many there were. Unless
-- ARGV[1] is empty, it queues them again as writes of that version.
writeEvenIfFull()
local found = 0
for at = 2, #ARGV do
  local line = lineOf(ARGV[at])
  if line and line.letter then
    local letter = read(dead, line.letter)
    remove(dead, letter)
    letter.version = ARGV[1]
    saveLine(ARGV[at], {ids = {ARGV[1] ~= '' and append(queue, letter) or nil}, announced = 0})
    found = found + 1
  end
end
return found
