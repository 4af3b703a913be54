//! Moving a scene's nodes, and giving it shapes, dents and sound.

use crate::logged;
use crate::runtime::RewheelRuntime;
use crate::values::*;
use godot::prelude::*;
use rewheel_core::view::{self, Camera, CameraMode, DentedMesh, Look, Presenter, StandIn, Synth, Viewpoint};
use rewheel_core::world::{BodyId, ContentHash, World};
use std::collections::BTreeMap;

const SAMPLE_RATE: u32 = 44_100;

/// The nodes that follow one body.
struct Bound {
    node: Gd<Node3D>,
    wheels: Vec<Option<Gd<Node3D>>>,
}

#[derive(GodotClass)]
#[class(tool, no_init, base = RefCounted)]
pub struct RewheelPresenter {
    runtime: Gd<RewheelRuntime>,
    presenter: Presenter,
    camera: Camera,
    viewpoint: Option<Viewpoint>,
    synth: Synth,
    samples: Vec<[f32; 2]>,
    /// What was shown in the last frame: its content, and each body's id with a car's slot and model.
    content: Option<ContentHash>,
    shown: Vec<(BodyId, Option<(u16, u16)>)>,
    bound: BTreeMap<(u16, u16), Bound>,
}

fn put(node: &mut Gd<Node3D>, origin: Transform3D, place: view::Transform) {
    if node.is_instance_valid() && node.is_inside_tree() {
        node.set_global_transform(origin * transform(place));
    }
}

/// Godot's triangles are clockwise from outside.
fn arrays(shape: StandIn) -> VarDictionary {
    let order = || (0..shape.positions.len()).rev();
    let colour = |[red, green, blue]: [u8; 3]| Color::from_rgba8(red, green, blue, u8::MAX);
    vdict! {
        "vertices" => &PackedVector3Array::from_iter(order().map(|at| vector(shape.positions[at]))),
        "normals" => &PackedVector3Array::from_iter(order().map(|at| vector(shape.normals[at]))),
        "colors" => &PackedColorArray::from_iter(order().map(|at| colour(shape.colours[at]))),
    }
}

#[godot_api]
impl RewheelPresenter {
    #[constant]
    const SAMPLE_RATE: u32 = SAMPLE_RATE;

    #[func]
    fn of(runtime: Gd<RewheelRuntime>) -> Gd<Self> {
        Gd::from_object(Self {
            runtime,
            presenter: Presenter::default(),
            camera: Camera::default(),
            viewpoint: None,
            synth: Synth::new(SAMPLE_RATE),
            samples: Vec::new(),
            content: None,
            shown: Vec::new(),
            bound: BTreeMap::new(),
        })
    }

    /// Makes a frame, and says whether there are other bodies or other content than in the last.
    #[func]
    fn update(&mut self, seconds: f32) -> bool {
        let runtime = self.runtime.bind();
        let content = runtime.world().map(|world| world.definitions().hash());
        let is_new = std::mem::replace(&mut self.content, content) != content;
        if is_new {
            self.presenter.reset();
        }
        let Some(world) = runtime.world() else {
            self.shown.clear();
            return is_new;
        };
        self.presenter.update(world, &runtime.news, runtime.tick_fraction, seconds);
        let has_changed = is_new || !self.presenter.shown(world).eq(self.shown.iter().copied());
        if has_changed {
            self.shown = self.presenter.shown(world).collect();
        }
        has_changed
    }

    /// Forgets motion and effects, after a seek or a new start.
    #[func]
    fn reset(&mut self) {
        self.presenter.reset();
        self.content = None;
    }

    #[func]
    fn get_content(&self) -> String {
        self.content.map(|hash| hash.to_string()).unwrap_or_default()
    }

    /// Each body that is shown, with its `id`. A car has its `slot`, `model` and count of `wheels`, and a prop its `name`.
    #[func]
    fn get_bodies(&self) -> Array<VarDictionary> {
        self.read(|world| {
            let content = world.definitions().content();
            let bodies = self.shown.iter().map(|&(body, car)| {
                let mut fields = vdict! { "id" => id(body) };
                if let Some((slot, model)) = car {
                    let def = &content.cars[usize::from(model)];
                    fields.set("slot", slot);
                    fields.set("model", def.name.as_str());
                    fields.set("wheels", def.wheel_count() as i64);
                } else if let Some(model) = world.body(body).and_then(|body| body.prop_model()) {
                    fields.set("name", content.props[usize::from(model)].name.as_str());
                }
                fields
            });
            bodies.collect()
        })
    }

    #[func]
    fn unbind_all(&mut self) {
        self.bound.clear();
    }

    #[func]
    fn unbind(&mut self, body: Vector2i) {
        let BodyId { slot, generation } = body_id(body);
        self.bound.remove(&(slot, generation));
    }

    /// From now on `node` follows a body, and `wheels` follow a car's.
    #[func]
    fn bind(&mut self, body: Vector2i, node: Gd<Node3D>, wheels: Array<Option<Gd<Node3D>>>) {
        let BodyId { slot, generation } = body_id(body);
        self.bound.insert((slot, generation), Bound { node, wheels: wheels.iter_shared().collect() });
    }

