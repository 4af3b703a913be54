@tool
class_name RewheelWorld
extends Node3D
## Simulates the level, cars, props and triggers under it, with the same result on every machine.
##
## The level is every static body's collision shapes, and every other mesh and CSG shape. Put a node
## in the group [code]rewheel_ignore[/code] to leave it out, and give it the metadata
## [code]rewheel_surface[/code] for another surface than asphalt.

## It has happened on the screen: play the crash. Each event has a [code]kind[/code], a
## [code]tick[/code], an [code]id[/code] that is the same in each stage, and its kind's own fields.
signal event_predicted(event: Dictionary)
## It is certain: announce the lap.
signal event_confirmed(event: Dictionary)
## A rollback has undone it.
signal event_cancelled(event: Dictionary)
## The time is up, the race is over, or the rules have ended the round. A match has its own signal.
signal finished
## A node begins to show a car or a prop.
signal body_shown(node: Node3D, body: Dictionary)
## It shows other content now. If that is not the scene's own, it draws a stand-in for the level,
## and the game should hide its own.
signal content_changed(is_own: bool)

const STAGES: Array[StringName] = [&"event_predicted", &"event_confirmed", &"event_cancelled"]

## Freezes the scene into [member baked]. Do it again after a change.
@export_tool_button("Bake", "Bake") var bake_button: Callable = bake
## Without this, the scene is baked as it starts, and machines may differ in the last bit.
@export var baked: RewheelScenario:
	set(value):
		baked = value
		update_configuration_warnings()
## Whether it starts by itself. Turn it off for a lobby.
@export var autostart: bool = true
@export var record: bool = false
## One for each player at this machine. With none, one player has the arrow keys.
@export var players: Array[RewheelControls] = []
## For cars and props that have no node here, by their model or name. Each scene's root is a
## [RewheelCar] or a [RewheelProp].
@export var scenes: Dictionary[String, PackedScene] = {}

@export_group("Scenario")
## A scenario that the nodes are added to. It then has the settings, in place of those below.
@export_file("*.toml") var scenario_file: String
## Whether a stand-in is drawn for the level, if there is such a file.
@export var draws_scenario_file: bool = true
@export_enum("simulation", "comfort", "sport", "drift", "arcade") var behavior: String = "sport"
@export_range(1, 3600, 1, "or_greater", "suffix:s") var seconds: int = 3600
## If there are checkpoints.
@export_range(1, 100) var laps: int = 3
## More of the scenario, as TOML, such as [code][rules][/code].
@export_multiline var extra_keys: String

var runtime := RewheelRuntime.new()
## The world as it is now.
var state := RewheelState.of(runtime)
var presenter := RewheelPresenter.of(runtime)
## How fast a replay runs. Below 0 it runs backwards.
var replay_speed: float = 1.0

var _cast: RewheelCast
var _own_cars: Dictionary[int, RewheelCar] = {}
var _triggers: Dictionary[int, RewheelTrigger] = {}
## For each local player, the index of their input in a simulation.
var _player_inputs: PackedInt32Array
var _is_stepping: bool = false
var _is_in_match: bool = false
var _is_replaying: bool = false
## What the editor last found wrong.
var _problems: PackedStringArray


func _ready() -> void:
	set_process(not Engine.is_editor_hint())
	set_physics_process(not Engine.is_editor_hint())
	if Engine.is_editor_hint():
		return
	_cast = RewheelCast.new(self)
	if players.is_empty():
		players = [RewheelControls.new()]
	if autostart:
		start()


func _physics_process(_delta: float) -> void:
	if _is_stepping:
		step()


func _process(delta: float) -> void:
	if _is_in_match:
		for index: int in players.size():
			players[index].apply(runtime, index)
	var passed: float = delta * replay_speed if _is_replaying else delta
	var has_news: bool = runtime.begin_frame(passed, Engine.get_physics_interpolation_fraction())
	if presenter.update(passed):
		_cast.update(_own_cars, baked != null and presenter.get_content() == baked.content)
	presenter.move_nodes(global_transform)
	for slot: int in _cast.cars:
		_cast.cars[slot].show_dents()
	if has_news:
		for event: Dictionary in runtime.get_events():
			_announce(event)


