"""What people who know GDScript type."""

import marshal
import math
import pathlib

from actors.turret import Turret
from expect import frames_until, raises

from godot import (
    Color,
    FreedObjectError,
    Label,
    Node,
    Node3D,
    PackedScene,
    PhysicsRayQueryParameters3D,
    Resource,
    Vector3,
    clampf,
    exposed,
    load,
    onready,
    rpc,
    str_to_var,
)
from godot_bridge.engine import api, keywords

Shop = load("res://actors/shop.gd")


def check_arguments_go_by_keyword(tree):
    node, child = Node3D(), Node()
    node.add_child(child, internal=Node.INTERNAL_MODE_BACK)
    assert (node.get_child_count(), node.get_child(include_internal=True, idx=0)) == (0, child)
    node.look_at_from_position(Vector3.ZERO, Vector3.RIGHT, use_model_front=True)
    assert node.basis.z.is_equal_approx(Vector3.RIGHT)
    assert PhysicsRayQueryParameters3D.create(to=Vector3.UP, from_=Vector3.ONE).from_.x == 1
    assert Vector3(z=3, x=1, y=2).lerp(weight=0, to=Vector3()) == Vector3(1, 2, 3)
    assert Color("red", alpha=0.5).a == clampf(3, max=0.5, min=0) == 0.5
    with raises(TypeError, r"no parameter 'index'; it takes \(idx, include_internal\)"):
        node.get_child(index=0)
    with raises(TypeError, "two values for 'idx'"):
        node.get_child(0, idx=0)
    with raises(TypeError, "missing the argument 'idx'"):
        node.get_child(include_internal=True)
    with raises(TypeError, r"\(x, y, z\)"):
        Vector3(x=1)
    node.free()


def check_every_default_can_be_filled_in(tree):
    owners = [*map(marshal.loads, api.data["classes"].values()), *api.data["values"].values()]
    defaults = [d for owner in owners for method in owner["methods"].values() for d in method[6]]
    made = list(map(keywords.default_value, defaults))
    assert len(made) > 1000 and Vector3.UP in made and str_to_var("Color(1, 1, 1, 1)") in made


def check_a_star_brings_everything_but_pythons_own_names(tree):
    names = {}
    exec("from godot import *", names)
    assert {"Sprite2D", "Input", "KEY_W", "Vector2", "lerpf", "exposed", "onready"} <= set(names)
    assert not {"print", "max", "abs", "str", "EditorInterface", "TYPE_CHECKING"} & set(names)
    assert names["TAU"] == math.tau


def check_load_returns_a_resource_or_says_why_not(tree):
    scene = load("res://actors/turret.tscn", PackedScene)
    assert load("../actors/turret.tscn") is load(pathlib.PurePath("../actors/turret.tscn")) is scene
    with raises(FileNotFoundError, "res://checks/turret.tscn"):
        load("turret.tscn")
    with raises(TypeError, "is a PackedScene, not a Label"):
        load("res://actors/turret.tscn", Label)
    turret = load("res://actors/turret.py").new()
    assert type(turret) is Turret
    turret.free()


def check_onready_runs_just_before_ready(tree):
    @exposed
    class Sign(Node):
        label = onready("Text", Label)
        first_text = onready(lambda self: self.label.text)

    @exposed
    class LoudSign(Sign):
        def _ready(self):
            self.label.text += "!"

    for kind, text in ((Sign, "open"), (LoudSign, "open!")):
        sign, label = kind(), Label()
        label.name, label.text = "Text", "open"
        sign.add_child(label)
        with raises(AttributeError, "not ready yet"):
            _ = sign.label
        tree.root.add_child(sign)
        assert label.text == text
        label.name, label.text = "Moved", "closed"
        assert (sign.label, sign.first_text, sign.get("label")) == (label, "open", label)
        sign.free()
    with raises(TypeError, "not a Node"):
        type("Note", (Resource,), {"label": onready("Text")})()


