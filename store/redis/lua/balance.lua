-- The arithmetic of limit.Balance, on one counter at a time. The counter lives in the locals below,
-- since a table for each would cost more than deciding it. Every number is a whole one under 2^53.
local pack, unpack_bytes, floor, min, max = struct.pack, struct.unpack, math.floor, math.min, math.max

local FIXED, SLIDING, LEAKY = 2, 3, 4
local MAX_UNITS, SLIDING_STEPS, EXACT = 1000000000, 60, 2 ^ 53
local MARK, MARK_BYTES = '<dI4', 12

-- marks is still packed, and marked is the sum of its units. Until held_until, only the replica
-- held_by may move the counter to another rule.
local at, used, part, excess_until, excess, held_until, held_by, marked, marks

local rules = {}

local function parse_rule(text)
  local algorithm, quota, units, period, burst, max_wait = unpack_bytes('<BBI4dI4d', text)
  local rule = {
    text = text, algorithm = algorithm, bucket = algorithm ~= FIXED and algorithm ~= SLIDING, quota = quota == 1,
    units = units, period = period, burst = burst, max_wait = max_wait,
  }
  rules[text] = rule
  return rule
end

-- (a*b + c) / d and its remainder. Beyond 2^53 it is long multiplication, nine bits of b at a time,
-- which is exact for d under 2^43. A quotient beyond 2^53 is only ever compared.
local function mul_add_div(a, b, c, d)
  local x = a * b + c
  if x < EXACT then
    local q = floor(x / d)
    return q, x - q * d
  end
  local rest, q, r = a % d, 0, 0
  for shift = 45, 0, -9 do
    x = r * 512 + rest * (floor(b / 2 ^ shift) % 512)
    q, r = q * 512 + floor(x / d), x % d
  end
  return q + floor(a / d) * b + floor((r + c) / d), (r + c) % d
end

-- A batch says where its own fixed windows end: at an edge and then at another, or by the zone's
-- offset before and after an edge. Nothing opens a window under any other rule.
local function window_end(rule)
  if rule.calendar then
    return at < rule.edge and rule.edge or rule.after
  end
  local offset = at < rule.edge and rule.before or rule.after
  return (floor((at + offset) / rule.period) + 1) * rule.period - offset
end

-- What is left of some use after a time, in a bucket or the newest window.
local function drain(rule, units, progress, from, to)
  if not rule.bucket then
    if progress > to then return units, progress end
  elseif (to - from) * rule.units < (units + 1) * rule.period then
    local refilled, rest = mul_add_div(to - from, rule.units, progress, rule.period)
    if refilled < units then return units - refilled, rest end
  end
  return 0, 0
end

local function advance(rule, to)
  if to <= at then return end
  if marks ~= '' then
    local first = 1
    while first < #marks do
      local expires, units = unpack_bytes(MARK, marks, first)
      if expires > to then break end
      used, marked, first = used - units, marked - units, first + MARK_BYTES
    end
    if first > 1 then marks = marks:sub(first) end
  end
  if excess_until <= to then excess_until, excess = 0, 0 end
  if used > 0 then used, part = drain(rule, used, part, at, to) end
  at = to
end

-- Loads a stored value, or false, as of a moment. It returns the rule that the value is kept under.
local function load(value, now)
  if not value then
    at, used, part, excess_until, excess, held_until, held_by, marked, marks = now, 0, 0, 0, 0, 0, 0, 0, ''
    return
  end
  local text, rest
  at, used, part, text, rest = unpack_bytes('<dddBc0', value)
  if rest > #value then
    excess_until, excess, held_until, held_by, marked, marks = 0, 0, 0, 0, 0, ''
  else
    excess_until, excess, held_until, held_by, marked, rest = unpack_bytes('<ddddd', value, rest)
    marks = value:sub(rest)
  end
  local rule = rules[text] or parse_rule(text)
  if at > now then at = now end -- Only a value from a backup can be ahead.
  advance(rule, now)
  return rule
end

