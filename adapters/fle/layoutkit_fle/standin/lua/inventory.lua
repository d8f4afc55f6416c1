-- Inventories. The character's is kept here; the others are views of what the simulator holds.
local host, stub = ...

local function stack_size(name) return prototypes.item[name].stack_size end

local function stacks_of(counts)
  local stacks = {}
  for name, count in pairs(counts) do
    for left = count, 1, -stack_size(name) do
      local held = math.min(left, stack_size(name))
      stacks[#stacks + 1] = {valid_for_read = true, name = name, count = held, prototype = prototypes.item[name]}
    end
  end
  return stacks
end

-- A store has `counts()`, `slots()`, `put(name, count)` and `take(name, count)`.
local function inventory(store)
  local self, stacks = {valid = true}, nil
  local function room(name)
    local counts = store.counts()
    return (store.slots() - #stacks_of(counts)) * stack_size(name) + -(counts[name] or 0) % stack_size(name)
  end
  function self.get_item_count(name) return store.counts()[name] or 0 end
  function self.is_empty() return next(store.counts()) == nil end
  function self.is_full() return #stacks_of(store.counts()) >= store.slots() end
  function self.can_insert(stack) return room(stack.name) > 0 end
  function self.insert(stack)
    local count = math.min(stack.count, room(stack.name))
    stacks = nil
    return count > 0 and store.put(stack.name, count) or 0
  end
  function self.remove(stack)
    local count = math.min(stack.count, self.get_item_count(stack.name))
    stacks = nil
    return count > 0 and store.take(stack.name, count) or 0
  end
  function self.clear()
    for name, count in pairs(store.counts()) do self.remove{name = name, count = count} end
  end
  function self.get_contents()
    local contents = {}
    for name, count in pairs(store.counts()) do contents[#contents + 1] = {name = name, count = count} end
    return contents
  end
  return setmetatable(self, {
    __len = store.slots,
    __index = function(_, slot)
      stacks = stacks or stacks_of(store.counts())
      return stacks[slot] or {valid_for_read = false}
    end,
  })
end

function stub.pockets()
  local counts = {}
  local function add(name, count)
    counts[name] = (counts[name] or 0) + count
    if counts[name] == 0 then counts[name] = nil end
    return math.abs(count)
  end
  return {
    counts = function() return counts end,
    slots = function() return 80 + stub.force.character_inventory_slots_bonus end,
    put = add,
    take = function(name, count) return add(name, -count) end,
  }
end

local smelting = {}
for _, recipe in next, prototypes.recipe do
  if recipe.category == "smelting" then smelting[recipe.ingredients[1].name] = recipe end
end

function stub.furnace_recipe(state) return smelting[next(host.contents(state.unit_number, "input")) or ""] end

local function simulated(state, part, slots)
  return inventory{
    counts = function()
      local counts = {}
      for name, count in next, part and host.contents(state.unit_number, part) or {} do
        counts[name] = prototypes.item[name] and count
      end
      return counts
    end,
    slots = function() return slots end,
    put = function(name, count) return host.put(state.unit_number, part, name, count) end,
    take = function(name, count) return host.take(state.unit_number, part, name, count) end,
  }
end

function stub.inventory_of(state, index)
  local kind, recipe = state.prototype, state.recipe or {ingredients = {}, products = {}}
  if index == defines.inventory.chest then
    if state.pockets then return inventory(state.pockets) end
    return kind.burner and simulated(state, "fuel", 1) or kind.slots and simulated(state, "stock", kind.slots) or nil
  end
  if kind.type ~= "furnace" and kind.type ~= "assembling-machine" then return nil end
  local inputs, outputs = math.max(#recipe.ingredients, 1), math.max(#recipe.products, 1)
  if index == defines.inventory.crafter_input then return simulated(state, "input", inputs) end
  if index == defines.inventory.crafter_output then return simulated(state, "output", outputs) end
end

-- Where an item goes when it is put into an entity.
function stub.inventory_for(state, name)
  local burns = state.prototype.burner and prototypes.item[name].fuel_value > 0
  local input = not burns and stub.inventory_of(state, defines.inventory.crafter_input)
  return input or (burns or not state.prototype.burner) and stub.inventory_of(state, defines.inventory.chest) or nil
end

-- The stand-in does not tell a belt's lanes apart: the first shows all that lies on the tile.
function stub.transport_line(state, lane)
  local line = simulated(state, lane == 1 and "stock" or nil, 8)
  function line.can_insert_at_back() return lane == 1 end
  local insert = rawget(line, "insert")
  function line.insert_at_back(stack) return insert(stack) > 0 end
  return line
end
