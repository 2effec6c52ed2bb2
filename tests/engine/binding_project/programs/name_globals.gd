extends SceneTree


func _initialize() -> void:
	var tower: Tower = Tower.new()
	var beacon: Beacon = tower
	beacon.double()
	beacon.stats = Stats.new()
	var levels: Array[Stats] = beacon.levels
	var plain: Node = Node3D.new()
	print("named ", [beacon is Tower, plain is Beacon, beacon.reach_m, levels[0].health])
	var area := beacon.area()
	print("inferred ", [area / 2, beacon.area() + 0.5])
	tower.free()
	plain.free()
	quit()
