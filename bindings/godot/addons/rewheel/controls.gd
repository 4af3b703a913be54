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
		if buttons[button] and Input.get_action_strength(buttons[button]) > 0.0:
			held |= button
	# These are spelt out, since a call of a script's function costs more than reading an action.
	var right: float = Input.get_action_strength(steer_right) if steer_right else 0.0
	var left: float = Input.get_action_strength(steer_left) if steer_left else 0.0
	runtime.set_input(
		index,
		right - left,
		Input.get_action_strength(throttle) if throttle else 0.0,
		Input.get_action_strength(brake) if brake else 0.0,
		Input.get_action_strength(handbrake) if handbrake else 0.0,
		Input.get_action_strength(clutch) if clutch else 0.0,
		Input.get_action_strength(nitrous) if nitrous else 0.0,
		gear,
		held,
		custom
	)
