-- The globals that FLE's scripts expect of Factorio 2.0, apart from the map and what stands on it.
local host, stub = ...

io, os, require, package, dofile, loadfile, debug, python = nil
local load_any = load
function load(text) return load_any(text, nil, "t") end
loadstring = nil

-- FLE's reply parser needs key `a` before key `b`, and a fixed order makes runs repeat.
local function before(a, b)
  if type(a) ~= type(b) then return type(a) < type(b) end
  return a < b
end

function pairs(t)
  local keys, at = {}, 0
  for key in next, t do keys[#keys + 1] = key end
  if #keys ~= #t then table.sort(keys, before) end
  return function()
    repeat at = at + 1 until keys[at] == nil or t[keys[at]] ~= nil
    return keys[at], t[keys[at]]
  end
end

function table_size(t)
  local size = 0
  for _ in next, t do size = size + 1 end
  return size
end

local function escaped(character) return string.format("\\u%04x", character:byte()) end

local function json(value)
  if type(value) == "string" then return '"' .. value:gsub('[%c"\\]', escaped) .. '"' end
  if type(value) ~= "table" then return tostring(value) end
  local parts, is_list = {}, #value > 0
  for key, part in pairs(value) do
    parts[#parts + 1] = is_list and json(part) or json(tostring(key)) .. ":" .. json(part)
  end
  return string.format(is_list and "[%s]" or "{%s}", table.concat(parts, ","))
end

function stub.nothing() end

function stub.set_of(names)
  local set = {}
  for _, name in ipairs(type(names) == "table" and names or {names}) do set[name] = true end
  return set
end

function stub.point(position) return position.x or position[1], position.y or position[2] end

local function numbered(names)
  local numbers = {}
  for name in names:gmatch("%S+") do numbers[name] = table_size(numbers) + 1 end
  return numbers
end

defines = {
  direction = {north = 0, northeast = 2, east = 4, southeast = 6, south = 8, southwest = 10, west = 12, northwest = 14},
  events = numbered("on_tick on_script_path_request_finished"),
  build_check_type = numbered("script manual"),
  entity_status = numbered([[normal working no_power no_fuel no_recipe no_ingredients full_output
    waiting_for_space_in_destination]]),
  -- As in the game, names share numbers. FLE's extract_item counts an item once for each name.
  inventory = {
    chest = 1, fuel = 1, character_main = 1, turret_ammo = 1, burnt_result = 6,
    crafter_input = 2, furnace_source = 2, assembling_machine_input = 2, lab_input = 2, rocket_silo_input = 2,
    crafter_output = 3, furnace_result = 3, assembling_machine_output = 3, lab_modules = 3, rocket_silo_output = 3,
    crafter_modules = 4, furnace_modules = 4, assembling_machine_modules = 4, rocket_silo_modules = 4,
    rocket_silo_rocket = 9,
  },
}

storage = {}
helpers = {table_to_json = json, json_to_table = host.parse_json}
serpent = {line = json, block = json}
rendering = setmetatable({}, {__index = function() return stub.nothing end})
util = {product_amount = function(product) return product.amount * product.probability end}
log, print = stub.nothing, stub.nothing

prototypes = host.prototypes
for _, item in next, prototypes.item do item.has_flag = stub.nothing end

-- Only the pathfinder's event is ever raised: FLE's fast mode does not need the ticks.
stub.handlers = {}
script = {on_nth_tick = stub.nothing, on_event = function(event, handler) stub.handlers[event] = handler end}

local printed
rcon = {print = function(value) printed[#printed + 1] = tostring(value) end}

function stub.run(code)
  printed, stub.is_placing = {}, code:find("pcall(storage.actions.place_entity,", 1, true)
  local chunk, fault = load(code)
  if chunk then
    local ok, message = pcall(chunk)
    if ok then return table.concat(printed, "\n") end
    fault = message
  end
  return "Cannot execute command. Error: " .. tostring(fault)
end
