"""Script classes: scenes, exports, signals, inheritance, RPCs and GDScript."""

from actors.turret import Stance, Turret
from expect import frames_until, raises

from godot import (
    OK,
    OS,
    PROPERTY_HINT_RANGE,
    TYPE_INT,
    Callable,
    ENetMultiplayerPeer,
    FileAccess,
    Logger,
    Node,
    Node3D,
    NodePath,
    PackedScene,
    ResourceLoader,
    ResourceSaver,
    SceneMultiplayer,
    Vector3,
    export,
    exposed,
    print_rich,
    rpc,
    signal,
)


def check_a_scene_sets_its_exported_values(tree):
    turret = ResourceLoader.load("res://actors/turret.tscn").instantiate()
    tree.root.add_child(turret)
    mark, spare = turret.get_children()
    assert type(turret) is Turret and tree.root.get_node("Turret") is turret
    assert turret.events == ["init", "ready"]
    assert (turret.speed, turret.rounds, turret.home) == (4.5, 9, NodePath("Mark"))
    assert turret.stance is Stance.ALERT and turret.paint.roughness == 0.25
    assert turret.target is mark and turret.friends == [mark, spare]
    assert (spare.speed, spare.stance, spare.target, spare.friends) == (1, Stance.IDLE, None, [])
    spare.muzzle.y = 8
    assert turret.muzzle == Vector3(0, 1, 0)
    spare.fired.emit(12)
    assert turret.events[-1] == 12
    turret.free()


def check_the_engine_sees_what_a_script_declares(tree):
    turret = Turret()
    speed = next(info for info in turret.get_property_list() if info["name"] == "speed")
    assert (speed["hint"], speed["hint_string"]) == (PROPERTY_HINT_RANGE, "0,10,0.5")
    fired = next(info for info in turret.get_signal_list() if info["name"] == "fired")
    assert [(info["name"], info["type"]) for info in fired["args"]] == [("damage", TYPE_INT)]
    assert "scaled" in [info["name"] for info in turret.get_method_list()]
    assert turret.get_method_argument_count("scaled") == 2
    turret.free()


def check_a_scene_made_in_python_can_be_saved(tree):
    turret, scene = Turret(), PackedScene()
    turret.speed, turret.stance = 6, Stance.ALERT
    assert scene.pack(turret) == ResourceSaver.save(scene, "user://saved.tscn") == OK
    text = FileAccess.get_file_as_string("user://saved.tscn")
    assert "res://actors/turret.py" in text and "speed = 6.0\nstance = 4\n" in text
    assert "label" not in text
    turret.free()


def check_bad_declarations_are_refused(tree):
    with raises(TypeError, "cannot be exported"):
        export(set)
    with raises(TypeError, "expected float, got str"):
        export(float, default="fast")
    with raises(ValueError, "anypeer"):
        rpc("anypeer")
    with raises(ValueError, "contradict"):
        rpc("reliable", "unreliable")
    with raises(TypeError, "inherits an engine class"):
        exposed(dict)
    with raises(TypeError, "'position', which Node3D already has"):
        type("Clash", (Node3D,), {"position": signal()})()


def check_scripts_inherit_scripts_and_mixins(tree):
    class Counting:
        frames = 0

        def _process(self, delta):
            self.frames += 1

    @exposed
    class Heavy(Turret, Counting):
        def _ready(self):
            super()._ready()
            self.events.append("heavy")

        def _notification(self, what):
            if what == self.NOTIFICATION_PREDELETE:
                self.events.append("gone")

    heavy, plain = Heavy(), Turret()
    tree.root.add_child(heavy)
    tree.root.add_child(plain)
    yield from frames_until(lambda: heavy.frames == 2)
    assert heavy.get("label") == "turret" and not plain.is_processing()
    heavy.free()
    plain.free()
    assert heavy.events == ["init", "ready", "heavy", "gone"]


def check_a_script_can_be_set_and_taken_off(tree):
    node = Node3D()
    tree.root.add_child(node)
    node.set_script(ResourceLoader.load("res://actors/turret.py"))
    assert type(tree.root.get_child(-1)) is Turret and tree.root.get_child(-1) == node
    node.set_script(None)
    assert type(tree.root.get_child(-1)) is Node3D
    node.free()


