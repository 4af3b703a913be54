class_name RewheelControls
extends Resource
## One player's actions in the input map. An action that is empty does nothing.
##
## To drive by other means, extend it and override [method apply].

## Each acts once, in the tick in which it goes down.
enum Buttons {
	SHIFT_UP = 1 << 0,
	SHIFT_DOWN = 1 << 1,
	LOW_BEAM = 1 << 2,
	HIGH_BEAM = 1 << 3,
	INDICATE_LEFT = 1 << 4,
	INDICATE_RIGHT = 1 << 5,
	HAZARD = 1 << 6,
	IGNITION = 1 << 7,
	HITCH = 1 << 8,
	REPAIR = 1 << 9,
	RESPAWN = 1 << 10,
	DIFFERENTIAL_LOCK = 1 << 11,
	LOW_RANGE = 1 << 12,
}

@export var steer_left: StringName = &"ui_left"
@export var steer_right: StringName = &"ui_right"
@export var throttle: StringName = &"ui_up"
@export var brake: StringName = &"ui_down"
@export var handbrake: StringName = &"ui_select"
@export var clutch: StringName
@export var nitrous: StringName
## The action for each button that is used, such as [code]Buttons.RESPAWN[/code].
@export var buttons: Dictionary[Buttons, StringName] = {}

## 0 asks for nothing; 1 to 4 for P, R, N and D; 4 + n for gear n.
var gear: int = 0
## 32 bits of the game's own. They are recorded and sent, and [RewheelRules] read them.
var custom: int = 0


## Gives the runtime this player's input, which has that [param index].
func apply(runtime: RewheelRuntime, index: int) -> void:
	var held: int = 0
	for button: int in buttons:
		if _strength(buttons[button]) > 0.0:
			held |= button
	runtime.set_input(
		index,
		_strength(steer_right) - _strength(steer_left),
		_strength(throttle),
		_strength(brake),
		_strength(handbrake),
		_strength(clutch),
		_strength(nitrous),
		gear,
		held,
		custom
	)


func _strength(action: StringName) -> float:
	return 0.0 if action.is_empty() else Input.get_action_strength(action)
