from layoutkit.model.request import make_request
from layoutkit.ratio.resolve import resolve_request
from layoutkit.spec import FactorySpec


def spec_for(target=None, rate=None, **options):
    return FactorySpec.of(*resolve_request(make_request(target, rate, **options)))
