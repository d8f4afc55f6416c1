-- What Factorio 2.0 names otherwise than 2.1.
local version = {}

function version.take_fluid(entity, name, amount) return entity.remove_fluid{name = name, amount = amount} end

return version
