-- Returns 1 if no key has a write, then the latest write of the key ARGV[1], if it has one.
local line = lineOf(ARGV[1])
if not line then
  return {(not format or redis.call('HGET', state, 'bytes') == '0') and 1 or 0}
end
return {0, reply(line.letter and read(dead, line.letter) or read(queue, line.ids[#line.ids]))}