## Starts the scene from its beginning, on this machine alone.
func start() -> bool:
	if not prepare() or not runtime.start(baked.bytes, baked.ticks, record):
		return false
	if state.get_tick_rate() != Engine.physics_ticks_per_second:
		var rates: Array[int] = [state.get_tick_rate(), Engine.physics_ticks_per_second]
		push_warning("Rewheel: the scenario has %d ticks a second, and the project has %d" % rates)
	begin_showing(false)
	_is_stepping = true
	return true


## Advances by so many ticks. It does this by itself in each physics frame.
func step(ticks: int = 1) -> void:
	for index: int in mini(players.size(), _player_inputs.size()):
		players[index].apply(runtime, _player_inputs[index])
	if runtime.step(ticks) and _is_stepping:
		_is_stepping = false
		finished.emit()


## Plays a recording in place of whatever runs. [code]runtime.seek(tick)[/code] moves through it.
func replay(recording: PackedByteArray) -> bool:
	if not prepare() or not runtime.replay(recording):
		return false
	begin_showing(false)
	_is_replaying = true
	return true


## Gives a command, such as [code]{"repair": car.id}[/code]. In a match, every peer carries it out.
func command(fields: Dictionary) -> bool:
	return runtime.command(fields)


## A whole [code].rwr[/code] file: of this run if [member record] is on, or of a match's round.
func get_recording() -> PackedByteArray:
	return runtime.get_recording()


func is_showing() -> bool:
	return _cast != null and not _cast.cars.is_empty()


## The node that shows the car in a slot, or null.
func get_car(slot: int) -> RewheelCar:
	return _cast.cars.get(slot)


## The slot of the car that a player at this machine drives, or -1.
func get_player_slot(player: int = 0) -> int:
	if _is_in_match:
		return runtime.get_driven_slot(player)
	return runtime.get_driven_slot(_player_inputs[player]) if player < _player_inputs.size() else -1


func get_rules() -> Array[Node]:
	return find_children("*", "RewheelRules", true, false)


## Freezes the scene into [member baked]. What is wrong goes to the log.
func bake() -> bool:
	var baker: RewheelBaker = _write_tables()
	var fields: Dictionary = baker.bake(get_rules())
	for warning: String in baker.warnings:
		push_warning("Rewheel: " + warning)
	if fields.is_empty():
		push_error("Rewheel: " + baker.error)
	else:
		var scenario := RewheelScenario.new()
		for key: String in fields:
			scenario.set(key, fields[key])
		scenario.source = _hash_of(baker)
		baked = scenario
	if Engine.is_editor_hint():
		Engine.get_singleton(&"EditorInterface").call(&"mark_scene_as_unsaved")
		propagate_call(&"update_configuration_warnings", [], true)
	return not fields.is_empty()


## Writes the scene as ordinary scenario files, which the [code]rewheel[/code] command reads.
func export_scenario(folder: String) -> Error:
	var files: Dictionary = _write_tables().get_files()
	for path: String in files:
		DirAccess.make_dir_recursive_absolute(folder.path_join(path).get_base_dir())
		var file := FileAccess.open(folder.path_join(path), FileAccess.WRITE)
		var bytes: PackedByteArray = files[path]
		if file == null or not file.store_buffer(bytes):
			return ERR_FILE_CANT_WRITE
	return OK


## Makes ready to start, for a [RewheelSession] too.
func prepare() -> bool:
	return (baked != null or bake()) and runtime.set_rules(get_rules())


