-- Where things stand: an index by area, collisions, tunnels and pole networks.
local host, stub = ...

local CELL, AUTO_WIRES = 4, 5
local everything, cells, poles = {}, {}, {}
local networks_known = false

stub.steps = {[0] = {0, -1}, [4] = {1, 0}, [8] = {0, 1}, [12] = {-1, 0}}

function stub.box(kind, x, y, direction)
  local low, high = kind.collision_box.left_top, kind.collision_box.right_bottom
  local left, top, right, bottom = low.x, low.y, high.x, high.y
  for _ = 4, direction, 4 do left, top, right, bottom = -bottom, left, -top, right end
  return {x + left, y + top, x + right, y + bottom}
end

local function each_cell(box, visit)
  for x = math.floor(box[1] / CELL), math.floor(box[3] / CELL) do
    for y = math.floor(box[2] / CELL), math.floor(box[4] / CELL) do visit(x * 65536 + y) end
  end
end

function stub.add(state)
  state.box = stub.box(state.prototype, state.x, state.y, state.direction)
  everything[state] = true
  each_cell(state.box, function(key)
    cells[key] = cells[key] or {}
    cells[key][state] = true
  end)
end

function stub.remove(state)
  everything[state] = nil
  each_cell(state.box, function(key) cells[key][state] = nil end)
end

local function older(a, b) return a.serial < b.serial end

-- The oldest come first, so that FLE's place_entity returns a neighbour whenever it can.
function stub.touching(box, wanted)
  local found, seen = {}, {}
  local function consider(states)
    for state in next, states do
      local other = state.box
      if other[1] <= box[3] and box[1] <= other[3] and other[2] <= box[4] and box[2] <= other[4] then
        if not seen[state] and wanted(state) then found[#found + 1], seen[state] = state, true end
      end
    end
  end
  if (box[3] - box[1]) * (box[4] - box[2]) > 4000 then
    consider(everything)
  else
    each_cell(box, function(key) if cells[key] then consider(cells[key]) end end)
  end
  table.sort(found, older)
  return found
end

function stub.tile_name(x, y)
  local column = host.tiles[math.floor(x)]
  return column and column[math.floor(y)] or "grass-1"
end

function stub.is_wet(box)
  for x = math.floor(box[1]), math.floor(box[3]) do
    for y = math.floor(box[2]), math.floor(box[4]) do
      if stub.tile_name(x, y) ~= "grass-1" then return true end
    end
  end
  return false
end

-- Boxes that only touch do not collide. An offshore pump's reaches out over the water.
function stub.collides(kind, box, ignored)
  local inner = {box[1] + 1e-6, box[2] + 1e-6, box[3] - 1e-6, box[4] - 1e-6}
  return kind.type ~= "offshore-pump" and stub.is_wet(inner) or #stub.touching(inner, function(other)
    for layer in next, kind.collision_mask.layers do
      if other ~= ignored and other.prototype.collision_mask.layers[layer] then return true end
    end
  end) > 0
end

local function belt_at(state, direction, distance)
  local x, y = state.x + stub.steps[direction][1] * distance, state.y + stub.steps[direction][2] * distance
  return stub.touching({x, y, x, y}, function(other) return other.prototype.is_belt end)[1]
end

-- The nearest end of the same tier on the line takes the pairing, or breaks it.
function stub.partner(state)
  local towards = state.tunnel == "input" and state.direction or (state.direction + 8) % 16
  for distance = 1, state.prototype.max_underground_distance do
    local other = belt_at(state, towards, distance)
    if other and other.name == state.name and other.direction % 8 == state.direction % 8 then
      return other.direction == state.direction and other.tunnel ~= state.tunnel and other or nil
    end
  end
end

local function fed_by(state)
  local ahead = state.tunnel ~= "input" and belt_at(state, state.direction, 1)
  if not ahead or (ahead.direction + 8) % 16 == state.direction then return nil end
  return not (ahead.tunnel == "output" and ahead.direction == state.direction) and ahead or nil
end

function stub.belt_neighbours(state)
  local inputs, ahead = {}, fed_by(state)
  for direction = 0, 12, 4 do
    local other = belt_at(state, direction, 1)
    if other and fed_by(other) == state then inputs[#inputs + 1] = other.entity end
  end
  return {inputs = inputs, outputs = {ahead and ahead.entity}}
end

local function around(state, reach) return {state.x - reach, state.y - reach, state.x + reach, state.y + reach} end

-- A new pole takes a few wires, to the nearest poles, and none that would close a triangle.
function stub.wire(pole)
  local function distance(other) return math.sqrt((other.x - pole.x) ^ 2 + (other.y - pole.y) ^ 2) end
  local near = stub.touching(around(pole, pole.prototype.wire_reach), function(other)
    return poles[other] and distance(other) <= math.min(pole.prototype.wire_reach, other.prototype.wire_reach)
  end)
  table.sort(near, function(a, b) return distance(a) < distance(b) or distance(a) == distance(b) and older(a, b) end)
  poles[pole], networks_known = {}, false
  for _, other in ipairs(near) do
    local wanted = table_size(poles[pole]) < AUTO_WIRES
    for wired in next, poles[pole] do wanted = wanted and not poles[wired][other] end
    if wanted then poles[pole][other], poles[other][pole] = true, true end
  end
end

function stub.unwire(pole)
  for other in next, poles[pole] do poles[other][pole] = nil end
  poles[pole], networks_known = nil, false
end

local function number_networks()
  for pole in next, poles do pole.network = nil end
  for first in next, poles do
    local queue = {not first.network and first or nil}
    for _, pole in ipairs(queue) do
      pole.network = first.serial
      for other in next, poles[pole] do
        if not other.network then other.network, queue[#queue + 1] = first.serial, other end
      end
    end
  end
  networks_known = true
end

function stub.network_of(state)
  if not networks_known then number_networks() end
  if poles[state] or not state.prototype.electric then return state.network end
  local pole = stub.touching(around(state, 12), function(other)
    if not poles[other] then return false end
    local supply, box = around(other, other.prototype.supply_distance), state.box
    return supply[1] < box[3] and box[1] < supply[3] and supply[2] < box[4] and box[2] < supply[4]
  end)[1]
  return pole and pole.network
end
