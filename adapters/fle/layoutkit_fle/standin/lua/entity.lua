-- LuaEntity. Scripts get a proxy; its `state` holds the facts, and the two tables below give the game's names for them.
local host, stub = ...

local properties, methods = {}, {}
local serial = 0
stub.droppers = {}

local function offset(state, vector)
  if not vector then return nil end
  local x, y = vector[1], vector[2]
  for _ = 4, state.direction, 4 do x, y = -y, x end
  return {x = state.x + x, y = state.y + y}
end

local function uses_fluid(recipe)
  for _, amounts in ipairs{recipe.ingredients, recipe.products} do
    for _, amount in ipairs(amounts) do
      if amount.type == "fluid" then return true end
    end
  end
end

-- An assembler keeps a direction only while its recipe has a fluid.
local function kept_direction(state, direction)
  local facings = state.prototype.facings
  if state.prototype.hides_fluid_boxes and not (state.recipe and uses_fluid(state.recipe)) then facings = 1 end
  return direction % (4 * facings)
end

function stub.snapped(kind, position, direction)
  local x, y = stub.point(position)
  if not kind.tile_width then return x, y end
  local width, height = kind.tile_width, kind.tile_height
  if direction % 8 == 4 then width, height = height, width end
  return math.floor(x - width / 2 + 0.5) + width / 2, math.floor(y - height / 2 + 0.5) + height / 2
end

local function change(state, fields)
  if state.unit_number and not state.pockets then host.changed() end
  stub.remove(state)
  for key, value in next, fields do state[key] = value end
  stub.add(state)
end

function properties.position(state) return {x = state.x, y = state.y} end

function properties.bounding_box(state)
  return {left_top = {x = state.box[1], y = state.box[2]}, right_bottom = {x = state.box[3], y = state.box[4]}}
end

function properties.orientation(state) return state.direction / 16 end

function properties.pickup_position(state) return offset(state, state.prototype.pickup) end

function properties.drop_position(state) return offset(state, state.prototype.drop) end

function properties.belt_to_ground_type(state) return state.tunnel end

-- FLE reads this only to describe an entity, as it does after placing one.
function properties.health()
  if stub.is_placing and host.loses_replies() then error("The entity could not be described.") end
  return 100
end

function properties.surface() return game.surfaces[1] end

function properties.energy(state) return state.prototype.electric and stub.network_of(state) and 1 or 0 end

function properties.status(state)
  return state.unit_number and defines.entity_status[host.status(state.unit_number)]
end

function properties.neighbours(state)
  local partner = state.tunnel and stub.partner(state)
  return partner and partner.entity
end

function properties.burner(state)
  return state.prototype.burner and {inventory = stub.inventory_of(state, defines.inventory.fuel)} or nil
end

function stub.ore_under(kind, x, y)
  local reach = kind.mining_drill_radius
  return stub.touching({x - reach, y - reach, x + reach, y + reach}, function(other)
    return kind.resource_categories[other.prototype.resource_category]
  end)[1]
end

function properties.mining_target(state)
  local ore = stub.ore_under(state.prototype, state.x, state.y)
  return ore and ore.entity
end

function properties.fluidbox(state)
  local boxes = {get_pipe_connections = function() return {} end, get_fluid_segment_contents = stub.nothing}
  function boxes.get_fluid_segment_id() return state.serial end
  if state.prototype.fluid_boxes > 0 then
    for name, amount in pairs(host.contents(state.unit_number, "stock")) do
      if prototypes.fluid[name] then table.insert(boxes, {name = name, amount = amount, temperature = 15}) end
    end
  end
  return setmetatable(boxes, {__len = function() return state.prototype.fluid_boxes end})
end

properties.belt_neighbours, properties.electric_network_id = stub.belt_neighbours, stub.network_of
methods.get_inventory, methods.get_transport_line = stub.inventory_of, stub.transport_line

function methods.get_main_inventory(state) return stub.inventory_of(state, defines.inventory.character_main) end

function methods.get_output_inventory(state) return stub.inventory_of(state, defines.inventory.crafter_output) end

