from layoutkit import plan_factory

SITE = {
    "area": (0, 0, 69, 49),
    "resources": [{"name": "iron-ore", "rects": [(2, 2, 19, 19)]}, {"name": "coal", "rects": [(40, 2, 57, 17)]}],
    "water": [(45, 35, 55, 45)],
}
STOCK = {
    **dict.fromkeys(("transport-belt", "underground-belt", "pipe", "pipe-to-ground", "small-electric-pole"), 400),
    **dict.fromkeys(("inserter", "burner-inserter", "electric-mining-drill", "burner-mining-drill"), 50),
    **dict.fromkeys(("electric-furnace", "stone-furnace", "wooden-chest"), 10),
    **{"offshore-pump": 1, "boiler": 2, "steam-engine": 4},
}


def plates(rate, stock, **options):
    return plan_factory("iron-plate", rate, site=SITE, inventory=STOCK | stock, effort="quick", **options)


def test_to_craft_is_the_bill_less_the_stock():
    plan = plan_factory(
        "iron-plate", 100, inventory=STOCK | {"electric-furnace": 1}, machines=["electric-furnace"], effort="quick"
    )

    assert (plan.bill["electric-furnace"], plan.to_craft) == (3, {"electric-furnace": 2})
    assert plan_factory("iron-plate", 100, effort="quick").to_craft == {}


def test_belts_inserters_poles_and_chests_come_from_the_stock():
    plan = plates(120, {})

    assert plan.to_craft == {}
    assert plan.bill["electric-furnace"] == 4


def test_a_kind_that_is_out_of_stock_gives_way_to_another():
    plan = plates(30, {"electric-furnace": 0, "electric-mining-drill": 0})

    assert plan.to_craft == {}
    assert {"stone-furnace", "burner-mining-drill"} <= plan.bill.keys()


def test_burner_furnaces_make_up_for_too_few_engines():
    plan = plates(140, {"steam-engine": 1})

    assert plan.to_craft == {}
    assert "stone-furnace" in plan.bill


def test_a_machine_that_was_asked_for_stays_and_is_listed():
    plan = plates(30, {}, machines=["steel-furnace"])

    assert plan.to_craft == {"steel-furnace": 1}


def test_a_stock_without_undergrounds_gets_none():
    assert plates(70, {"underground-belt": 0}).to_craft == {}


def test_an_inventory_counts_without_a_site():
    plan = plan_factory("iron-plate", 30, inventory=STOCK | {"electric-furnace": 0}, effort="quick")

    assert plan.to_craft == {}
    assert plan.bill["stone-furnace"] == 2
