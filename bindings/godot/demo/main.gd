extends Node
## A lobby, and a race against the computer, friends or a ghost.

var _last_race: PackedByteArray

@onready var _world: RewheelWorld = $World
@onready var _session: RewheelSession = $Session
@onready var _ghost: RewheelGhost = $Ghost
@onready var _menu: Control = %Menu
@onready var _code: LineEdit = %Code
@onready var _status: Label = %Status
@onready var _gauges: Label = %Gauges


func _ready() -> void:
	(%Alone as Button).pressed.connect(_race_alone)
	(%Host as Button).pressed.connect(_host)
	(%Join as Button).pressed.connect(_join.bind(true))
	(%Watch as Button).pressed.connect(_join.bind(false))
	(%Replay as Button).pressed.connect(_replay)
	(%Ready as Button).pressed.connect(func() -> void: _session.peer.set_ready(true))
	_session.round_started.connect(_menu.hide)
	_session.round_finished.connect(func(_outcome: Dictionary) -> void: _end_race())
	_session.failed.connect(func(_reason: String) -> void: _menu.show())
	_world.finished.connect(_end_race)
	_world.event_confirmed.connect(_on_event)
	_world.content_changed.connect(
		func(is_own: bool) -> void: ($World/Level as Node3D).visible = is_own
	)


func _process(_delta: float) -> void:
	(%Ready as Button).visible = _session.phase == RewheelSession.Phase.LOBBY
	(%Replay as Button).disabled = _last_race.is_empty() or (%Ready as Button).visible
	if _session.peer != null and _menu.visible:
		_status.text = _describe_lobby()
	var car: Dictionary = _world.state.get_car(maxi(_world.get_player_slot(), 0))
	if not car.is_empty():
		var figures: Array = [
			absf(car.speed * 3.6), mini(car.laps + 1, _world.laps), _world.laps, car.place
		]
		_gauges.text = "%d km/h    lap %d of %d    place %d" % figures


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed(&"ui_cancel"):
		_menu.visible = not _menu.visible


func _race_alone() -> void:
	_menu.visible = not _world.start()
	if not _last_race.is_empty():
		_ghost.play(_last_race)


func _host() -> void:
	_session.player_names = [(%Name as LineEdit).text]
	_session.relay = (%Relay as LineEdit).text
	_code.text = _session.host()


func _join(drives: bool) -> void:
	_session.player_names = [(%Name as LineEdit).text] if drives else []
	if not _session.join(_code.text):
		_status.text = "That is not a match's code."


func _replay() -> void:
	_menu.visible = not _world.replay(_last_race)


func _end_race() -> void:
	_last_race = _world.get_recording()
	_menu.show()


func _describe_lobby() -> String:
	var lines: PackedStringArray
	for entry: Dictionary in _session.peer.get_lobby():
		var players: Array = entry.players
		var who: String = players[0].name if players else "a spectator"
		lines.append(who + (": ready" if entry.ready else ""))
	lines.append(_session.peer.get_status())
	return "\n".join(lines)


func _on_event(event: Dictionary) -> void:
	if event.kind == "finished" and event.car == _world.get_player_slot():
		_status.text = "You came in at place %d, after %.2f s." % [event.place, event.time]
