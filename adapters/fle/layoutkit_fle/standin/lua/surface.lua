-- LuaSurface and `game`: searching the map, the build check and the pathfinder's requests.
local host, stub = ...

local surface = {request_to_generate_chunks = stub.nothing, force_generate_chunk_requests = stub.nothing}
local EVERYWHERE = {-1e6, -1e6, 1e6, 1e6}

local function box_of(filter)
  if filter.area then
    local left, top = stub.point(filter.area.left_top or filter.area[1])
    return {left, top, stub.point(filter.area.right_bottom or filter.area[2])}
  end
  if not filter.position then return EVERYWHERE end
  local radius, x, y = filter.radius or 0, stub.point(filter.position)
  return {x - radius, y - radius, x + radius, y + radius}
end

function surface.find_entities_filtered(filter)
  local names, types = filter.name and stub.set_of(filter.name), filter.type and stub.set_of(filter.type)
  local force = type(filter.force) == "table" and filter.force.name or filter.force
  local box, found = box_of(filter), {}
  local function wanted(state)
    if filter.radius then
      local x, y = stub.point(filter.position)
      if (state.x - x) ^ 2 + (state.y - y) ^ 2 > filter.radius ^ 2 then return false end
    end
    local matches = (not names or names[state.name]) and (not types or types[state.type])
      and (not force or state.force.name == force)
      and (not filter.collision_mask or state.prototype.collision_mask.layers[filter.collision_mask])
    return not matches == (filter.invert == true)
  end
  for index, state in ipairs(stub.touching(box, wanted)) do
    if index <= (filter.limit or index) then found[index] = state.entity end
  end
  return found
end

function surface.find_entity(name, position)
  return surface.find_entities_filtered{name = name, position = position}[1]
end

function surface.get_tile(x, y)
  return {name = stub.tile_name(x, y), position = {x = math.floor(x), y = math.floor(y)}}
end

-- Only water is ever found.
function surface.find_tiles_filtered(filter)
  local box, found, names = box_of(filter), {}, filter.name and stub.set_of(filter.name)
  for x, column in pairs(host.tiles) do
    for y, name in pairs(column) do
      if box[1] <= x and x < box[3] and box[2] <= y and y < box[4] and (not names or names[name]) then
        found[#found + 1] = surface.get_tile(x, y)
      end
    end
  end
  return found
end

-- An offshore pump needs open water three tiles wide and two deep.
local function faces_water(x, y, direction)
  local dx, dy = table.unpack(stub.steps[direction])
  for ahead = 1, 2 do
    for aside = -1, 1 do
      if stub.tile_name(x + dx * ahead + dy * aside, y + dy * ahead + dx * aside) ~= "water" then return false end
    end
  end
  return true
end

function surface.can_place_entity(spec)
  local kind, direction = prototypes.entity[spec.name], spec.direction or 0
  direction = direction - direction % 4
  local x, y = stub.snapped(kind, spec.position, direction)
  if kind.type == "mining-drill" and not stub.ore_under(kind, x, y) then return false end
  if kind.type == "offshore-pump" and (stub.is_wet{x, y, x, y} or not faces_water(x, y, direction)) then
    return false
  end
  return not stub.collides(kind, stub.box(kind, x, y, direction))
end

surface.create_entity, surface.can_fast_replace = stub.create, stub.nothing

function surface.find_non_colliding_position(name, position, radius)
  local x, y = stub.snapped(prototypes.entity[name], position, 0)
  for ring = 0, radius do
    for dx = -ring, ring do
      for dy = -ring, ring, math.abs(dx) == ring and 1 or 2 * ring do
        local spot = {x = x + dx, y = y + dy}
        if surface.can_place_entity{name = name, position = spot} then return spot end
      end
    end
  end
end

local requests, last_request = {}, 0

function surface.request_path(request)
  last_request = last_request + 1
  requests[last_request] = request
  return last_request
end

local function path_for(request)
  local half, through_own = request.bounding_box[2][1], request.pathfind_flags.allow_paths_through_own_entities
  local function in_the_way(state)
    return state.prototype.collision_mask.layers.object and not (through_own and state.force == stub.force)
  end
  local function is_free(x, y)
    local box = {x + 0.5 - half, y + 0.5 - half, x + 0.5 + half, y + 0.5 + half}
    return not stub.is_wet(box) and #stub.touching(box, in_the_way) == 0
  end
  return host.find_path(request.start.x, request.start.y, request.goal.x, request.goal.y, is_free)
end

-- Paths arrive only once the game has run on.
function stub.pass(ticks)
  game.tick = game.tick + ticks
  stub.drop_litter()
  for id, request in pairs(requests) do
    requests[id] = nil
    stub.handlers[defines.events.on_script_path_request_finished]{id = id, path = path_for(request)}
  end
end

game = {
  tick = 0, speed = 1, tick_paused = false, players = {}, surfaces = {surface},
  forces = {player = stub.force},
  map_settings = {enemy_expansion = {}, enemy_evolution = {}},
  print = stub.nothing, reset_game_state = stub.nothing,
  create_inventory = function() return {destroy = stub.nothing} end,
}
setmetatable(game.forces, {__index = {enemy = {kill_all_units = stub.nothing}}})

for _, spec in ipairs(host.scenery) do stub.create(spec) end
