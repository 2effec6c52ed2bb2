"""The resource that holds the game's sounds."""

from godot import AudioStream, Resource, export, export_group, exposed


@exposed(global_name=True)
class SoundBank(Resource):
    """Every sound but the weapons' and the plane's, which are in their scenes.

    An empty slot is silent. Wind and Zone must be imported as loops.
    """

    export_group("Movement")
    step = export(AudioStream)
    land = export(AudioStream)
    splash = export(AudioStream)
    parachute = export(AudioStream)
    wind = export(AudioStream)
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
    export_group("Zone")
    zone = export(AudioStream)
    surge = export(AudioStream)
    export_group("Interface")
    click = export(AudioStream)
    hover = export(AudioStream)
    error = export(AudioStream)
    warning = export(AudioStream)
    victory = export(AudioStream)
