-- The game builds while it creates the save, and runs in a second process, so all that lasts is in `storage`.
local build = require("build")
local measure = require("measure")
local ports = require("ports")
local rig = helpers.json_to_table(require("rig"))

script.on_init(function()
  storage.ticks = 0
  build.all(rig)
  ports.open(rig)
end)

script.on_event(defines.events.on_tick, function()
  if storage.ticks == 0 then build.set_research(rig) end -- the game may reset bonuses as it loads
  measure.tick(rig, storage.ticks)
  build.keep_running(rig, storage.ticks)
  ports.serve(rig, storage.ticks)
  storage.ticks = storage.ticks + 1
end)
