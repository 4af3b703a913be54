//! A world in three dimensions.

mod batch;
mod bodywork;
mod car;
mod effects;
mod landscape;
mod level;
mod markings;
mod rider;
mod shading;
mod tracks;

pub(super) use batch::MOST_VERTICES;
pub(super) use shading::Shading;

use crate::presentation::{Canvas, Drawn, Presentation};
use batch::{Batch, Finish, Style};
use bodywork::Bodywork;
use level::Level;
use macroquad::prelude::*;
use rewheel_core::body::BodyKind;
use rewheel_core::import::Model;
use rewheel_core::math;
use rewheel_core::view::{self, BodyView, Line, LineKind, Look, Presenter, Transform, Viewpoint};
use rewheel_core::world::{Car, ContentHash, World};
use shading::{FAR, Lens};
use std::collections::BTreeMap;
use std::sync::Arc;

const PROP_PAINTS: [[u8; 3]; 4] = [[226, 138, 52], [176, 134, 86], [86, 132, 176], [206, 206, 196]];
const GHOST: [u8; 4] = [190, 225, 255, 110];

pub(super) struct Scene {
    content: ContentHash,
    origin: math::Vec3,
    level: Level,
    /// By model, the meshes that cars' files name.
    meshes: BTreeMap<u16, Arc<Model>>,
    bodies: BTreeMap<CarKey, CarBody>,
    /// By model, the faces of each kind of prop that has been seen.
    props: BTreeMap<u16, Vec<Vec<view::Vector>>>,
}

/// One car of another world, drawn see-through.
pub(super) struct ShownGhost<'a> {
    pub world: &'a World,
    pub presenter: &'a Presenter,
    pub slot: usize,
}

/// What one frame has besides its world, or lacks of it.
pub(super) struct Extras<'a> {
    pub ghosts: &'a [ShownGhost<'a>],
    pub game: &'a dyn Presentation,
    pub canvas: &'a Canvas,
    /// The slot of a car that the camera is inside.
    pub hidden: Option<usize>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct CarKey {
    /// 0 is the main world, and the rest are ghosts'.
    world: usize,
    slot: u16,
}

struct CarBody {
    model: u16,
    bodywork: Bodywork,
}

fn vector(fixed: math::Vec3) -> Vec3 {
    view::Vector::from(fixed).into()
}

fn matrix(transform: &Transform) -> Mat4 {
    transform.matrix().into()
}

impl Scene {
    pub fn new(world: &World) -> Self {
        let origin = world.cars().next().map(|car| car.pose().position).unwrap_or_default();
        let level = Level::new(world, origin);
        Self {
            content: world.definitions().hash(),
            origin,
            level,
            meshes: BTreeMap::new(),
            bodies: BTreeMap::new(),
            props: BTreeMap::new(),
        }
    }

    pub fn is_of(&self, world: &World) -> bool {
        self.content == world.definitions().hash()
    }

    pub fn origin(&self) -> math::Vec3 {
        self.origin
    }

    /// Draws the cars of a world at its start with these meshes, by slot, in place of made-up bodies.
    pub fn use_bodies(&mut self, world: &World, meshes: &[Option<Arc<Model>>]) {
        self.meshes = world.cars().zip(meshes).filter_map(|(car, mesh)| Some((car.model(), mesh.clone()?))).collect();
    }

