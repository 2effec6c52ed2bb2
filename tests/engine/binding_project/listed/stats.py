from godot import Resource, export, exposed


@exposed(global_name=True)
class Stats(Resource):
    health = export(int, default=10)
