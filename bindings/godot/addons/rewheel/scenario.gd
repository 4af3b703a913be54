@tool
class_name RewheelScenario
extends Resource
## What a [RewheelWorld] was baked into. Every machine that loads it starts from the same bits.

## What [code]rewheel bake[/code] would write. A leaderboard verifies recordings against this.
@export_storage var bytes: PackedByteArray
## The most ticks that it runs.
@export_storage var ticks: int
## How many cars it starts with.
@export_storage var cars: int
## The hash of its content.
@export_storage var content: String
## A hash of what it was made from, which tells when the scene has changed.
@export_storage var source: String