    pub fn draw(
        &mut self,
        shading: &Shading,
        viewpoint: &Viewpoint,
        world: &World,
        presenter: &Presenter,
        &Extras { ghosts, game, canvas, hidden }: &Extras<'_>,
    ) {
        let eye = Vec3::from(viewpoint.position);
        let mut solid = Batch::default();
        let mut translucent = Batch::default();
        for car in world.cars().filter(|car| Some(car.id().slot.into()) != hidden && !car.is_taken_out()) {
            self.add_car(if car.is_ghost() { &mut translucent } else { &mut solid }, 0, car, presenter);
        }
        for (index, &ShownGhost { world, presenter, slot }) in ghosts.iter().enumerate() {
            if let Some(car) = world.car(slot) {
                self.add_car(&mut translucent, index + 1, car, presenter);
            }
        }
        presenter.bodies().iter().for_each(|body| self.add_body(&mut solid, body, world, game));
        translucent.vertices().for_each(|vertex| vertex.color = GHOST);
        for drawn in &canvas.shapes {
            self.add_shape(
                if drawn.colour[3] == u8::MAX { &mut solid } else { &mut translucent },
                drawn,
                world,
                presenter,
            );
        }

        shading.begin(viewpoint, &solid);
        solid.draw();
        self.level.draw(viewpoint);
        let mut sky = Batch::default();
        sky.cuboid(Mat4::from_translation(eye), Vec3::splat(2.2 * FAR), Finish::styled([0; 3], Style::Sky));
        sky.draw();
        effects::marks(world, presenter).draw();
        translucent.draw();
        effects::particles(world, presenter, viewpoint).draw();
        gl_use_default_material();
    }

    fn add_car(&mut self, batch: &mut Batch, world: usize, car: Car<'_>, presenter: &Presenter) {
        let Some(view) = presenter.car(car.id().slot.into()) else { return };
        let make = || {
            let mesh = self.meshes.get(&car.model()).filter(|_| world == 0);
            CarBody { model: car.model(), bodywork: Bodywork::new(car.def(), mesh) }
        };
        let entry = self.bodies.entry(CarKey { world, slot: car.id().slot }).or_insert_with(make);
        if entry.model != car.model() {
            *entry = make();
        }
        car::add(batch, &mut entry.bodywork, car, view);
    }

    fn add_shape(&self, batch: &mut Batch, Drawn { part, on, colour }: &Drawn, world: &World, presenter: &Presenter) {
        let mut part = part.clone();
        let frame = match *on {
            None => {
                part.pose.position -= self.origin;
                Some(Mat4::IDENTITY)
            }
            Some(id) => match world.cars().find(|car| car.body() == id) {
                Some(car) => presenter.car(car.id().slot.into()).map(|view| matrix(&view.chassis)),
                None => presenter.bodies().iter().find(|view| view.id == id).map(|view| matrix(&view.transform)),
            },
        };
        let Some(frame) = frame else { return };
        let style = if colour[3] == u8::MAX { Style::Lit } else { Style::Glowing };
        for face in view::faces(&part) {
            let corners: Vec<_> = face.into_iter().map(|corner| frame.transform_point3(corner.into())).collect();
            batch.polygon(&corners, Finish { colour: *colour, ..Finish::styled([0; 3], style) });
        }
    }

    fn add_body(&mut self, batch: &mut Batch, view: &BodyView, world: &World, game: &dyn Presentation) {
        let Some(body) = world.body(view.id) else { return };
        let frame = matrix(&view.transform);
        let size = vector(body.size());
        let look = Look::for_slot(body.car().map_or(0, |car| car.slot));
        match (view.kind, body.prop_model()) {
            (BodyKind::Wheel, _) => car::add_wheel(batch, frame, size.y / 2.0, size.x, &look, 0.0),
            (_, None) => batch.cuboid(frame, size, Finish::glossy(look.paint)),
            (_, Some(model)) => {
                let parts = &world.definitions().content().props[usize::from(model)].parts;
                let usual = PROP_PAINTS[usize::from(model) % PROP_PAINTS.len()];
                let finish = Finish::matt(game.paint(world, body).unwrap_or(usual));
                for face in self.props.entry(model).or_insert_with(|| parts.iter().flat_map(view::faces).collect()) {
                    let corners: Vec<_> = face.iter().map(|&corner| frame.transform_point3(corner.into())).collect();
                    batch.polygon(&corners, finish);
                }
            }
        }
    }

    pub fn draw_lines(&self, viewpoint: &Viewpoint, lines: &[Line]) {
        let mut lens = Lens::of(viewpoint);
        lens.tests_depth = false;
        set_camera(&lens);
        for line in lines {
            let colour = match line.kind {
                LineKind::Shape => WHITE,
                LineKind::Contact => RED,
                LineKind::Load => GREEN,
                LineKind::TyreForce => YELLOW,
                _ => MAGENTA,
            };
            draw_line_3d(line.from.into(), line.to.into(), colour);
        }
    }
}
