from godot import Node, exposed


@exposed
class Scoreboard(Node):
    points = 7
