-- Reads the totals before and after the measured time, and each machine's status in between.
local measure = {}

local SAMPLE_TICKS = 59 -- a prime, so that it keeps step with no recipe
local CRAFTERS = {["assembling-machine"] = true, ["furnace"] = true, ["rocket-silo"] = true}

local status_names = {}
for name, status in pairs(defines.entity_status) do status_names[status] = name end

local function copy(counts)
  local same = {}
  for name, count in pairs(counts) do same[name] = count end
  return same
end

local function totals(rig)
  local force, surface, crafts = storage.force, storage.surface, {}
  local made = copy(force.get_item_production_statistics(surface).input_counts)
  for name, amount in pairs(force.get_fluid_production_statistics(surface).input_counts) do made[name] = amount end
  for _, index in ipairs(rig.machines) do
    local entity = storage.entities[index]
    if entity.valid and CRAFTERS[entity.type] then crafts[tostring(index)] = entity.products_finished end
  end
  return {
    made = made, fed = copy(storage.fed), delivered = copy(storage.delivered), crafts = crafts,
    research = rig.technology and force.research_progress or 0,
  }
end

local function sample(rig)
  for _, index in ipairs(rig.machines) do
    local entity, counts = storage.entities[index], storage.statuses[tostring(index)] or {}
    local name = entity.valid and status_names[entity.status] or "gone"
    counts[name] = (counts[name] or 0) + 1
    storage.statuses[tostring(index)] = counts
  end
end

function measure.tick(rig, ticks)
  local since = ticks - rig.warmup_ticks
  if ticks % 3600 == 0 then helpers.write_file("progress.txt", tostring(ticks)) end
  if since == 0 then storage.before, storage.statuses = totals(rig), {} end
  if since >= 0 and since % SAMPLE_TICKS == 0 then sample(rig) end
  if since == rig.measured_ticks then
    local readings = {
      before = storage.before, after = totals(rig), statuses = storage.statuses, networks = storage.networks,
    }
    helpers.write_file("readings.json", helpers.table_to_json(readings))
  end
end

return measure
