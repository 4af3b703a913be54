//! A car's body as a mesh that dents: made up from its measurements, unless its file names one.

use super::vector;
use macroquad::prelude::*;
use rewheel_core::import::Model;
use rewheel_core::vehicle::CarDef;
use rewheel_core::view::{DentedMesh, Shell, Skin};
use rewheel_core::world::Car;
use std::sync::Arc;

pub(super) struct Bodywork {
    mesh: Option<DentedMesh>,
    /// As they are with the present dents. After the body's own come the middle of each panel, and then each lamp.
    pub places: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    /// For each triangle, with the panel that covers it.
    pub skins: Vec<(Skin, Option<usize>)>,
    /// The index among the places of the first panel.
    pub first_panel: usize,
}

impl Bodywork {
    pub fn new(def: &CarDef, model: Option<&Arc<Model>>) -> Self {
        let (mut places, triangles): (Vec<_>, Vec<_>) = model.map_or_else(
            || {
                let shell = Shell::of(def);
                (shell.vertices.into_iter().map(Vec3::from).collect(), shell.triangles)
            },
            |model| {
                let triangles = model.triangles().iter().map(|&triangle| (triangle, Skin::Paint));
                (model.vertices().iter().copied().map(vector).collect(), triangles.collect())
            },
        );
        let skins = triangles.iter().map(|&(triangle, skin)| {
            let middle = triangle.iter().map(|&corner| places[corner as usize]).sum::<Vec3>() / 3.0;
            // A panel is thin, and covers what lies a little to either side of it.
            let covers = |size: Vec3, from: Vec3| from.abs().cmplt((size / 2.0).max(Vec3::splat(0.14))).all();
            let panel = def.panel.iter().position(|panel| covers(vector(panel.size), middle - vector(panel.position)));
            (skin, panel.filter(|_| skin == Skin::Paint))
        });
        let skins = skins.collect();
        let first_panel = places.len();
        places.extend(
            def.panel.iter().map(|panel| panel.position).chain(def.light.iter().map(|it| it.position)).map(vector),
        );
        let mesh = DentedMesh::new(places.iter().copied()).ok();
        let triangles = triangles.iter().map(|it| it.0).collect();
        Self { mesh, places, normals: Vec::new(), triangles, skins, first_panel }
    }

    /// Takes on a car's dents.
    pub fn dent(&mut self, car: Car<'_>) {
        let Some(mesh) = &mut self.mesh else { return };
        if mesh.dent(car.dents(), &car.def().damage) || self.normals.is_empty() {
            self.places = mesh.positions().iter().map(|&place| place.into()).collect();
            self.normals = mesh.normals(&self.triangles).into_iter().flatten().map(Vec3::from).collect();
        }
    }
}
