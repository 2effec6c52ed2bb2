"""The resource that holds the game's sounds."""

from godot import AudioStream, Resource, export, export_group, exposed


@exposed(global_name=True)
class SoundBank(Resource):
    """Every sound but the weapons' and the plane's, which are in their scenes.

    An empty slot is silent. Wind, Zone and the first two pieces of music must be imported as loops.
    """

    export_group("Movement")
    step = export(AudioStream)
    land = export(AudioStream)
    splash = export(AudioStream)
    parachute = export(AudioStream)
    wind = export(AudioStream)
    slide = export(AudioStream)
    climb = export(AudioStream)
    launch = export(AudioStream)
    export_group("Handling")
    swing = export(AudioStream)
    unload = export(AudioStream)
    load = export(AudioStream)
    switch = export(AudioStream)
    heal = export(AudioStream)
    pickup = export(AudioStream)
    export_group("Combat")
    impact = export(AudioStream)
    hit = export(AudioStream)
    headshot = export(AudioStream)
    kill = export(AudioStream)
    hurt = export(AudioStream)
    death = export(AudioStream)
    spawn = export(AudioStream)
    ping = export(AudioStream)
    armour_break = export(AudioStream)
    export_group("Grenades")
    pin = export(AudioStream)
    bounce = export(AudioStream)
    explosion = export(AudioStream)
    hiss = export(AudioStream)
    export_group("Zone")
    zone = export(AudioStream)
    surge = export(AudioStream)
    export_group("Interface")
    click = export(AudioStream)
    hover = export(AudioStream)
    error = export(AudioStream)
    warning = export(AudioStream)
    victory = export(AudioStream)
    export_group("Music")
    menu_music = export(AudioStream)
    last_circles_music = export(AudioStream)
    win_music = export(AudioStream)
