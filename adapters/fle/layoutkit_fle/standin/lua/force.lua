-- The player's force: its research and its production statistics.
local host, stub = ...

local function statistics()
  local made, used = {}, {}
  local function copy(counts)
    local whole = {}
    for name, count in next, counts do whole[name] = math.floor(count + 1e-6) end
    return whole
  end
  local methods = {
    clear = function() made, used = {}, {} end,
    on_flow = function(name, count)
      local counts = count > 0 and made or used
      counts[name] = (counts[name] or 0) + math.abs(count)
    end,
  }
  return setmetatable(methods, {__index = function(_, key)
    host.catch_up()
    return key == "input_counts" and copy(made) or key == "output_counts" and copy(used) or nil
  end})
end

local items, fluids = statistics(), statistics()

function stub.count_production(name, amount) (prototypes.fluid[name] and fluids or items).on_flow(name, amount) end

local force = {name = "player", technologies = {}, research_queue = {}, recipes = prototypes.recipe}

function force.get_item_production_statistics() return items end

function force.get_fluid_production_statistics() return fluids end

local function grant(share)
  for bonus, value in next, host.research do force[bonus] = value * share end
  for _, recipe in next, force.recipes do recipe.enabled = share == 1 or recipe.from_start end
  host.changed()
end

-- The one technology that FLE grants by name. A walk over the technologies finds none.
local FIRST_PACK = "automation-science-pack"
local technology = setmetatable({}, {__newindex = function() force.recipes[FIRST_PACK].enabled = true end})
setmetatable(force.technologies, {__index = {[FIRST_PACK] = technology}})

function force.reset() grant(0) end

function force.research_all_technologies() grant(1) end

force.reset()
stub.force, stub.neutral = force, {name = "neutral"}
