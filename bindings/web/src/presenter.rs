//! What to draw, as numbers in arrays that the page keeps.

use crate::{Outcome, Thrown, to_js};
use rewheel_core::damage::Dent;
use rewheel_core::events::News;
use rewheel_core::view::{self, Camera, CameraMode, Look, Transform, Viewpoint};
use rewheel_core::world::{BodyId, World};
use serde_json::json;
use wasm_bindgen::prelude::*;

/// The numbers in a row of `Presenter.parts`.
const ROW: usize = 10;
/// Announcements that nobody takes are dropped beyond this many.
const MOST_WAITING: usize = 1 << 16;

/// A world's news, which both the game and a presenter read, each at its own pace.
#[derive(Default)]
pub(crate) struct Newsstand {
    pub(crate) for_game: News,
    /// From the first frame that was presented.
    for_presenter: Option<News>,
}

impl Newsstand {
    pub(crate) fn add(&mut self, news: &News) {
        for waiting in [Some(&mut self.for_game), self.for_presenter.as_mut()].into_iter().flatten() {
            if waiting.announcements.len() > MOST_WAITING {
                waiting.announcements.drain(..MOST_WAITING / 2);
            }
            waiting.announcements.extend_from_slice(&news.announcements);
            waiting.rolled_back |= news.rolled_back;
        }
    }

    pub(crate) fn present(&mut self, presenter: &mut Presenter, world: &World, fraction: f32, seconds: f32) -> bool {
        presenter.update(world, &self.for_presenter.replace(News::default()).unwrap_or_default(), fraction, seconds)
    }
}

/// Coloured triangles, anticlockwise from outside, with three numbers for each vertex in each array.
#[wasm_bindgen]
pub struct StandIn(view::StandIn);

#[wasm_bindgen]
impl StandIn {
    /// In metres.
    pub fn positions(&self) -> Vec<f32> {
        flat(&self.0.positions)
    }

    /// Those of the triangles.
    pub fn normals(&self) -> Vec<f32> {
        flat(&self.0.normals)
    }

    /// In sRGB.
    pub fn colours(&self) -> Vec<u8> {
        self.0.colours.concat()
    }
}

fn flat(vectors: &[view::Vector]) -> Vec<f32> {
    vectors.iter().flat_map(|&vector| <[f32; 3]>::from(vector)).collect()
}

/// Smooth poses, a camera, gauges and effects. Give it to `present` of a simulation, a session or a playback.
#[wasm_bindgen]
#[derive(Default)]
pub struct Presenter {
    presenter: view::Presenter,
    camera: Camera,
    followed: usize,
    viewpoint: Option<Viewpoint>,
    /// Each body that is shown, with a car's slot and model; and the world as it was when those last changed.
    shown: Vec<(BodyId, Option<(u16, u16)>)>,
    world: Option<World>,
    /// By slot.
    dents: Vec<Vec<Dent>>,
}

impl Presenter {
    fn update(&mut self, world: &World, news: &News, fraction: f32, seconds: f32) -> bool {
        let is_new = self.world.as_ref().is_none_or(|last| last.definitions().hash() != world.definitions().hash());
        if is_new {
            self.presenter.reset();
        }
        self.presenter.update(world, news, fraction, seconds);
        self.viewpoint = self.camera.follow(&self.presenter, world, self.followed, seconds);
        self.presenter.eye = self.viewpoint.map(|viewpoint| viewpoint.position);
        self.dents.resize_with(world.car_slots(), Vec::new);
        for (slot, dents) in self.dents.iter_mut().enumerate() {
            dents.clear();
            dents.extend(world.car(slot).into_iter().flat_map(|car| car.dents()));
        }
        let has_changed = is_new || !self.presenter.shown(world).eq(self.shown.iter().copied());
        if has_changed {
            self.shown = self.presenter.shown(world).collect();
            self.world = Some(world.clone());
        }
        has_changed
    }

    fn world(&self) -> Outcome<&World> {
        self.world.as_ref().ok_or_else(|| Thrown::new("nothing has been presented yet"))
    }
}

#[wasm_bindgen]
impl Presenter {
    /// One that has shown nothing yet.
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    /// Forgets motion and effects. Call it after a seek, and when a round starts.
    pub fn reset(&mut self) {
        self.world = None;
    }

    /// The hash of the content that it shows. When that changes, so may the level.
    #[wasm_bindgen(getter)]
    pub fn content(&self) -> Outcome<String> {
        Ok(self.world()?.definitions().hash().to_string())
    }

    /// The cars and then the loose bodies, in the order of `parts`. It changes when `present` returns true.
    #[wasm_bindgen(unchecked_return_type = "ShownBody[]")]
    pub fn bodies(&self) -> Outcome<JsValue> {
        let world = self.world()?;
        let content = world.definitions().content();
        let bodies = self.shown.iter().map(|&(id, car)| match car {
            Some((slot, model)) => {
                let def = &content.cars[usize::from(model)];
                json!({ "id": id, "name": def.name, "car": slot, "wheels": def.wheel_count() })
            }
            None => {
                let model = world.body(id).and_then(|body| body.prop_model());
                let name = model.map_or("", |model| &content.props[usize::from(model)].name);
                json!({ "id": id, "name": name, "car": null, "wheels": 0 })
            }
        });
        to_js(&Vec::from_iter(bodies))
    }

