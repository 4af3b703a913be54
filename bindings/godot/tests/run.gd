extends SceneTree
## Runs one check in the demo's project: godot --headless -s run.gd -- CHECK ARGUMENTS

var _arguments: PackedStringArray = OS.get_cmdline_user_args()
var _failures: int = 0


func _initialize() -> void:
	await process_frame
	await call(_arguments[0])
	quit(_failures)


## Prints the checksum at the end of a scenario file, and records it.
func checksum() -> void:
	var world := RewheelWorld.new()
	world.scenario_file = _arguments[1]
	world.record = true
	root.add_child(world)
	world.step(1 << 30)
	print("checksum ", world.state.get_checksum())
	FileAccess.open(_arguments[2], FileAccess.WRITE).store_buffer(world.get_recording())


## Joins a match by its code, drives, and prints the checksum that it ends on.
func join() -> void:
	var main: Node = _demo()
	var session: RewheelSession = main.get_node(^"Session")
	session.silence = 30.0
	main.get_node(^"World/Boost").free()
	_expect(session.join(_arguments[1]), "it joins")
	Input.action_press(&"ui_up")
	var outcome: Dictionary = await _play(session)
	var signers: Array = outcome.signers
	_expect(signers.size() == 2, "both sign")
	_expect(session.world.get_car(1).speed > 3.0, "its car has driven")
	_expect(not (main.get_node(^"World/Level") as Node3D).visible, "its own level is hidden")
	print("checksum ", outcome.checksum)
	await _leave(session)


## Two copies of the demo race with its rules, which roll back.
func match_with_rules() -> void:
	var sessions: Array[RewheelSession] = []
	for _peer: int in 2:
		sessions.append(_demo().get_node(^"Session"))
		sessions[-1].world.seconds = 9
		sessions[-1].input_delay = 0
		sessions[-1].silence = 30.0
	var boosts: Array[int] = [0]
	sessions[1].world.event_confirmed.connect(
		func(event: Dictionary) -> void: boosts[0] += int(event.kind == "game")
	)
	var lines: PackedStringArray
	sessions[1].chat_received.connect(func(_peer: String, text: String) -> void: lines.append(text))
	_expect(sessions[1].join(sessions[0].host()), "it joins")
	sessions[0].round_started.connect(sessions[0].peer.chat.bind("good luck"))
	sessions[0].peer.set_ready(true)
	Input.action_press(&"ui_up")
	process_frame.connect(func() -> void: sessions[1].world.players[0].custom += 1)
	var outcome: Dictionary = await _play(sessions[1])
	var world: RewheelWorld = sessions[1].world
	var report: Dictionary = world.runtime.verify(world.get_recording(), world.baked.bytes)
	_expect(report.verdict == "verified" and report.checksum == outcome.checksum, str(report))
	_expect(
		boosts[0] > 0 and lines == PackedStringArray(["good luck"]), "a boost and a line of chat"
	)


## Every kind of scenery is baked, and the exported files are the same scenario.
func scene() -> void:
	var world := RewheelWorld.new()
	world.autostart = false
	world.seconds = 2
	world.position = Vector3(100, 0, 0)
	var ground := StaticBody3D.new()
	world.add_child(ground)
	var heights := HeightMapShape3D.new()
	heights.map_data = PackedFloat32Array([1, 1, 1, 1])
	var shapes: Array[Shape3D] = [
		BoxShape3D.new(), SphereShape3D.new(), CapsuleShape3D.new(), CylinderShape3D.new(), heights
	]
	for index: int in shapes.size():
		var collider := CollisionShape3D.new()
		collider.shape = shapes[index]
		collider.position = Vector3(10 * index + 10, 0, 0)
		collider.scale = Vector3(2, 2, 2)
		ground.add_child(collider)
	var lying := ground.get_child(2) as Node3D
	lying.rotation = Vector3(PI / 2.0, 0.7, 0.0)
	var block := CSGBox3D.new()
	block.size = Vector3(9, 1, 90)
	block.set_meta(&"rewheel_surface", "ice")
	world.add_child(block)
	var car := RewheelCar.new()
	car.position = Vector3(0, 0.5, 0)
	car.driver = RewheelCar.Driver.NOBODY
	world.add_child(car)
	root.add_child(world)
	_expect(world.start(), "it starts")
	_expect(world.export_scenario(_arguments[1]) == OK, "it exports")
	var along: Vector3 = lying.position + lying.basis.y * 0.4
	var tops: Array[Vector3] = [
		Vector3(10, 1, 0),
		Vector3(20, 1, 0),
		along + Vector3.UP,
		Vector3(40, 2, 0),
		Vector3(50, 2, 0)
	]
	for top: Vector3 in tops + [Vector3(0, 0.5, 20)]:
		var hit: Dictionary = world.state.cast_ray(top + Vector3.UP * 5.0, Vector3.DOWN, 20.0)
		var point: Vector3 = hit.get("point", Vector3.ZERO)
		_expect(point.distance_to(top) < 0.01, "%s is at %s" % [top, point])
	await world.finished
	await process_frame
	_expect(
		car.global_position.distance_to(Vector3(100, 0.5, 0)) < 0.05, "the car stands on the block"
	)
	print("checksum ", world.state.get_checksum())


