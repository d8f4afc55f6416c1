-- Reads the game and changes nothing. `question`, `agent` and `area` are set by the line that is sent before this.
local character = storage.agent_characters[agent]
local surface, force = character.surface, character.force
local answers = {}

local function stands_on_the_ground(entity)
  local layers = entity.prototype.collision_mask.layers
  return layers.object or layers.item
end

local function describe(entity)
  local row = {name = entity.name, x = entity.position.x, y = entity.position.y}
  row.unit, row.direction = entity.unit_number, entity.direction
  if entity.type == "assembling-machine" then
    local recipe = entity.get_recipe()
    row.recipe = recipe and recipe.name
  elseif entity.type == "underground-belt" then
    row.tunnel, row.partner = entity.belt_to_ground_type, entity.neighbours and entity.neighbours.unit_number
  elseif entity.type == "electric-pole" then
    row.network = entity.electric_network_id
  elseif entity.type == "generator" or entity.type == "solar-panel" then
    row.feeds = entity.electric_network_id
  elseif entity.type == "splitter" then
    local filter = entity.splitter_filter
    row.filter = filter and filter.name
    row.input, row.output = entity.splitter_input_priority, entity.splitter_output_priority
  elseif entity.type == "inserter" and entity.use_filters then
    local filter = entity.get_filter(1)
    row.filter = filter and filter.name
  end
  return row
end

function answers.scene()
  local own, obstacles, litter = {}, {}, {}
  local found = surface.find_entities_filtered{area = area, type = {"resource", "character"}, invert = true}
  for _, entity in ipairs(found) do
    if entity.type == "item-entity" then
      litter[#litter + 1] = {entity.stack.name, entity.position.x, entity.position.y}
    elseif stands_on_the_ground(entity) then
      local box = entity.bounding_box
      local low, high = box.left_top, box.right_bottom
      local turned = (box.orientation or 0) % 0.25 ~= 0 and 1 or 0
      local row = entity.force.name == force.name and describe(entity) or {name = entity.name}
      row.box = {low.x - turned, low.y - turned, high.x + turned, high.y + turned}
      table.insert(row.unit and own or obstacles, row)
    end
  end
  return {own = own, obstacles = obstacles, litter = litter}
end

function answers.cargo()
  local rows = {}
  for _, entity in ipairs(surface.find_entities_filtered{area = area, type = {"transport-belt", "pipe"}}) do
    local row = {entity.position.x, entity.position.y}
    if entity.type == "pipe" then
      for fluid in pairs(entity.get_fluid_contents()) do table.insert(row, fluid) end
    else
      for lane = 1, 2 do
        local line = entity.get_transport_line(lane)
        for _, held in ipairs(line.get_contents()) do table.insert(row, held.name) end
      end
    end
    if #row > 2 then table.insert(rows, row) end
  end
  return {rows = rows}
end

function answers.terrain()
  local resources, water = {}, {}
  for _, entity in ipairs(surface.find_entities_filtered{area = area, type = "resource"}) do
    resources[#resources + 1] = {entity.name, entity.position.x, entity.position.y, entity.amount}
  end
  for _, tile in ipairs(surface.find_tiles_filtered{area = area, collision_mask = "water_tile"}) do
    water[#water + 1] = {tile.name, tile.position.x, tile.position.y}
  end
  return {resources = resources, water = water}
end

function answers.state()
  return {x = character.position.x, y = character.position.y, tick = game.tick, paused = game.tick_paused}
end

function answers.research()
  local recipes = {}
  for name, recipe in pairs(force.recipes) do recipes[name] = recipe.enabled end
  return {
    recipes = recipes,
    hands = {force.inserter_stack_size_bonus, force.bulk_inserter_capacity_bonus},
    mining = force.mining_drill_productivity_bonus,
  }
end

function answers.production()
  local made = {}
  local items, fluids = force.get_item_production_statistics(surface), force.get_fluid_production_statistics(surface)
  for _, statistics in ipairs{items, fluids} do
    for name, count in pairs(statistics.input_counts) do made[name] = count end
  end
  return {tick = game.tick, made = made}
end

rcon.print(helpers.table_to_json(answers[question]()))
