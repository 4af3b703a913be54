class_name RewheelRules
extends Node
## A game's own rules, which run inside the tick. Extend it, and put the node under the world.
##
## Define any of these:
## [codeblock]
## func _start() -> void                # once
## func _start_car(slot: int) -> void   # once for each car
## func _before() -> void               # in each tick, before the cars move
## func _after() -> void                # after that, when the tick's events are known
## func _allows(command: Dictionary, asker: Dictionary) -> Variant   # true, false or null
## [/codeblock]
## A tick may run many times, and on every peer. So keep all that changes in [member turn]'s values,
## read the world only by [code]turn.state[/code], and touch no node. Integers give the same result
## everywhere. So do +, -, * and / on floats; vectors' methods and [code]sin[/code] may not.

## What recordings call it: up to 32 of a-z, 0-9 and _.
@export var rules_name: String = "rules"
## Raise it whenever the script would do something else.
@export var version: int = 1
## How many integers it keeps for the world, and for each car.
@export_range(0, 64, 1, "or_greater") var world_values: int = 0
@export_range(0, 64, 1, "or_greater") var car_values: int = 0

## It can be used while one of those methods runs.
var turn := RewheelTurn.new()
