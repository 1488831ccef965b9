-- LEAVE: takes the node ARGV[5] off the roster. It follows control.lua.

control.roster[ARGV[5]] = nil
redis.call('HSET', key, 'roster', cmsgpack.pack(control.roster))
return 1
