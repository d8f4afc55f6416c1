-- Items on the ground. A drill or inserter with nothing at its drop point leaves one there, and then waits.
local host, stub = ...

local DROP_TICKS = 120
local last_drop = 0

local function at(position, wanted)
  local x, y = math.floor(position.x), math.floor(position.y)
  return stub.touching({x + 0.05, y + 0.05, x + 0.95, y + 0.95}, wanted)[1]
end

local function is_building(state) return state.unit_number and not state.pockets end

local function is_taken(state) return is_building(state) or state.type == "item-entity" end

-- Any pole counts as power, so that litter comes sooner than in the game, not later.
local function has_energy(state)
  if not state.prototype.burner then return stub.network_of(state) end
  return next(host.contents(state.unit_number, "fuel"))
end

local function item_of(state)
  if state.type == "mining-drill" then
    local ore = stub.ore_under(state.prototype, state.x, state.y)
    return ore and ore.prototype.mineable_properties.products[1].name
  end
  local source = at(state.entity.pickup_position, is_building)
  if not source then return nil end
  return next(host.contents(source.unit_number, "output")) or next(host.contents(source.unit_number, "stock"))
end

function stub.drop_litter()
  if game.tick - last_drop < DROP_TICKS then return end
  last_drop = game.tick
  for _, state in pairs(stub.droppers) do
    local position = state.entity.drop_position
    local item = not at(position, is_taken) and has_energy(state) and item_of(state)
    if item and prototypes.item[item] then
      stub.create{name = "item-on-ground", position = position, stack = {name = item, count = 1}}
    end
  end
end