    /// Moves those nodes. `origin` is the world node's global transform.
    #[func]
    fn move_nodes(&mut self, origin: Transform3D) {
        let mut loose = self.presenter.bodies().iter();
        for &(body, car) in &self.shown {
            let bound = self.bound.get_mut(&(body.slot, body.generation));
            match (car.and_then(|(slot, _)| self.presenter.car(slot.into())), bound) {
                (Some(view), Some(Bound { node, wheels })) => {
                    put(node, origin, view.body);
                    for (node, wheel) in wheels.iter_mut().zip(&view.wheels) {
                        if let Some(node) = node.as_mut().filter(|node| node.is_instance_valid()) {
                            put(node, origin, wheel.transform);
                            node.set_visible(wheel.attached);
                        }
                    }
                }
                (None, bound) if car.is_none() => {
                    if let (Some(view), Some(Bound { node, .. })) = (loose.next(), bound) {
                        put(node, origin, view.transform);
                    }
                }
                _ => {}
            }
        }
    }

    /// Where a camera on the car in a slot is, from the world node. `mode` is as `RewheelCamera.Mode`.
    #[func]
    fn follow(&mut self, slot: u16, mode: u8, seconds: f32) -> Transform3D {
        use CameraMode::*;
        self.camera.mode = [Chase, Bonnet, Bumper, Wheel, Orbit].get(usize::from(mode)).copied().unwrap_or(Chase);
        let runtime = self.runtime.bind();
        let seen = runtime.world().and_then(|world| self.camera.follow(&self.presenter, world, slot.into(), seconds));
        self.viewpoint = seen.or(self.viewpoint);
        self.presenter.eye = self.viewpoint.map(|viewpoint| viewpoint.position);
        self.viewpoint.map_or(Transform3D::IDENTITY, |it| {
            Transform3D::new(Basis::IDENTITY, vector(it.position))
                .looking_at_ex(vector(it.target))
                .up(vector(it.up))
                .done()
        })
    }

    /// That camera's, from the bottom of the screen to the top, in degrees.
    #[func]
    fn get_field_of_view(&self) -> f32 {
        self.viewpoint.map_or(60.0, |viewpoint| viewpoint.field_of_view.to_degrees())
    }

    /// The next samples of all cars, as that camera hears them.
    #[func]
    fn render_sound(&mut self, frames: u16) -> PackedVector2Array {
        if let (Some(world), Some(listener)) = (self.runtime.bind().world(), &self.viewpoint) {
            self.synth.hear(self.presenter.cues(), listener, &world.definitions().content().surfaces);
        } else {
            self.synth.hush();
        }
        self.samples.resize(frames.into(), [0.0; 2]);
        self.synth.render(&mut self.samples);
        self.samples.iter().map(|&sample| Vector2::from_array(sample)).collect()
    }

    /// Collision shapes, contacts and tyre forces, as the ends of lines.
    #[func]
    fn get_debug_lines(&self) -> PackedVector3Array {
        self.read(|world| {
            self.presenter.debug_lines(world).iter().flat_map(|it| [it.from, it.to].map(vector)).collect()
        })
    }

    #[func]
    fn get_level_stand_in(&self) -> VarDictionary {
        arrays(self.read(|world| StandIn::level(world.definitions().content())))
    }

    /// For the wheel with an index of the car in a slot, or with -1 for the rest of it.
    #[func]
    fn get_car_stand_in(&self, slot: u16, wheel: i64) -> VarDictionary {
        let look = Look::for_slot(slot);
        arrays(self.read(|world| {
            let shape = world.car(slot.into()).map(|car| match wheel.try_into() {
                Ok(index) => StandIn::wheel(car.def(), index, &look),
                Err(_) => StandIn::body(car.def(), &look),
            });
            shape.unwrap_or_default()
        }))
    }

    #[func]
    fn get_body_stand_in(&self, body: Vector2i) -> VarDictionary {
        arrays(self.read(|world| StandIn::loose_body(world, body_id(body))))
    }
}

impl RewheelPresenter {
    fn read<T: Default>(&self, read: impl FnOnce(&World) -> T) -> T {
        self.runtime.bind().world().map(read).unwrap_or_default()
    }
}

/// One surface of a car's mesh, which takes on its dents.
#[derive(GodotClass)]
#[class(tool, no_init, base = RefCounted)]
pub struct RewheelDents {
    mesh: DentedMesh,
}

#[godot_api]
impl RewheelDents {
    /// `vertices` are measured from the car's node.
    #[func]
    fn of(vertices: PackedVector3Array) -> Option<Gd<Self>> {
        logged(|| {
            Ok(Gd::from_object(Self { mesh: DentedMesh::new(vertices.as_slice().iter().map(Vector3::to_array))? }))
        })
    }

    /// Takes on the dents of the car in a slot, and says whether they have changed.
    #[func]
    fn update(&mut self, runtime: Gd<RewheelRuntime>, slot: u16) -> bool {
        let runtime = runtime.bind();
        let car = runtime.world().and_then(|world| world.car(slot.into()));
        car.is_some_and(|car| self.mesh.dent(car.dents(), &car.def().damage))
    }

    #[func]
    fn get_vertices(&self) -> PackedVector3Array {
        self.mesh.positions().iter().copied().map(vector).collect()
    }
}