def check_methods_bind_and_defer(tree):
    turret, child, kept = Turret(), Node(), object()
    turret.fired.connect(turret.on_fired.bind(kept).unbind(1))
    turret.fired.emit(1)
    turret.fired.disconnect(turret.on_fired)
    turret.fired.emit(1)
    assert turret.scaled.bind(10).call(2) == 20
    turret.on_fired.call_deferred(kept)
    turret.add_child.call_deferred(child)
    assert turret.events == ["init", kept]
    yield from frames_until(child.get_parent)
    assert turret.events == ["init", kept, kept]
    tree.process_frame.connect(turret.scaled.bind(1))
    connections = len(tree.process_frame.get_connections())
    turret.free()
    assert len(tree.process_frame.get_connections()) == connections - 1
    assert not hasattr(pathlib.Path().exists, "bind")


def check_a_method_sends_its_own_rpc(tree):
    @exposed
    class Radio(Node):
        heard = ()

        @rpc("call_local")
        def say(self, first, second="-"):
            self.heard += (first + second,)

    radio = Radio()
    tree.root.add_child(radio)
    radio.say.rpc(first="a")
    radio.say.bind("c").rpc_id(1, "b")
    assert radio.heard == ("a-", "bc")
    radio.free()


def check_a_gdscripts_members_are_attributes(tree):
    shop, sales = Shop.new(), []
    shop.sold.connect(lambda *sale: sales.append(sale))
    shop.sold.connect(shop.hear)
    shop.gold += 1
    shop.door.x = shop.position.x = 8
    assert (shop.sell("hat", tax=10), shop.get("door")) == (17, Vector3(8, 2, 3))
    assert sales == [("hat", 1)] and shop.heard == [["hat", 1]]
    assert shop.sold.is_connected(shop.hear) and "sell" in dir(shop)
    assert (shop.STOCK_MAX, Shop.STOCK_MAX, Shop.doubled(2)) == (9, 9, 4)
    with raises(AttributeError, "Node3D with res://actors/shop.gd has no attribute 'gld'"):
        shop.gld = 1
    with raises(TypeError, "'door' .* cannot be set"):
        shop.door = "open"
    with raises(TypeError, r"sell\(\): argument 1"):
        shop.sell(Vector3())
    shop.free()
    with raises(FreedObjectError):
        _ = shop.gold


def check_a_gdscripts_containers_are_changed_where_they_lie(tree):
    shop = Shop.new()
    prices = shop.prices
    prices.append(2)
    shop.prices += [7]
    shop.prices.sort(reverse=True)
    shop.prices[-1] = 0
    assert shop.get("prices") == prices == [7, 3, 2, 0] and prices.pop(0) == 7
    shop.shelves["top"].insert(-9, "cap")
    shop.shelves[1] = shop.shelves.pop((1, 2))
    assert shop.get("shelves") == {"top": ["cap", "hat"], 1: "pair"} == dict(shop.shelves)
    shop.prices, shop.counts = [4], {"hat": 2}
    assert (shop.get("prices"), shop.get("counts")) == ([4], {"hat": 2})
    assert shop.count([1, 2], (shop,), table={"hat": 1}) == 4
    with raises(TypeError, "read-only"):
        shop.FIXED.append(2)
    with raises(KeyError):
        shop.counts["cap"]
    shop.free()


def check_a_tween_drives_any_attribute(tree):
    turret = Turret()
    tree.root.add_child(turret)
    turret.glow, turret.recoil, turret.script = 0.0, Vector3(), "a name of the engine's"
    tween = turret.create_tween()
    tween.tween_property(turret, "glow", 1.0, 0.01)
    tween.tween_property(turret, "recoil:y", 2.0, 0.01)
    yield from frames_until(lambda: not tween.is_running())
    assert (turret.glow, turret.recoil) == (1, Vector3(0, 2, 0))
    turret.set("nothing", 1)
    assert not hasattr(turret, "nothing") and turret.get("script") == turret.get_script()
    turret.free()


def check_a_variable_follows_set_script(tree):
    for node in (Node3D(), Turret(), Shop.new()):
        node.set_script(Shop)
        assert node.sell("hat") == 6 and not isinstance(node, Turret)
        node.set_script(load("res://actors/turret.py"))
        node.speed = 3
        assert isinstance(node, Turret) and (node.scaled(2), node.get("speed")) == (4, 3)
        node.set_script(None)
        assert not hasattr(node, "scaled") and not hasattr(node, "sell")
        node.position.x = 1
        assert node.position.x == 1
        node.free()
        with raises(FreedObjectError):
            node.get_name()
