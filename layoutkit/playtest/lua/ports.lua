-- Keeps the inputs full and the outputs empty, and counts what passes.
local version = require("version")
local ports = {}

local CHEST_TICKS, CHEST_STOCK, PLENTY = 10, 100, 100000
local STEP = 1 / 32 -- every belt moves a whole number of these in a tick

local function add(counts, name, amount) counts[name] = (counts[name] or 0) + amount end

local function pile(port) return {name = port.name, quality = port.quality, count = port.pile} end

function ports.open(rig)
  storage.fed, storage.delivered, storage.backs = {}, {}, {}
  for index, port in ipairs(rig.feeds) do
    local line = port.pack and storage.entities[port.entity].get_transport_line(port.lane)
    if line and line.insert_at_back(pile(port), port.pile) then
      storage.backs[index] = line.get_detailed_contents()[1].position
      line.clear()
    end
  end
end

-- Where items follow each other at no whole number of ticks, one put at the very back would leave a gap.
local function close_up(line, port, back)
  local step, position = back > line.line_length / 2 and -STEP or STEP, back
  for _ = 1, 4 do
    if line.can_insert_at(position + step) then position = position + step else break end
  end
  return line.insert_at(position, pile(port), port.pile)
end

local function feed(port, entity, back, ticks)
  if port.fluid then return entity.insert_fluid{name = port.name, amount = PLENTY, temperature = port.temperature} end
  if port.lane then
    local line = entity.get_transport_line(port.lane)
    if not line.can_insert_at_back() then return 0 end
    return (back and close_up(line, port, back) or line.insert_at_back(pile(port), port.pile)) and port.pile or 0
  end
  if ticks % CHEST_TICKS ~= 0 then return 0 end
  local lacking = CHEST_STOCK - entity.get_item_count{name = port.name, quality = port.quality}
  return lacking > 0 and entity.insert{name = port.name, quality = port.quality, count = lacking} or 0
end

-- A belt is emptied every tick, or the drain would cap it, and all on it is counted, so that strays show.
local function drain(port, entity, ticks)
  if port.fluid then
    add(storage.delivered, port.item, version.take_fluid(entity, port.name, PLENTY))
  elseif port.lane then
    local line = entity.get_transport_line(port.lane)
    for _, held in pairs(line.get_contents()) do
      add(storage.delivered, held.quality == "normal" and held.name or held.name .. "@" .. held.quality, held.count)
    end
    line.clear()
  elseif ticks % CHEST_TICKS == 0 then
    add(storage.delivered, port.item, entity.remove_item{name = port.name, quality = port.quality, count = PLENTY})
  end
end

function ports.serve(rig, ticks)
  for index, port in ipairs(rig.feeds) do
    add(storage.fed, port.item, feed(port, storage.entities[port.entity], storage.backs[index], ticks))
  end
  for _, port in ipairs(rig.drains) do drain(port, storage.entities[port.entity], ticks) end
end

return ports
