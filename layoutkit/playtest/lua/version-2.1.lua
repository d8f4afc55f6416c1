-- What Factorio 2.1 names otherwise than 2.0.
local version = {}

function version.take_fluid(entity, name, amount) return entity.extract_fluid{name = name, amount = amount} end

return version
