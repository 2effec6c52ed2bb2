# The baseline for binding_cost.py. Fully typed, which is GDScript at its fastest.
extends RefCounted


func calls(node: Node3D, points: PackedVector3Array) -> int:
	for point in points:
		node.set_position(point)
	return points.size()


func rays(
	space: PhysicsDirectSpaceState3D, starts: PackedVector3Array, ends: PackedVector3Array
) -> int:
	var query := PhysicsRayQueryParameters3D.new()
	var hits := 0
	for index in starts.size():
		query.from = starts[index]
		query.to = ends[index]
		if space.intersect_ray(query):
			hits += 1
	return hits
