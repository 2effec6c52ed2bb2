## Drives every node offline, and prints what it saw. drive.py does the same from Python.
extends SceneTree

var seen := {}
var yard: Node3D = load("res://checks/yard.tscn").instantiate()
var clock := NetworkClock.new()
var zone := ShrinkingZone.new()


func _initialize() -> void:
	root.add_child(yard)
	await process_frame
	await drive_clock()
	await drive_zone()
	await drive_route()
	await drive_looks()
	drive_picker()
	drive_timer()
	await drive_compass()
	print("seen ", JSON.stringify(seen))
	quit()


func xyz(vector: Vector3) -> Array:
	return [vector.x, vector.y, vector.z]


func drive_clock() -> void:
	yard.add_child(clock)
	await clock.synced
	var before := Time.get_ticks_usec() / 1e6
	seen.clock = [before, clock.now(), Time.get_ticks_usec() / 1e6]
	var fed := NetworkClock.new()
	fed.ping_interval_s = 0
	yard.add_child(fed)
	var now := Time.get_ticks_usec() / 1e6
	fed.feed(now + 1000, now - 0.02)
	seen.fed_before = fed.is_synced()
	await fed.synced
	seen.fed = [fed.now() - clock.now(), fed.round_trip()]


func drive_zone() -> void:
	var phases: Array[ZonePhase] = []
	for share in [0.5, 0.2, 0.0]:
		var phase := ZonePhase.new()
		phase.radius_share = share
		phase.wait_s = 0.1
		phase.shrink_s = 0.2
		phase.damage_per_s = 10
		phases.append(phase)
	zone.clock = clock
	zone.phases = phases
	zone.seed = 7
	zone.placement = "disc"
	zone.ground_mask = 2
	zone.hurt_interval_s = 0.05
	seen.merge({phases = [], circles = [], hurt = {}})
	zone.phase_announced.connect(func(phase: int) -> void:
		seen.phases.append(phase)
		seen.circles.append(xyz(zone.get_next_circle())))
	zone.hurt.connect(func(node: Node3D, damage: float) -> void:
		seen.hurt[node.name] = seen.hurt.get(node.name, 0) + damage)
	yard.add_child(zone)
	seen.contains = [zone.contains(Vector3(99, 500, 0)), zone.contains(Vector3(101, 0, 0))]
	var began: float = clock.now()
	zone.start()
	while zone.get_circle().z > 0 or seen.hurt.size() < 2:
		await process_frame
	seen.zone_s = clock.now() - began
	zone.stop()
	zone.target_group = "nobody"
	seen.after_stop = [zone.is_running(), zone.get_phase(), xyz(zone.get_circle())]


func drive_route() -> void:
	var route := DropRoute.new()
	var seat := Node3D.new()
	route.clock = clock
	route.zone = zone
	route.speed_m_per_s = 500
	route.add_child(seat)
	yard.add_child(route)
	route.start()
	seen.route = [xyz(seat.global_position), xyz(route.get_velocity()), xyz(-route.basis.z)]
	await route.arrived
	seen.arrival = [xyz(seat.global_position), route.progress(), route.is_flying()]


func drive_looks() -> void:
	var looks := {}
	for name in ["wall", "ring", "tint"]:
		looks[name] = load("res://addons/constrictor_kit/zone_%s.tscn" % name).instantiate()
		looks[name].zone = zone
		yard.add_child(looks[name])
	looks.tint.subject = yard.get_node("Outside")
	zone.phases[0].wait_s = 1000
	zone.start()
	while not looks.tint.visible:
		await process_frame
	var ring: Vector3 = looks.ring.material.get_shader_parameter("next_circle")
	seen.looks = [looks.wall.visible, looks.wall.scale.x, xyz(ring)]


func drive_picker() -> void:
	var picker := SpawnPicker.new()
	var enemies := [yard.get_node("Inside")]
	picker.zone = zone
	picker.choices = 1
	yard.add_child(picker)
	seen.picks = [picker.pick(enemies)]
	for x in [3, -60, 20, 40, 140]:
		var marker := Marker3D.new()
		marker.name = str(x)
		marker.position.x = x
		picker.add_child(marker)
	picker.picked.connect(func(marker: Marker3D, is_seen: bool) -> void:
		seen.picks.append([marker.name, is_seen]))
	seen.verdicts = picker.judge(enemies)
	seen.picked = picker.pick(enemies).name
	picker.collision_mask = 2
	picker.pick(enemies)
	picker.visibility_m = 30
	picker.pick(enemies, [picker.get_node("-60")])


func drive_timer() -> void:
	var timer := FireTimer.new()
	yard.add_child(timer)
	seen.merge({shots = [timer.step(0, true)], fired = []})
	timer.fired.connect(func(shots: int) -> void: seen.fired.append(shots))
	for held in [true, true, true, true, false]:
		seen.shots.append(timer.step(0.5, held))
	timer.interval_s = 100
	timer.catch_up_s = 200
	seen.allowed = [timer.allow(-5), timer.allow("many"), timer.allow(1000), timer.allow(1)]


func drive_compass() -> void:
	var strip := CompassStrip.new()
	strip.camera = yard.get_node("Camera")
	strip.span_deg = 120
	strip.size = Vector2(600, 54)
	strip.camera.rotation_degrees.y = -60
	yard.add_child(strip)
	while strip.get_marker_offsets().is_empty():
		await process_frame
	seen.compass = [strip.get_heading(), strip.get_marker_offsets()[0]]
