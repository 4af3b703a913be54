//! Rapier with its ray-cast vehicle controller, on a car of the sedan's size and mass. It saves by cloning.

use crate::engine::{CarReading, Engine, Layout, SAVES};
use rapier3d::control::{DynamicRayCastVehicleController, WheelTuning};
use rapier3d::prelude::*;
use rewheel_tests::floats;
use rewheel_tests::standard::{self, CIRCLING_SPEED, CIRCLING_STEER_DEG, hill_height};

/// The push of each rear wheel at full throttle, in N.
const FULL_THROTTLE: f32 = 4000.0;

/// The box that a car collides with.
#[derive(Clone, Copy)]
pub enum Chassis {
    /// As large as the sedan's.
    Sedan,
    /// 1.8 × 0.8 × 4.3 m, and 0.27 m above the ground. It is near fewer triangles, and so Rapier's best case.
    Slim,
}

#[derive(Clone, Default)]
struct State {
    islands: IslandManager,
    broad_phase: DefaultBroadPhase,
    narrow_phase: NarrowPhase,
    bodies: RigidBodySet,
    colliders: ColliderSet,
    cars: Vec<DynamicRayCastVehicleController>,
}

pub struct Rapier {
    world: PhysicsWorld,
    cars: Vec<DynamicRayCastVehicleController>,
    circling: bool,
    saves: Vec<State>,
}

fn vector(parts: [f64; 3]) -> Vector {
    parts.map(|part| part as f32).into()
}

impl Rapier {
    fn add_car(&mut self, [x, z, heading_deg]: [f64; 3], chassis: Chassis) {
        let body = RigidBodyBuilder::dynamic()
            .translation(vector([x, hill_height(x, z) + 0.6, z]))
            .rotation(Vector::Y * heading_deg.to_radians() as f32)
            .linvel(Vector::Z * if self.circling { CIRCLING_SPEED as f32 } else { 0.0 })
            .additional_mass_properties(MassProperties::new(Vector::ZERO, 1550.0, Vector::new(2500.0, 2750.0, 590.0)))
            .can_sleep(false);
        // At rest the body's origin is 0.54 m above the ground.
        let shape = match chassis {
            Chassis::Sedan => ColliderBuilder::cuboid(0.915, 0.635, 2.35).translation(Vector::Y * 0.265),
            Chassis::Slim => ColliderBuilder::cuboid(0.9, 0.4, 2.15).translation(Vector::Y * 0.13),
        };
        let chassis = shape.density(0.0).friction(0.35);
        let mut car = DynamicRayCastVehicleController::new(self.world.insert(body, chassis).0);
        car.index_forward_axis = 2;
        let tuning = WheelTuning {
            suspension_stiffness: 20.0,
            suspension_compression: 2.0,
            suspension_damping: 2.0,
            friction_slip: 2.0,
            max_suspension_force: 40_000.0,
            ..WheelTuning::default()
        };
        for (x, z) in [(0.79, 1.35), (-0.79, 1.35), (0.79, -1.48), (-0.79, -1.48)] {
            let wheel = car.add_wheel(Vector::new(x, 0.0, z), -Vector::Y, -Vector::X, 0.33, 0.33, &tuning);
            wheel.steering = if self.circling && z > 0.0 { -CIRCLING_STEER_DEG.to_radians() as f32 } else { 0.0 };
        }
        self.cars.push(car);
    }

    pub fn new(layout: Layout, chassis: Chassis) -> Self {
        let (places, cells, crates): (Vec<[f64; 3]>, _, _) = match layout {
            Layout::Circling(cars) => {
                (standard::circling_places(cars).map(|[x, z]| [x, z, 0.0]).collect(), standard::hill_cells(cars), 0)
            }
            Layout::PileUp { cars, crates } => (standard::pile_up_places(cars).collect(), 200, crates),
        };
        let circling = matches!(layout, Layout::Circling(_));
        let saves = vec![State::default(); SAVES];
        let mut rapier = Self { world: PhysicsWorld::new(), cars: Vec::new(), circling, saves };
        let hills = standard::hills(cells).content.level.meshes.remove(0);
        let vertices = hills.vertices.iter().map(|&vertex| vector(floats(vertex))).collect();
        rapier
            .world
            .insert(RigidBodyBuilder::fixed(), ColliderBuilder::trimesh(vertices, hills.triangles).expect("a mesh"));
        places.into_iter().for_each(|place| rapier.add_car(place, chassis));
        for centre in standard::heap_places(crates) {
            rapier.world.insert(
                RigidBodyBuilder::dynamic().translation(vector(centre)),
                ColliderBuilder::cuboid(0.4, 0.4, 0.4).mass(20.0),
            );
        }
        rapier
    }
}

impl Engine for Rapier {
    fn step(&mut self) {
        let PhysicsWorld { broad_phase, narrow_phase, bodies, colliders, integration_parameters, .. } = &mut self.world;
        for car in &mut self.cars {
            let shortfall = CIRCLING_SPEED as f32 - car.current_vehicle_speed.abs();
            let throttle = if self.circling { (0.25 + shortfall / 2.0).clamp(0.0, 1.0) } else { 1.0 };
            car.wheels_mut()[2..].iter_mut().for_each(|wheel| wheel.engine_force = throttle * FULL_THROTTLE);
            let filter = QueryFilter::default().exclude_rigid_body(car.chassis);
            let queries = broad_phase.as_query_pipeline_mut(narrow_phase.query_dispatcher(), bodies, colliders, filter);
            car.update_vehicle(integration_parameters.dt, queries);
        }
        self.world.step();
    }

    fn save(&mut self, slot: usize) {
        let saved = &mut self.saves[slot];
        saved.islands.clone_from(&self.world.islands);
        saved.broad_phase.clone_from(&self.world.broad_phase);
        saved.narrow_phase.clone_from(&self.world.narrow_phase);
        saved.bodies.clone_from(&self.world.bodies);
        saved.colliders.clone_from(&self.world.colliders);
        saved.cars.clone_from(&self.cars);
    }

    fn restore(&mut self, slot: usize) {
        let saved = &self.saves[slot];
        self.world.islands.clone_from(&saved.islands);
        self.world.broad_phase.clone_from(&saved.broad_phase);
        self.world.narrow_phase.clone_from(&saved.narrow_phase);
        self.world.bodies.clone_from(&saved.bodies);
        self.world.colliders.clone_from(&saved.colliders);
        self.cars.clone_from(&saved.cars);
    }

    fn cars(&self) -> Vec<CarReading> {
        let reading = |body: &RigidBody| CarReading {
            position: body.translation().to_array().map(f64::from),
            speed: body.linvel().length().into(),
            yaw_rate: body.angvel().y.into(),
        };
        self.cars.iter().map(|car| reading(&self.world.bodies[car.chassis])).collect()
    }
}
