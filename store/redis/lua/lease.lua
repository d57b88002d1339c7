-- Joins, renews or gives up a replica's lease, and answers with the roster.
local JOIN, LEAVE = 1, 3
local LEASE, KEPT_AFTER_LAST_REPLICA = 10e6, 24 * HOUR

if (tonumber(redis.call('HGET', key, 'layout')) or 1) > 1 then
  return redis.error_reply('NEWERLAYOUT its counters were written by a newer release of Falaj')
end

local action, session, turns, epoch, me, stage, name, mark, asked_mark, identity, new_identity = cmsgpack.unpack(ARGV[1])
local function turn_of(id) return string.format('turn:%.0f', id) end
local turn_field = turn_of(me)
local values = redis.call('HMGET', key, 'state', turn_field, 'server', 'identity')
local clock, roster = read_clock(), read_roster()

local function strike_off(id)
  roster[id] = nil
  redis.call('HDEL', key, turn_of(id), turn_of(id) .. ':out')
end

if action == LEAVE then
  if roster[me] then
    strike_off(me)
    redis.call('HSET', key, 'roster', cmsgpack.pack(roster))
  end
  return cmsgpack.pack({DONE, clock, 0})
end

-- The first epoch is 1, and each later one is the moment when a loss was noticed.
local state = values[1] and {struct.unpack(STATE, values[1])} or {0, 1, 0, 0, 0, 0, 0}
local its_session, its_turns, lease_end
if values[2] then its_session, its_turns, lease_end = struct.unpack(TURN, values[2]) end
local server, missed, former = values[3] or '', false, roster[me] and roster[me].former or 0

if action ~= JOIN then
  if state[2] ~= epoch or its_session ~= session or its_turns < turns or lease_end < clock then
    return cmsgpack.pack({REJOIN, clock, 0})
  end
  turns = its_turns -- A batch may have overtaken this call.
  if stage == 2 then former = 0 end -- Its slots are all written under its new session.
else
  -- Another process may have lost writes that this replica knows nothing of. INFO may be forbidden.
  local info = redis.pcall('INFO', 'server')
  local running = type(info) == 'string' and info:match('run_id:(%x+)') or server
  local lost = epoch > 0 and state[2] <= epoch and (state[2] < epoch or not its_turns or its_turns < turns)
  if lost or server ~= '' and server ~= running then state[2] = math.max(clock, epoch + 1, state[2] + 1) end
  if its_turns == turns + 1 then
    missed = redis.call('HGET', key, turn_field .. ':out')
    turns = its_turns
  end
  if roster[me] and roster[me].stage == 2 then former = roster[me].session end
  if roster[me] and roster[me].lease_end < clock then former = 0 end
  server = running
end

local other_mark = ''
for id, replica in pairs(roster) do
  if id ~= me and replica.lease_end >= clock and replica.mark ~= '' and replica.mark ~= asked_mark then
    other_mark = replica.mark
  end
end
if asked_mark ~= '' and other_mark == '' then mark = asked_mark end
roster[me] = {session = session, former = former, renewed = clock, lease_end = clock + LEASE, stage = stage, name = name, mark = mark}

-- Identities sort by age, so one that is written back replaces one made since the loss.
if values[4] and (identity == '' or values[4] < identity) then identity = values[4] end
if identity == '' then identity = string.format('%.0f-', clock) .. new_identity end

local outlives = clock + KEPT_AFTER_LAST_REPLICA > state[3]
if outlives then state[3] = clock + KEPT_AFTER_LAST_REPLICA + HOUR end
redis.call('HSET', key, 'state', pack_state(state, values[1]), 'server', server, 'identity', identity,
  turn_field, struct.pack(TURN, session, turns, clock + LEASE), 'roster', cmsgpack.pack(roster))
if outlives then expire_at(state[3]) end

local out = {DONE, clock, state[1], state[2], missed, identity, mark, other_mark}
for id, replica in pairs(roster) do
  if replica.lease_end + HOUR < clock then
    strike_off(id)
    redis.call('HSET', key, 'roster', cmsgpack.pack(roster))
  elseif id ~= me and replica.lease_end >= clock then
    for _, number in ipairs({id, replica.session, replica.renewed, replica.stage}) do out[#out + 1] = number end
  end
end
return cmsgpack.pack(out)
