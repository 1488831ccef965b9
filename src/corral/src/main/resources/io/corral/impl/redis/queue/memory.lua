-- Returns what INFO says of memory, or nothing where scripts may not call that.
local memory = redis.pcall('INFO', 'memory')
return type(memory) == 'string' and memory