local function store(rule)
  local text = rule.text
  if marks == '' and excess == 0 and held_until <= at then
    return pack('<dddBc0', at, used, part, #text, text)
  end
  return pack('<dddBc0ddddd', at, used, part, #text, text, excess_until, excess, held_until, held_by, marked) .. marks
end

-- The most units that may be ahead of a request in a leaky bucket.
local function longest_queue(rule)
  return (mul_add_div(rule.max_wait, rule.units, part, rule.period))
end

local function fits(rule, cost, headroom)
  local taken = used > 0 and used + headroom or 0
  return taken + cost <= rule.burst and (rule.algorithm ~= LEAKY or taken <= longest_queue(rule))
end

local function spend(rule, units)
  if units <= 0 then return end
  if rule.bucket then
    used = used + units
  elseif rule.algorithm == FIXED then
    if used == 0 then part = window_end(rule) end
    used = min(used + units, MAX_UNITS)
  else
    local expires = at + rule.period
    local same_step = part == expires or
      rule.units > SLIDING_STEPS and expires - part <= expires % floor(rule.period / SLIDING_STEPS)
    if used > 0 and not same_step then
      marks, marked = marks .. pack(MARK, part, used - marked), used
    end
    used, part = used + units, expires
  end
end

-- Spends what the rule has room for, and returns the rest.
local function spend_fitting(rule, units)
  local fitting = rule.quota and units or max(0, min(units, rule.burst - used))
  spend(rule, fitting)
  return units - fitting
end

-- Spends units that were admitted under another rule, or without Redis.
local function charge(rule, units)
  local rest = spend_fitting(rule, units)
  if rest > 0 then
    excess_until, excess = max(excess_until, at + rule.period), min(excess + rest, MAX_UNITS)
  end
end

local function unmark(expires, units)
  if expires <= at then return end
  for first = 1, #marks, MARK_BYTES do
    local its_end, its_units = unpack_bytes(MARK, marks, first)
    if its_end >= expires then
      units = min(units, its_units)
      marks = marks:sub(1, first - 1) .. pack(MARK, its_end, its_units - units) .. marks:sub(first + MARK_BYTES)
      used, marked = used - units, marked - units
      return
    end
  end
  used = used - min(units, used - marked)
  if used == 0 then part, marked, marks = 0, 0, '' end
end

local function refund(rule, cost, then_at, then_used, then_part)
  if rule.algorithm == SLIDING then return unmark(then_part, cost) end
  if then_at < at then then_used = drain(rule, then_used, then_part, then_at, at) end
  used = max(0, used - min(cost, then_used))
  if used == 0 or rule.bucket and 0 < then_used and then_used <= cost then part = 0 end
end

local function shift_marks(rule, shift)
  local moved, now = {}, at
  for first = 1, #marks, MARK_BYTES do
    local expires, units = unpack_bytes(MARK, marks, first)
    moved[#moved + 1] = pack(MARK, expires + shift, units)
  end
  at, part, marks = now - 1, part + shift, table.concat(moved)
  advance(rule, now)
end

local function convert(from, to)
  local old_part, old_until, old_excess = part, excess_until, excess
  local total = min(used + excess, MAX_UNITS)
  local carried, keeps_marks = total, false
  excess_until, excess = 0, 0
  if from.algorithm == SLIDING and to.algorithm == SLIDING then
    local any = used > 0
    if any then shift_marks(to, to.period - from.period) end
    keeps_marks = any and (used <= to.burst or to.period >= from.period)
    carried = keeps_marks and old_excess or used + old_excess
  end
  if not keeps_marks then used, part, marked, marks = 0, 0, 0, '' end
  spend_fitting(to, carried)
  if from.bucket and to.bucket and used > 0 then
    part = mul_add_div(old_part, to.period, 0, from.period)
  end
  if used < total then
    excess_until, excess = old_until, total - used
    if excess > old_excess then
      excess_until = max(old_until, from.bucket and at + from.period or old_part)
    end
  end
end
