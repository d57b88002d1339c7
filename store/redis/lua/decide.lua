-- Runs one batch. ARGV[1] is its program, and the rest are the fields that it reads, each once.
-- Nothing is written before the one HSET at the end, so an error leaves nothing half done.
local TAKE, HOLD, SET_HELD, REFUND, TUNE, CHARGE, AMEND, CLEAR, RAISE, RESET = 1, 2, 3, 4, 5, 6, 7, 8, 9, 10 -- and 11, end one
local REHEARSAL, WOULD_REFUSE, PEEK = 1, 2, 4
local RULE_HOLD = 5e6

local program = {cmsgpack.unpack(ARGV[1])}
local session, turns, epoch, me, deadline, earliest, latest, now, own_clock, rule_count = unpack(program, 1, 10)
local values = redis.call('HMGET', key, unpack(ARGV, 2))
local clock = read_clock()

if not values[1] or not values[2] then return cmsgpack.pack({REJOIN, clock, 0}) end
local state = {unpack_bytes(STATE, values[1])}
local its_session, its_turns, lease_end = unpack_bytes(TURN, values[2])
if state[2] ~= epoch or its_session ~= session or its_turns ~= turns or lease_end < clock then
  return cmsgpack.pack({REJOIN, clock, 0})
end
now = max(now, state[1], own_clock == 1 and 0 or clock)
if clock > deadline or now < earliest or now > latest then return cmsgpack.pack({LATE, clock, now}) end

-- The pools' bounds are program[11] to [14]. life is how long what is written now may still count.
local p, batch_rules, life = 15, {}, 0
for i = 1, rule_count do
  local rule = rules[program[p]] or parse_rule(program[p])
  if rule.algorithm == FIXED then
    rule.calendar, rule.edge, rule.before, rule.after = program[p + 1] == 1, unpack(program, p + 2, p + 4)
    p = p + 4
  end
  life = max(life, rule.period * (1 + rule.burst / max(1, rule.units)))
  batch_rules[i], p = rule, p + 1
end

local out, outs = {DONE, clock, now, turns}, 4
local changed = {}

local function pool_of(field) return ARGV[field + 1]:byte(1) end

local function put(field, value)
  if not values[field] then
    local size = 4 + pool_of(field)
    state[size] = state[size] + 1
  end
  values[field], changed[field] = value, true
end

local function owner_of(field) return ARGV[field + 1]:sub(2, 9) end

-- Empties a counter, unless it is a quota or has been written since a moment.
local function clear(field, before)
  if not values[field] or unpack_bytes('<d', values[field]) >= before then return end
  local kept = load(values[field], now)
  if kept.quota then return end
  load(false, now)
  put(field, store(kept))
end

-- A pending reset reaches each counter before anything else does. It has its moment by its owner.
local resets, resets_changed, latest_moment = {}, false, now
if #values[1] > STATE_BYTES then
  for first = STATE_BYTES + 1, #values[1], 16 do
    local owner, moment = unpack_bytes('<c8d', values[1], first)
    resets[owner] = moment
  end
  for field = 3, #ARGV - 1 do
    local moment = resets[owner_of(field)]
    if moment and pool_of(field) ~= 255 then clear(field, moment) end
  end
end

-- The deployment's own counters, of pool and owner zero, are never refused for room.
local function no_room(field)
  local pool = pool_of(field)
  return state[4 + pool] >= program[11 + pool] and ARGV[field + 1]:sub(1, 9) ~= '\0\0\0\0\0\0\0\0\0'
end

-- A field of slots lists sessions and how many each holds. Those of a lapsed lease do not count.
local mine, others, others_packed, slots_changed, live = {}, {}, {}, {}, nil

local function read_slots(field)
  local value, own, count, packed = values[field] or '', 0, 0, ''
  for first = 1, #value, 16 do
    local holder, slots = unpack_bytes('<dd', value, first)
    if holder == session then
      own = slots
    else
      if not live then
        live = {}
        for id, replica in pairs(read_roster()) do
          if replica.lease_end >= clock and id ~= me then live[replica.session], live[replica.former] = true, true end
        end
      end
      if live[holder] then count, packed = count + slots, packed .. value:sub(first, first + 15) end
    end
  end
  mine[field], others[field], others_packed[field] = own, count, packed
  return own