## Called once the runtime has begun something new, by a [RewheelSession] too.
func begin_showing(is_in_match: bool) -> void:
	_is_in_match = is_in_match
	_is_stepping = false
	_is_replaying = false
	var cars: Array[Node] = _baked_nodes("RewheelCar")
	_own_cars.clear()
	_triggers.clear()
	_player_inputs.clear()
	for index: int in cars.size():
		var slot: int = baked.cars - cars.size() + index
		_own_cars[slot] = cars[index]
		if _own_cars[slot].driver == RewheelCar.Driver.PLAYER:
			_player_inputs.append(slot)
	if cars.is_empty():
		_player_inputs = range(players.size())
	presenter.reset()
	_cast.forget()


## The editor's warnings about a node under this one.
func get_problems_of(node: Node) -> PackedStringArray:
	var prefix: String = str(get_path_to(node)) + ": "
	var own: PackedStringArray
	for problem: String in _problems:
		if problem.begins_with(prefix):
			own.append(problem.trim_prefix(prefix))
	return own


func _get_configuration_warnings() -> PackedStringArray:
	var baker: RewheelBaker = _write_tables()
	if baked != null and baked.source == _hash_of(baker):
		_problems.clear()
		return []
	baker.bake(get_rules())
	_problems = baker.warnings
	if baker.error:
		_problems.append(baker.error)
	var advice: String = "Press Bake, so that every machine starts from the same bits."
	if baked != null:
		advice = "The scene has changed since it was baked. Press Bake."
	return _problems + PackedStringArray([advice])


func _notification(what: int) -> void:
	if what == NOTIFICATION_EDITOR_POST_SAVE:
		propagate_call(&"update_configuration_warnings", [], true)


func _write_tables() -> RewheelBaker:
	var tables := RewheelTables.new(self)
	if scenario_file:
		tables.baker.begin(ResourceUID.ensure_path(scenario_file), "")
	else:
		var rate: int = ProjectSettings.get_setting("physics/common/physics_ticks_per_second")
		var text: String = "physics = 2\ntick_rate = %d\nseconds = %d\n" % [rate, seconds]
		text += "behavior = %s\n%s\n" % [RewheelTables.quoted(behavior), extra_keys]
		if not _baked_nodes("RewheelCheckpoint").is_empty():
			text += "[course]\nlaps = %d\n" % laps
		for rules: Node in get_rules():
			text += "[component.%s]\n" % RewheelTables.quoted(str(rules.get(&"rules_name")))
		tables.baker.begin("res://scene.toml", text)
	tables.add_children(self)
	return tables.baker


func _hash_of(baker: RewheelBaker) -> String:
	var hashing := HashingContext.new()
	hashing.start(HashingContext.HASH_SHA256)
	hashing.update(var_to_bytes(baker.get_files()))
	for rules: Node in get_rules():
		hashing.update(var_to_bytes(rules.get(&"version")))
	return hashing.finish().hex_encode()


func _baked_nodes(type: String) -> Array[Node]:
	return find_children("*", type, true, false).filter(_is_baked)


func _is_baked(node: Node) -> bool:
	var parent: Node = node.get_parent()
	if node.is_in_group(RewheelTables.IGNORED):
		return false
	return parent == self or RewheelTables.bakes_children_of(parent) and _is_baked(parent)


func _announce(event: Dictionary) -> void:
	var stage: int = event.stage
	emit_signal(STAGES[stage], event)
	var car: RewheelCar = _cast.cars.get(event.get("car", -1))
	if car != null:
		car.emit_signal(STAGES[stage], event)
	if not event.has("trigger"):
		return
	if _triggers.is_empty():
		for node: RewheelTrigger in _baked_nodes("RewheelTrigger"):
			_triggers[state.find_trigger(str(get_path_to(node)))] = node
	var trigger: RewheelTrigger = _triggers.get(event.trigger)
	if trigger != null and stage == int(trigger.waits_for_confirmation):
		trigger.emit_signal(&"entered" if event.kind == "trigger_entered" else &"exited", event)
