-- LEAVE: takes the node ARGV[6] off the roster. It follows control.lua.

control.roster[ARGV[6]] = nil
redis.call('HSET', key, 'roster', cmsgpack.pack(control.roster))
return 1