end

-- Loads a counter under a rule. If it must stay under the one it has, that is returned.
local function bring(field, rule)
  local kept = load(values[field], now)
  if not kept or kept == rule then return end
  local stays = used > 0 and held_until > now and held_by ~= me
  convert(kept, rule)
  held_until, held_by = now + RULE_HOLD, me
  return stays and kept
end

-- Returns the value of a counter that was just brought, less some units.
local function spend_under(field, kept, rule, units)
  if kept then
    load(values[field], now)
    charge(kept, units)
  else
    spend(rule, units)
  end
  return store(kept or rule)
end

-- Each part of a claim is a field, a rule or zero for slots, a cost or a bound, and twice its headroom
-- plus one if it is observed. The answer has what each part found, and then how many claims were granted.
local spent = {}

local function take(mode, first, last)
  local granted, observed_over = mode < PEEK, mode % PEEK >= WOULD_REFUSE
  for i = first, last, 4 do
    local field, rule, amount, observed = program[i], batch_rules[program[i + 1]], program[i + 2], program[i + 3] % 2 == 1
    local found, over, value = values[field], false, false
    if not rule then
      found = (mine[field] or read_slots(field)) + others[field]
      over = found >= amount
    elseif not found and no_room(field) then
      found, over = true, not observed or amount > rule.burst
    elseif granted then
      local kept = bring(field, rule)
      over = not fits(rule, amount, floor(program[i + 3] / 2))
      if not over or observed and rule.quota then value = spend_under(field, kept, rule, amount) end
    end
    if over then
      if observed then observed_over = true else granted = false end
    end
    outs = outs + 1
    out[outs], spent[(i - first) / 4 + 1] = found, value
  end
  outs = outs + 1
  out[outs] = granted and 1 or 0
  if not granted then return end
  for i = first, last, 4 do
    local field, rule, value = program[i], batch_rules[program[i + 1]], spent[(i - first) / 4 + 1]
    if not rule then
      if not observed_over or program[i + 3] % 2 == 0 then mine[field], slots_changed[field] = mine[field] + 1, true end
    elseif value and (not observed_over or rule.quota or program[i + 3] % 2 == 0 and mode % 2 ~= REHEARSAL) then
      put(field, value)
    end
  end
end

-- Decides a run of equal claims, of which nothing is observed, as one: a hot tenant costs little more
-- than a single request.
local function take_run(times, first, last)
  for i = first, last, 4 do
    local field, rule, amount = program[i], batch_rules[program[i + 1]], program[i + 2]
    local found = values[field]
    if not rule then
      found = (mine[field] or read_slots(field)) + others[field]
      times = min(times, amount - found)
    elseif not found and no_room(field) then
      found, times = true, 0
    else
      bring(field, rule)
      times = min(times, floor((rule.burst - used) / amount))
      if rule.algorithm == LEAKY then times = min(times, floor((longest_queue(rule) - used) / amount) + 1) end
    end
    outs = outs + 1
    out[outs] = found
  end
  outs = outs + 1
  out[outs] = max(0, times)
  if times <= 0 then return end
  for i = first, last, 4 do
    local field, rule = program[i], batch_rules[program[i + 1]]
    if rule then
      put(field, spend_under(field, bring(field, rule), rule, times * program[i + 2]))
    else
      mine[field], slots_changed[field] = mine[field] + times, true
    end
  end
end

-- Makes a counter's use at least that of another value: limit.Table.Raise.
local function raise(field, value)
  local rule = load(values[field], now)
  local its_used, its_until, its_excess = used, excess_until, excess
  local loaded_rule = load(value, now)
  if its_used == 0 then
    rule = loaded_rule
  else
    its_used, its_until, its_excess = used, excess_until, excess
    load(values[field], now)
    local rest = spend_fitting(rule, max(0, its_used - used))
    if rest > its_excess then its_until, its_excess = max(its_until, now + rule.period), rest end
  end
  if its_excess > excess then excess_until, excess = its_until, its_excess end
  return rule
