extends RewheelRules
## A pad gives each car that crosses it a push for a second.

enum { TICKS_LEFT }

const BOOSTED: int = 1
const BOOST_TICKS: int = 60
const NEWTONS: float = 6000.0


func _before() -> void:
	for slot: int in turn.get_cars():
		var left: int = turn.get_car_value(slot, TICKS_LEFT)
		if left > 0:
			turn.set_car_value(slot, TICKS_LEFT, left - 1)
			# The pad lies along +X. A direction from the car's transform would pass through floats.
			var body: Vector2i = turn.state.get_car(slot).body
			turn.push(body, Vector3(NEWTONS, 0.0, 0.0), Vector3.ZERO)


func _after() -> void:
	for index: int in turn.get_event_count():
		var event: Dictionary = turn.get_event(index)
		if event.kind == "trigger_entered" and event.has("car"):
			var slot: int = event.car
			turn.set_car_value(slot, TICKS_LEFT, BOOST_TICKS)
			turn.announce(BOOSTED, slot, 0)
