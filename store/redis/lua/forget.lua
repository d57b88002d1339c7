-- Deletes counters that were found idle, unless they have changed since. ARGV has their fields and
-- then their values. It deletes before it writes, which Redis allows even when it is out of memory.
local count = #ARGV / 2
local values = redis.call('HMGET', key, 'state', unpack(ARGV, 1, count))
if not values[1] then return '' end
local state, idle = {struct.unpack(STATE, values[1])}, {}
for i = 1, count do
  if values[i + 1] == ARGV[count + i] then
    local size = 4 + ARGV[i]:byte(1)
    idle[#idle + 1], state[size] = ARGV[i], state[size] - 1
  end
end
if #idle > 0 then
  redis.call('HDEL', key, unpack(idle))
  redis.call('HSET', key, 'state', pack_state(state, values[1]))
end
return ''