## Nodes follow their bodies between ticks, dent, and come back in a replay and as a ghost.
func nodes() -> void:
	var main: Node = _demo()
	var world: RewheelWorld = main.get_node(^"World")
	var car: RewheelCar = main.get_node(^"World/Player")
	var crate: RewheelProp = main.get_node(^"World/Crate0")
	var heard: Array[String] = []
	car.event_predicted.connect(func(event: Dictionary) -> void: heard.append(event.kind))
	(main.get_node(^"World/Level/Pad") as RewheelTrigger).entered.connect(
		func(_event: Dictionary) -> void: heard.append("pad")
	)
	_expect(world.start(), "it starts")
	world.set_physics_process(false)
	await _run(world, 150)
	var intact: Mesh = (car.get_child(0) as MeshInstance3D).mesh
	var at_the_wall := Transform3D(Basis(), Vector3(0, 0, -32))
	world.command({"teleport": {"car": car.id, "pose": at_the_wall, "speed": 20}})
	world.command({"despawn_prop": crate.id})
	await _run(world, 90)
	_expect("collision" in heard and "pad" in heard, str(heard))
	_expect((car.get_child(0) as MeshInstance3D).mesh != intact, "it is dented")
	_expect(absf(car.position.z + 13.5) < 2.5 and not crate.visible, str(car.position))
	world.command({"spawn_car": {"model": 1, "pose": Transform3D(Basis(), Vector3(0, 0, 45))}})
	await _run(world, 2)
	_expect(world.get_car(4).position.z > 44.0, "a car without a node gets one")
	_expect(world.presenter.render_sound(4096).count(Vector2.ZERO) < 4000, "it sounds")

	var recording: PackedByteArray = world.get_recording()
	var end: Vector3 = car.position
	var checksum_at_end: String = world.state.get_checksum()
	var ghost: RewheelGhost = main.get_node(^"Ghost")
	_expect(ghost.play(recording), "the ghost plays")
	await _run(world, 0)
	_expect(ghost.position.distance_to(end) < 0.3, "the ghost is where the car is")
	_expect(world.replay(recording), "it replays")
	await _run(world, 0)
	_expect(crate.visible and world.get_car(4) == null, "the start is back")
	world.runtime.seek(1 << 20)
	_expect(world.state.get_checksum() == checksum_at_end, "the replay ends alike")


## Each mistake is logged with its cause, which bindings/test looks for, and nothing crashes.
func mistakes() -> void:
	var main: Node = _demo()
	var world: RewheelWorld = main.get_node(^"World")
	var car: RewheelCar = main.get_node(^"World/Rival")
	car.model = "sedna"
	_expect(not world.start(), "an unknown model is refused")
	car.model = "sedan"
	_expect(world.start(), "it starts once that is mended")
	_expect(not world.command({"repare": 1}), "an unknown command is refused")
	_expect(not world.replay(PackedByteArray([1, 2, 3])), "a broken recording is refused")
	_expect(
		not (main.get_node(^"Session") as RewheelSession).join("abc"), "a wrong code is refused"
	)
	(main.get_node(^"World/Boost") as RewheelRules).turn.set_value(0, 1)
	await _run(world, 3)
	_expect(world.state.get_tick() >= 3, "it runs on")


## Compares a tick through the node with one in the library.
func cost() -> void:
	const TICKS: int = 600
	var world := RewheelWorld.new()
	world.scenario_file = _arguments[1]
	root.add_child(world)
	var best: Array[float] = [INF, INF]
	for repeat: int in 40:
		world.start()
		var began: int = Time.get_ticks_usec()
		if repeat % 2 == 0:
			for _tick: int in TICKS:
				world.step()
		else:
			world.runtime.step(TICKS)
		best[repeat % 2] = minf(best[repeat % 2], float(Time.get_ticks_usec() - began) / TICKS)
	print(
		"a tick: node %.1f µs, library %.1f µs, ratio %.2f" % [best[0], best[1], best[0] / best[1]]
	)


func _demo() -> Node:
	var main: Node = (load("res://main.tscn") as PackedScene).instantiate()
	root.add_child(main)
	return main


func _run(world: RewheelWorld, ticks: int) -> void:
	for _tick: int in ticks:
		world.step()
		await process_frame
	await process_frame
	await process_frame


func _play(session: RewheelSession) -> Dictionary:
	session.failed.connect(func(_reason: String) -> void: quit(1))
	session.peer.set_ready(true)
	return await session.round_finished


func _leave(session: RewheelSession) -> void:
	session.peer.leave()
	while session.phase != RewheelSession.Phase.LEFT:
		await process_frame


func _expect(holds: bool, claim: String) -> void:
	if not holds:
		_failures += 1
		printerr("does not hold: ", claim)