def check_signals_connect_and_disconnect(tree):
    turret, listener, heard = Turret(), Turret(), []
    turret.fired.connect(heard.append)
    turret.fired.connect(listener.on_fired)
    turret.fired.emit(1)
    assert turret.fired.is_connected(listener.on_fired)
    turret.fired.disconnect(heard.append)
    turret.emit_signal("fired", 2)
    assert heard == [1] and listener.events == ["init", 1, 2]
    listener.free()
    assert turret.fired.get_connections() == []
    turret.free()


def check_tweens_drive_python(tree):
    turret, seen = Turret(), []
    tree.root.add_child(turret)
    turret.heat = 0.0
    tween = turret.create_tween()
    tween.tween_property(turret, "heat", 1.0, 0.01)
    tween.tween_callback(Callable(seen.append).bind("bound"))
    tween.tween_callback(turret.queue_free)
    yield from frames_until(lambda: not turret)
    assert (turret.heat, seen) == (1.0, ["bound"])


def check_a_callback_may_return_anything(tree):
    turret = Turret()
    turret.fired.connect(lambda: object())
    turret.fired.emit()
    assert turret.fired.has_connections()
    turret.free()


def check_gdscript_and_python_call_each_other(tree):
    gdscript, turret = ResourceLoader.load("res://actors/caller.gd").call("new"), Turret()
    assert gdscript.call("use", turret) == [42, [5], 3.0, "turret", False]
    assert gdscript.call("call_back", lambda number: number * 2) == 41
    assert gdscript.call("echo", turret) is turret
    turret.free()


def check_a_logger_hears_the_engine_and_may_stay_until_exit(tree):
    heard = []

    @exposed
    class Listener(Logger):
        def _log_message(self, message, is_error):
            heard.append(message)

    OS.add_logger(Listener())
    yield
    print_rich("for the logger")
    assert any("for the logger" in message for message in heard)


def check_a_changed_script_applies_to_living_objects(tree):
    source = "import godot\n@godot.exposed\nclass Edited(godot.Node):\n    def {}(self): return 1\n"
    FileAccess.open("user://edited.py", FileAccess.WRITE).store_string(source.format("old"))
    script = ResourceLoader.load("user://edited.py")
    node = script.call("new")
    script.source_code = source.format("fresh")
    assert script.reload(True) == ResourceSaver.save(script) == OK
    assert node.call("fresh") == 1 and not node.has_method("old")
    assert FileAccess.get_file_as_string("user://edited.py") == source.format("fresh")
    node.free()


@exposed
class Link(Node):
    def __init__(self):
        self.received = []

    @rpc("any_peer", "unreliable_ordered", channel=1)
    def ask(self, data):
        self.rpc_id(self.multiplayer.get_remote_sender_id(), "answer", data[::-1])

    @rpc("authority", "reliable", call_local=True)
    def answer(self, data):
        self.received.append(data)


def check_rpcs_cross_a_real_connection(tree):
    server_peer, client_peer = ENetMultiplayerPeer(), ENetMultiplayerPeer()
    server_peer.set_bind_ip("127.0.0.1")
    assert server_peer.create_server(0) == OK
    client_peer.set_bind_ip("127.0.0.1")
    assert client_peer.create_client("127.0.0.1", server_peer.host.get_local_port()) == OK
    links = []
    for peer in (server_peer, client_peer):
        side, link, api = Node(), Link(), SceneMultiplayer()
        link.name = "Link"
        tree.root.add_child(side, True)
        tree.set_multiplayer(api, side.get_path())
        side.add_child(link)
        api.auth_callback = lambda peer_id, data, link=link: link.multiplayer.complete_auth(peer_id)
        api.peer_authenticating.connect(
            lambda peer_id, link=link: link.multiplayer.send_auth(peer_id, b"hello")
        )
        api.multiplayer_peer = peer
        links.append(link)
    server, client = links
    yield from frames_until(lambda: all(len(link.multiplayer.get_peers()) for link in links))
    client.rpc_id(1, "ask", b"\0abc")
    yield from frames_until(lambda: client.received)
    server.rpc("answer", b"all")
    yield from frames_until(lambda: len(client.received) == 2)
    assert (client.received, server.received) == ([b"cba\0", b"all"], [b"all"])
