-- LEAVE: takes a node off the roster, and ends the wait for it. It follows control.lua.

local node = text()
prune()
control.roster[node] = nil
saveRoster()
if isOpening() then
  control.opening.nodes[node] = false
  planOpening()
end
return 1
