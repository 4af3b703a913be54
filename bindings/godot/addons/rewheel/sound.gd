class_name RewheelSound
extends AudioStreamPlayer
## Plays engines, tyres and crashes, synthesised as a [RewheelCamera] hears them.

const BUFFER_SECONDS: float = 0.1

## If this is empty, its parent is the world.
@export var world: RewheelWorld


func _ready() -> void:
	if world == null:
		world = get_parent() as RewheelWorld
	process_priority = 2
	var generator := AudioStreamGenerator.new()
	generator.mix_rate = RewheelPresenter.SAMPLE_RATE
	generator.buffer_length = BUFFER_SECONDS
	stream = generator
	play()


func _process(_delta: float) -> void:
	if world != null and playing:
		var playback := get_stream_playback() as AudioStreamGeneratorPlayback
		playback.push_buffer(world.presenter.render_sound(playback.get_frames_available()))


func _exit_tree() -> void:
	stop()
