-- Labs need something to work on: a technology with the plan's packs and time, which never ends.
local research = require("research")

if research.packs then
  local ingredients = {}
  for index, pack in ipairs(research.packs) do ingredients[index] = {pack, 1} end
  data:extend{{
    type = "technology", name = research.name, icon = "__core__/graphics/empty.png", icon_size = 1,
    unit = {count = research.units, time = research.seconds, ingredients = ingredients},
  }}
end
