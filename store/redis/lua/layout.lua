-- The fields of the hash beside its counters:
--   state        the latest moment counted at, the epoch, when the hash expires, and each pool's size;
--                then the resets that are pending, each an owner and its moment: see reset.go
--   turn:ID      a replica's session, how many of its batches have written, and when its lease ends
--   turn:ID:out  the answer to the last of those, in case it never arrived
--   roster       every replica, by ID: see lease.lua
--   server       the run_id of the server that was last joined
--   identity     the name of this data set
--   layout       absent in layout 1. A later release writes its number, which keeps this one out
local STATE, STATE_BYTES, TURN = '<ddddddd', 56, '<ddd'
local DONE, LATE, REJOIN = 0, 1, 2
local HOUR = 3600e6
local key = KEYS[1]

-- Packs a state with the pending resets of an earlier value, or of none.
local function pack_state(state, earlier)
  return struct.pack(STATE, unpack(state, 1, 7)) .. (earlier or ''):sub(STATE_BYTES + 1)
end

local function read_clock()
  local time = redis.call('TIME')
  return time[1] * 1e6 + time[2]
end

local function read_roster()
  local packed = redis.call('HGET', key, 'roster')
  return packed and cmsgpack.unpack(packed) or {}
end

local function expire_at(micros)
  redis.call('PEXPIREAT', key, string.format('%.0f', micros / 1000))
end
