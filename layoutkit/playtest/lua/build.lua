-- Pastes the blueprint as a player would, and stops unless the game has built just what the plan holds.
local build = {}

local BUFFER_JOULES = 1e13

local function fail(format, ...) error("[layoutkit] " .. string.format(format, ...), 0) end

local function named(wanted) return string.format("the %s at (%g, %g)", wanted.name, wanted.x, wanted.y) end

local function key(name, x, y)
  return string.format("%s %d %d", name, math.floor(2 * x + 0.5), math.floor(2 * y + 0.5))
end

local function moved(x, y) return {x + storage.dx, y + storage.dy} end

local function check_mods(rig)
  local expected = {}
  for _, name in ipairs(rig.mods) do
    expected[name] = true
    if not script.active_mods[name] then fail("The game did not load %s, which the plan needs.", name) end
  end
  for name in pairs(script.active_mods) do
    if not expected[name] and name ~= "core" then fail("The game loaded %s, which the plan was not made for.", name) end
  end
end

local function new_surface(name, rig)
  local surface = game.create_surface(name)
  surface.generate_with_lab_tiles = true
  surface.ignore_surface_conditions = true
  surface.always_day = true
  surface.request_to_generate_chunks({0, 0}, rig.chunk_radius)
  surface.force_generate_chunk_requests()
  return surface
end

-- Researching everything would give full hands and stacked belts, which hide shortfalls.
function build.set_research(rig)
  local force = storage.force
  force.inserter_stack_size_bonus = rig.hand_bonus
  force.bulk_inserter_capacity_bonus = rig.bulk_hand_bonus
  force.belt_stack_size_bonus = rig.belt_stack_bonus
  force.mining_drill_productivity_bonus = rig.mining_productivity
  for name, bonus in pairs(rig.recipe_productivity) do force.recipes[name].productivity_bonus = bonus end
  if force.inserter_stack_size_bonus ~= rig.hand_bonus or force.bulk_inserter_capacity_bonus ~= rig.bulk_hand_bonus then
    fail("The game did not take the plan's inserter research.")
  end
  if rig.technology and not force.current_research and not force.add_research(rig.technology) then
    fail("The game did not start the research for the labs.")
  end
end

local function paste(stack, surface)
  return stack.build_blueprint{
    surface = surface, force = storage.force, position = {0, 0}, build_mode = defines.build_mode.forced,
  }
end

-- The game centres a paste in its own way, so a trial shows where the first entity of one kind lands.
local function find_offset(rig, stack)
  local x, y
  for _, ghost in pairs(paste(stack, new_surface("trial", rig))) do
    local position = ghost.position
    if ghost.ghost_name == rig.anchor.name and (not x or position.x < x or position.x == x and position.y < y) then
      x, y = position.x, position.y
    end
    ghost.destroy()
  end
  if not x then fail("The game did not paste %s.", named(rig.anchor)) end
  storage.dx, storage.dy = x - rig.anchor.x, y - rig.anchor.y
end

local function lay_ground(rig, surface)
  local tiles = {}
  for index, spot in ipairs(rig.water) do tiles[index] = {name = "water", position = moved(spot.x, spot.y)} end
  surface.set_tiles(tiles)
  for _, spot in ipairs(rig.resources) do
    surface.create_entity{name = spot.name, position = moved(spot.x, spot.y), amount = spot.amount}
  end
end

-- A blueprint only asks for its modules and fuel.
local function deliver(proxy, entity)
  for _, request in pairs(proxy.insert_plan) do
    for _, slot in pairs(request.items.in_inventory or {}) do
      local inventory = entity.get_inventory(slot.inventory)
      local items = {name = request.id.name, quality = request.id.quality, count = slot.count or 1}
      if not inventory or inventory.insert(items) == 0 then
        fail("The %s takes no %s.", entity.name, request.id.name)
      end
    end
  end
  proxy.destroy()
end

