@tool
class_name RewheelSession
extends Node
## A peer-to-peer match in a [RewheelWorld]: host one, or join one by its code.
##
## Guests get the host's scenario from the match. Keep the world processing during a pause.

signal phase_changed(phase: Phase)
## The session cannot go on.
signal failed(reason: String)
signal round_started
## The outcome has the [code]checksum[/code], the [code]signers[/code] and the rules'
## [code]result[/code]. The world's recording is whole now.
signal round_finished(outcome: Dictionary)
## The text comes from another player: show it as plain text, not as BBCode.
signal chat_received(peer: String, text: String)
## Every notice, those above included. Each has a [code]kind[/code].
signal noticed(notice: Dictionary)

enum Phase { CONNECTING, LOADING, LOBBY, PLAYING, WATCHING, SIGNING, LEAVING, LEFT, FAILED }

@export var world: RewheelWorld:
	set(value):
		world = value
		update_configuration_warnings()
## One for each of the world's players. With none, this peer is a spectator.
@export var player_names: PackedStringArray = ["player"]
## In ticks. With -1 it follows the round trip.
@export_range(-1, 30) var input_delay: int = -1
## A peer that is silent for this long is gone.
@export_range(0.2, 60.0, 0.1, "suffix:s") var silence: float = 2.0

@export_group("Hosting")
## How many players the first round waits for.
@export_range(1, 8) var wait_for: int = 2
## What guests are told of the round, such as the path of its scene.
@export var description: String
## A relay to meet at, such as [code]relay.example:4748[/code]. Players at home need one.
@export var relay: String
@export var relay_token: String
## Where a host listens: [code]0.0.0.0:4747[/code] lets in its own network. With neither this nor a
## relay, only this machine can join.
@export var bind: String
## The address for the code, if guests come through a forwarded port.
@export var public_address: String

## 32 secret bytes. A player who returns with the same gets their car back.
var identity: PackedByteArray = Crypto.new().generate_random_bytes(32)
var phase: Phase = Phase.LEFT
## The lobby and the host's powers: [code]get_code[/code], [code]get_lobby[/code],
## [code]get_status[/code], [code]set_ready[/code], [code]chat[/code], [code]start_now[/code],
## [code]leave[/code] and more. It is null until a match is opened or joined.
var peer: RewheelPeer

var _picks: Dictionary[int, Dictionary] = {}


func _ready() -> void:
	# After the world has run the match.
	process_priority = 1
	set_process(not Engine.is_editor_hint())


func _process(_delta: float) -> void:
	if peer == null:
		return
	if peer.has_notices():
		for notice: Dictionary in peer.take_notices():
			_announce(notice)
	var now := peer.get_phase() as Phase
	if now != phase:
		phase = now
		phase_changed.emit(phase)
		if phase == Phase.FAILED:
			push_warning("Rewheel: " + peer.get_status())
			failed.emit(peer.get_status())


## Opens a match on the world's scenario. It gives the code for guests, or nothing after a failure.
func host() -> String:
	if not _is_usable() or not world.prepare():
		return ""
	var opened: RewheelPeer = world.runtime.host(
		world.baked.bytes, world.baked.ticks, _options(true)
	)
	return opened.get_code() if _begin(opened) else ""


func join(code: String) -> bool:
	return _is_usable() and world.prepare() and _begin(world.runtime.join(code, _options(false)))


## Picks a local player's car from [code]peer.get_catalogue()[/code], or with -1 none, and sets the
## game's own bytes for them, such as a team.
func pick(model: int, data := PackedByteArray(), player: int = 0) -> bool:
	var before: Dictionary[int, Dictionary] = _picks.duplicate()
	_picks[player] = {"data": data}
	if model >= 0:
		_picks[player].model = model
	if peer != null and not peer.set_players(_options(false)):
		_picks = before
		return false
	return true


## As the host, picks another scenario for the rounds from now on.
func set_scenario(scenario: RewheelScenario) -> bool:
	return peer != null and peer.set_scenario(scenario.bytes, scenario.ticks, _options(true))


func _get_configuration_warnings() -> PackedStringArray:
	if world == null:
		return ["Choose the RewheelWorld to play in."]
	return (
		["Turn the world's Autostart off, or it runs under the lobby."] if world.autostart else []
	)


func _is_usable() -> bool:
	if world == null:
		push_error("Rewheel: %s has no world; choose one in the inspector" % name)
	return world != null


func _options(is_host: bool) -> Dictionary:
	var players: Array[Dictionary] = []
	for index: int in player_names.size():
		var player: Dictionary = {"name": player_names[index]}
		if _picks.has(index):
			player.merge(_picks[index])
		players.append(player)
	return {
		"players": players,
		"identity": identity,
		"input_delay": input_delay,
		"silence": silence,
		"wait_for": wait_for,
		"description": description,
		"relay": relay,
		"relay_token": relay_token,
		"bind": bind if is_host else "",
		"public_address": public_address,
	}


func _begin(opened: RewheelPeer) -> bool:
	if opened != null:
		peer = opened
		phase = Phase.CONNECTING
		world.begin_showing(true)
	return opened != null


func _announce(notice: Dictionary) -> void:
	noticed.emit(notice)
	match notice.kind:
		"started":
			world.begin_showing(true)
			round_started.emit()
		"finished":
			round_finished.emit(notice)
		"chat":
			chat_received.emit(notice.peer, notice.text)