    /// Writes ten numbers for each body and then each of its wheels: a position, a quaternion, 1 if it is attached, a
    /// wheel's blur from 0 to 1, and its radius. A car's origin is the ground under its centre of mass.
    pub fn parts(&self, out: &mut [f32]) -> Outcome<()> {
        let row = |Transform { position, rotation }, rest: [f32; 3]| {
            let [x, y, z, w]: [f32; 4] = rotation.into();
            [position.x, position.y, position.z, x, y, z, w, rest[0], rest[1], rest[2]]
        };
        let cars = self.presenter.cars().flat_map(|car| {
            let wheels = car.wheels.iter().map(move |it| row(it.transform, [it.attached.into(), it.blur, it.radius]));
            [row(car.body, [1.0, 0.0, 0.0])].into_iter().chain(wheels)
        });
        let mut room = out.as_chunks_mut::<ROW>().0.iter_mut();
        for numbers in cars.chain(self.presenter.bodies().iter().map(|it| row(it.transform, [1.0, 0.0, 0.0]))) {
            *room.next().ok_or_else(|| Thrown::new("the array needs ten numbers for each body and wheel"))? = numbers;
        }
        Ok(())
    }

    /// Chooses the car that the camera follows.
    pub fn follow(
        &mut self,
        slot: usize,
        #[wasm_bindgen(unchecked_param_type = "CameraMode")] mode: &str,
    ) -> Outcome<()> {
        use CameraMode::*;
        let modes = [("chase", Chase), ("bonnet", Bonnet), ("bumper", Bumper), ("wheel", Wheel), ("orbit", Orbit)];
        let known = modes.iter().find(|(name, _)| *name == mode);
        self.camera.mode = known.ok_or_else(|| Thrown::new("choose chase, bonnet, bumper, wheel or orbit"))?.1;
        self.followed = slot;
        Ok(())
    }

    /// Writes the camera's position, target and up, and its vertical field of view in radians. It returns false if the
    /// car is not there.
    pub fn viewpoint(&self, out: &mut [f32]) -> bool {
        let numbers = self.viewpoint.iter().flat_map(|it| {
            [it.position, it.target, it.up].into_iter().flat_map(<[f32; 3]>::from).chain([it.field_of_view])
        });
        out.iter_mut().zip(numbers).for_each(|(place, number)| *place = number);
        self.viewpoint.is_some()
    }

    /// The instruments of the car in a slot.
    #[wasm_bindgen(unchecked_return_type = "Dashboard | null")]
    pub fn dashboard(&self, slot: usize) -> Outcome<JsValue> {
        to_js(&self.presenter.car(slot).and_then(|car| car.dashboard).map(|it| {
            json!({
                "speed": it.speed, "rpm": it.rpm, "maxRpm": it.max_rpm, "gear": it.gear.code(), "fuel": it.fuel,
                "charge": it.charge, "nitrous": it.nitrous, "abs": it.abs, "tcs": it.tcs, "esp": it.esp,
            })
        }))
    }

    /// Writes each particle's position, radius and opacity, as far as there is room, and returns how many it wrote.
    pub fn particles(&self, out: &mut [f32]) -> usize {
        let rows = out.as_chunks_mut::<5>().0.iter_mut().zip(self.presenter.effects.particles());
        rows.map(|(row, it)| *row = [it.position.x, it.position.y, it.position.z, it.size, it.opacity()]).count()
    }

    /// The same for each piece of a skid mark: its four corners, and how dark it is from 0 to 1 at each end.
    #[wasm_bindgen(js_name = skidMarks)]
    pub fn skid_marks(&self, out: &mut [f32]) -> usize {
        let rows = out.as_chunks_mut::<14>().0.iter_mut().zip(self.presenter.effects.marks());
        rows.map(|(row, it)| {
            row[..12].copy_from_slice(it.corners.map(<[f32; 3]>::from).as_flattened());
            row[12..].copy_from_slice(&it.strength);
        })
        .count()
    }

    /// Plain triangles for the level.
    #[wasm_bindgen(js_name = levelStandIn)]
    pub fn level_stand_in(&self) -> Outcome<StandIn> {
        Ok(StandIn(view::StandIn::level(self.world()?.definitions().content())))
    }

    /// Plain triangles for the body with an index among `bodies`, or for one of its wheels.
    #[wasm_bindgen(js_name = standIn)]
    pub fn stand_in(&self, index: usize, wheel: Option<usize>) -> Outcome<StandIn> {
        let world = self.world()?;
        let &(id, car) = self.shown.get(index).ok_or_else(|| Thrown::new("there is no such body"))?;
        let Some((slot, model)) = car else { return Ok(StandIn(view::StandIn::loose_body(world, id))) };
        let (def, look) = (&world.definitions().content().cars[usize::from(model)], Look::for_slot(slot));
        Ok(StandIn(wheel.map_or_else(|| view::StandIn::body(def, &look), |it| view::StandIn::wheel(def, it, &look))))
    }
}

/// A car's mesh, which takes on its dents.
#[wasm_bindgen]
pub struct DentedMesh(view::DentedMesh);

#[wasm_bindgen]
impl DentedMesh {
    /// Three numbers for each vertex, measured from the car's origin.
    #[wasm_bindgen(constructor)]
    pub fn new(positions: &[f32]) -> Outcome<DentedMesh> {
        Ok(Self(view::DentedMesh::new(positions.as_chunks::<3>().0.iter().copied())?))
    }

    /// The vertices with the dents of the car in a slot, if those have changed.
    pub fn update(&mut self, presenter: &Presenter, slot: usize) -> Option<Vec<f32>> {
        let def = presenter.world.as_ref()?.car(slot)?.def();
        self.0.dent(presenter.dents.get(slot)?.iter().copied(), &def.damage).then(|| flat(self.0.positions()))
    }
}