local function compare(wanted, entity)
  if wanted.recipe then
    local recipe = entity.get_recipe()
    if not recipe or recipe.name ~= wanted.recipe then fail("In the game %s lost its recipe.", named(wanted)) end
  end
  if (entity.direction - wanted.direction) % (4 * wanted.facings) ~= 0 then
    fail("In the game %s faces %d, not %d.", named(wanted), entity.direction, wanted.direction)
  end
  if wanted.mirror and not entity.mirroring then fail("In the game %s is not mirrored.", named(wanted)) end
  if wanted.tunnel and entity.belt_to_ground_type ~= wanted.tunnel then
    fail("In the game %s is not an %s.", named(wanted), wanted.tunnel)
  end
end

local function build_entities(rig, stack, surface)
  local ghosts = {}
  for _, ghost in pairs(paste(stack, surface)) do
    ghosts[key(ghost.ghost_name, ghost.position.x - storage.dx, ghost.position.y - storage.dy)] = ghost
  end
  storage.entities = {}
  for index, wanted in ipairs(rig.entities) do
    local ghost = ghosts[key(wanted.name, wanted.x, wanted.y)]
    if not ghost then fail("The game did not paste %s.", named(wanted)) end
    local _, entity, proxy = ghost.revive()
    if not entity then fail("The game did not build %s.", named(wanted)) end
    if proxy then deliver(proxy, entity) end
    storage.entities[index] = entity
  end
  for index, wanted in ipairs(rig.entities) do compare(wanted, storage.entities[index]) end
  for _, wanted in ipairs(rig.belts) do
    local entity = surface.create_entity{
      name = wanted.name, position = moved(wanted.x, wanted.y), direction = wanted.direction, force = storage.force,
    }
    storage.entities[#storage.entities + 1] = entity or fail("The game did not build %s.", named(wanted))
  end
end

-- A source has no collision box, so it stands on a pole, where it is surely in reach.
local function connect_power(rig, surface)
  local seen = {}
  storage.sources, storage.networks = {}, 0
  for _, entity in ipairs(storage.entities) do
    if entity.type == "electric-pole" and not seen[entity.electric_network_id] then
      seen[entity.electric_network_id], storage.networks = true, storage.networks + 1
      if rig.supply_power then
        local name = "hidden-electric-energy-interface"
        local source = surface.create_entity{name = name, position = entity.position, force = storage.force}
        source.electric_buffer_size = BUFFER_JOULES
        storage.sources[#storage.sources + 1] = source
      end
    end
  end
end

local function give_starter(rig)
  for _, charge in ipairs(rig.starter) do
    local entity, given = storage.entities[charge.entity], 0
    if charge.fluid then
      given = entity.insert_fluid{name = charge.name, amount = charge.amount, temperature = charge.temperature}
    else
      given = entity.insert{name = charge.name, quality = charge.quality, count = charge.amount}
    end
    if given == 0 then fail("In the game %s takes no %s.", named(rig.entities[charge.entity]), charge.name) end
  end
end

function build.all(rig)
  check_mods(rig)
  local force = game.create_force("playtest")
  force.enable_all_recipes()
  storage.force = force
  build.set_research(rig)
  local stack = game.create_inventory(1)[1]
  stack.set_stack{name = "blueprint"}
  if stack.import_stack(rig.blueprint) ~= 0 then fail("The game could not import all of the blueprint.") end
  find_offset(rig, stack)
  local surface = new_surface("playtest", rig)
  storage.surface = surface
  lay_ground(rig, surface)
  build_entities(rig, stack, surface)
  connect_power(rig, surface)
  give_starter(rig)
end

function build.keep_running(rig, ticks)
  for _, source in ipairs(storage.sources) do source.energy = BUFFER_JOULES end
  if ticks % 60 ~= 0 then return end
  for _, index in ipairs(rig.silos) do
    local entity = storage.entities[index]
    if entity.rocket_silo_status == defines.rocket_silo_status.rocket_ready then entity.launch_rocket() end
  end
end

return build