-- Products come first.
local function inventories(state)
  local all = {}
  for index = defines.inventory.crafter_output, defines.inventory.chest, -1 do
    all[#all + 1] = stub.inventory_of(state, index)
  end
  return ipairs(all)
end

function methods.get_item_count(state, name)
  local count = 0
  for _, inventory in inventories(state) do count = count + inventory.get_item_count(name) end
  return count
end

function methods.insert(state, stack)
  local inventory = stub.inventory_for(state, stack.name)
  return inventory and inventory.insert(stack) or 0
end

function methods.remove_item(state, stack)
  local removed = 0
  for _, inventory in inventories(state) do
    removed = removed + inventory.remove{name = stack.name, count = stack.count - removed}
  end
  return removed
end

function methods.clear_items_inside(state)
  for _, inventory in inventories(state) do inventory.clear() end
end

function methods.get_fluid_contents(state)
  local fluids = {}
  for name, amount in pairs(host.contents(state.unit_number, "stock")) do
    fluids[name] = prototypes.fluid[name] and amount
  end
  return fluids
end

function methods.clear_fluid_inside(state)
  for name, amount in pairs(host.contents(state.unit_number, "stock")) do
    if prototypes.fluid[name] then host.take(state.unit_number, "stock", name, amount) end
  end
end

function methods.get_recipe(state) return state.type == "furnace" and stub.furnace_recipe(state) or state.recipe end

function methods.set_recipe(state, name)
  local recipe = prototypes.recipe[name]
  if not state.prototype.crafting_categories[recipe.category] then error("This machine cannot craft " .. name) end
  change(state, {recipe = recipe})
  state.direction = kept_direction(state, state.direction)
end

function methods.set_filter(state, _, name) change(state, {filter = name}) end

function methods.get_filter(state, slot) return slot == 1 and state.filter and {name = state.filter} or nil end

function methods.teleport(state, position)
  local x, y = stub.snapped(state.prototype, position, state.direction)
  local box = stub.box(state.prototype, x, y, state.direction)
  if state.prototype.is_belt or stub.collides(state.prototype, box, state) then return false end
  if x ~= state.x or y ~= state.y then change(state, {x = x, y = y}) end
  return true
end

function methods.can_be_destroyed() return true end

function methods.destroy(state)
  if state.unit_number and not state.pockets then host.changed() end
  if state.type == "electric-pole" then stub.unwire(state) end
  stub.remove(state)
  state.valid, stub.droppers[state.serial] = false, nil
  return true
end

function methods.mine(state)
  state.amount = state.amount - 1
  return state.amount > 0 or methods.destroy(state)
end

local function proxy(state)
  return setmetatable({}, {
    __index = function(_, key)
      if not state.valid and key ~= "valid" then error("LuaEntity API call when LuaEntity was invalid.") end
      if properties[key] then return properties[key](state) end
      if methods[key] then return function(...) return methods[key](state, ...) end end
      return state[key]
    end,
    __newindex = function(_, key, value)
      -- Turning an underground belt never changes an entrance into an exit.
      if key == "direction" then change(state, {direction = kept_direction(state, value)}) else state[key] = value end
    end,
  })
end

function stub.create(spec)
  local kind = prototypes.entity[spec.name] or error("Unknown entity name: " .. spec.name)
  serial = serial + 1
  local state = {
    name = kind.name, type = kind.type, prototype = kind, serial = serial, valid = true, minable = true,
    force = spec.force and stub.force or stub.neutral, unit_number = spec.force and serial, amount = spec.amount,
    stack = spec.stack, active = true, electric_buffer_size = 1, electric_network_statistics = {input_counts = {}},
    tunnel = kind.type == "underground-belt" and (spec.type or "input") or nil,
  }
  state.direction = kept_direction(state, spec.direction or 0)
  state.x, state.y = stub.snapped(kind, kind.type == "character" and host.spawn or spec.position, state.direction)
  state.entity = proxy(state)
  if kind.type == "character" then
    state.pockets, state.color = stub.pockets(), {r = 1, g = 0.5, b = 0, a = 1}
    state.reach_distance, state.resource_reach_distance, state.character_running_speed = 10, 2.7, 0.15
  elseif spec.force then
    host.changed()
  end
  stub.add(state)
  if kind.type == "electric-pole" then stub.wire(state) end
  if kind.type == "inserter" or kind.type == "mining-drill" then stub.droppers[serial] = state end
  return state.entity
end
