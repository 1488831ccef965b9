-- Lists the dead letters after the id ARGV[1], up to ARGV[2] of them or about ARGV[3] bytes.
local letters, bytes = {}, 0
local letter = read(dead, '(' .. ARGV[1])
while letter and #letters < tonumber(ARGV[2]) and bytes < tonumber(ARGV[3]) do
  letters[#letters + 1] = {letter.place, reply(letter), letter.reason}
  bytes = bytes + sizeOf(letter)
  letter = read(dead, '(' .. letter.place)
end
return letters