end

-- Changes a counter outside any claim. It returns the rule to store it under, if it is to be stored.
local function correct(kind, field, rule, a, b, c, d)
  if kind == CHARGE then
    local kept = load(values[field], now)
    if used > 0 then rule = kept elseif kept and kept ~= rule then convert(kept, rule) end
    charge(rule, a)
    return rule
  elseif kind == AMEND then
    bring(field, rule)
    local amended = max(0, used - b, min(c, MAX_UNITS))
    if amended == used or a ~= window_end(rule) then return end
    used, part = 0, 0
    spend(rule, amended)
    return rule
  elseif kind == CLEAR then
    return clear(field, a > 0 and a or EXACT)
  elseif kind == RAISE then
    -- After a loss nearly every counter is absent, or another replica has just written the same.
    if values[field] == a then return end
    if values[field] or unpack_bytes('<d', a) > now then return raise(field, a) end
    return put(field, a)
  elseif kind == RESET then
    -- It follows all of this batch, and no later batch counts at an earlier moment.
    resets[owner_of(field)], resets_changed, latest_moment = now + 1, true, now + 1
    return
  elseif kind > RESET then
    if resets[owner_of(field)] == a then resets[owner_of(field)], resets_changed = nil, true end
    return
  end
  local kept = load(values[field], now)
  if not kept then return end
  if kind == REFUND and (kept == rule or rule.quota) then
    refund(rule, a, b, c, d)
    return kept
  elseif kind == TUNE and kept ~= rule then
    bring(field, rule)
    return rule
  end
end

local length = #program
while p <= length do
  local kind, field = program[p], program[p + 1]
  if kind == TAKE then
    local times, mode, after = program[p + 1], program[p + 2], p + 4 + 4 * program[p + 3]
    if times > 1 then take_run(times, p + 4, after - 4) else take(mode, p + 4, after - 4) end
    p = after
  elseif kind <= SET_HELD then
    local held = mine[field] or read_slots(field)
    mine[field], slots_changed[field] = max(0, (kind == HOLD and held or 0) + program[p + 2]), true
    p = p + 3
  else
    local rule = correct(kind, field, batch_rules[program[p + 2]], unpack(program, p + 3, p + 6))
    if rule then put(field, store(rule)) end
    outs = outs + 1
    out[outs], p = values[field], p + 7
  end
end

local writes, count, freed = {}, 0, {}
for field in pairs(changed) do
  writes[count + 1], writes[count + 2], count = ARGV[field + 1], values[field], count + 2
end
for field in pairs(slots_changed) do
  local value = others_packed[field]
  if mine[field] > 0 then value = value .. pack('<dd', session, mine[field]) end
  if value == '' then
    if values[field] then freed[#freed + 1] = ARGV[field + 1] end
  elseif value ~= values[field] then
    writes[count + 1], writes[count + 2], count = ARGV[field + 1], value, count + 2
  end
end
if resets_changed then
  values[1] = values[1]:sub(1, STATE_BYTES)
  for owner, moment in pairs(resets) do values[1] = values[1] .. owner .. pack('<d', moment) end
elseif count == 0 and #freed == 0 then
  return cmsgpack.pack(out)
end

local outlives = clock + life > state[3]
if outlives then state[3] = clock + life + HOUR end
state[1], out[4] = latest_moment, turns + 1
local answer = cmsgpack.pack(out)
redis.call('HSET', key, 'state', pack_state(state, values[1]), ARGV[3], pack(TURN, session, turns + 1, lease_end),
  ARGV[3] .. ':out', answer, unpack(writes, 1, count))
if #freed > 0 then redis.call('HDEL', key, unpack(freed)) end
if outlives then expire_at(state[3]) end
return answer
