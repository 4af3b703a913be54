//! Recordings that are small to send and dear to run, for the tests, the fuzzer and the benchmark of the work budget.

use crate::{at, fx, pose, vec3};
use rewheel_core::body::BodyId;
use rewheel_core::body::PropDef;
use rewheel_core::collision::Trigger;
use rewheel_core::geometry::{Grid, Mesh, Part, Plane, Shape, Solid, Terrain};
use rewheel_core::math::{Pose, Vec3};
use rewheel_core::replay::{Fault, Header, Limit, Limits, Origin, Reader, Resimulation, Writer};
use rewheel_core::solver::{JointKind, JointSpawn};
use rewheel_core::vehicle::{Buttons, CarId, Input};
use rewheel_core::world::race::{Checkpoint, Course, RoadSection};
use rewheel_core::world::{CarSpawn, Checksum, Command, Content, Definitions, Edition, PropSpawn, Start, World};

/// The shape of every prop, solid and trigger.
#[derive(Clone, Copy, Debug, Default)]
pub enum Form {
    /// The cheapest.
    #[default]
    Box,
    /// A ray finds its surface by halving.
    Capsule,
    /// With as many corners as a hull may have.
    Hull,
}

/// How many there are of each thing that costs. All of it lies around the origin.
#[derive(Clone, Copy, Debug, Default)]
pub struct Upload {
    /// Whether it has the newest physics, or physics 1.
    pub newest: bool,
    /// The shape of props, solids and triggers.
    pub form: Form,
    /// Between neighbouring bodies, in m. At 0 they lie in one heap.
    pub spacing: f64,
    /// How fast props and cars start, in m/s.
    pub speed: f64,
    /// Loose bodies.
    pub props: usize,
    /// Parts in each, beyond its first.
    pub more_parts: usize,
    /// Whether props pass through each other.
    pub intangible: bool,
    /// Joints, each from a prop to one of the next few. Under the newest physics they can break.
    pub joints: usize,
    /// Cars, all at full throttle.
    pub cars: usize,
    /// Whether every car is respawned in every other tick.
    pub respawning: bool,
    /// Times that the first car is teleported in each tick.
    pub teleports: usize,
    /// Planes, all in one place.
    pub planes: usize,
    /// Solids, all in one place.
    pub solids: usize,
    /// Triggers, all in one place.
    pub triggers: usize,
    /// Triangles of the ground, all in one place.
    pub triangles: usize,
    /// Large triangles that cross far from the bodies, so that a tree's nodes are near the bodies and no triangle is.
    pub decoys: usize,
    /// Terrains with the closest heights allowed, all in one place.
    pub terrains: usize,
    /// Checkpoints, all in one place just ahead of the cars.
    pub gates: usize,
    /// Sections of the course's road.
    pub road: usize,
    /// How long it is.
    pub ticks: usize,
}

impl Upload {
    /// The dearest of each kind, by name.
    pub fn dearest(newest: bool) -> Vec<(&'static str, Self)> {
        let base = Self { newest, planes: 1, ticks: 4, ..Self::default() };
        let hulls = Self { form: Form::Hull, ..base };
        vec![
            ("heap of boxes", Self { props: 4096, ..base }),
            ("heap that never touches", Self { props: 4096, intangible: true, ..base }),
            ("heap of compounds", Self { props: 400, more_parts: 63, ..base }),
            ("heap of hulls", Self { props: 400, more_parts: 63, ..hulls }),
            ("heap of capsules", Self { props: 400, more_parts: 63, form: Form::Capsule, ..base }),
            ("heap of cars", Self { cars: 256, props: 1000, intangible: true, ..base }),
            ("compounds on planes", Self { props: 4096, more_parts: 63, spacing: 3.0, planes: 64, ..hulls }),
            ("props in solids", Self { props: 64, intangible: true, solids: 20_000, speed: 20.0, ..base }),
            ("cars in hulls", Self { cars: 64, solids: 500, ..hulls }),
            ("props in triggers", Self { props: 1000, intangible: true, triggers: 4096, ..base }),
            ("props on triangles", Self { props: 64, intangible: true, triangles: 200_000, ..base }),
            ("cars on triangles", Self { cars: 64, triangles: 50_000, planes: 0, ..base }),
            ("cars on fine terrain", Self { cars: 256, terrains: 1, speed: 30.0, spacing: 0.001, ..base }),
            ("decoy triangles", Self { props: 4096, spacing: 1.5, decoys: 100_000, ..base }),
            ("fine terrains", Self { props: 64, intangible: true, terrains: 64, speed: 100.0, ..base }),
            (
                "respawns in capsules",
                Self { cars: 256, respawning: true, solids: 200, spacing: 0.001, form: Form::Capsule, ..base },
            ),
            ("teleports", Self { cars: 1, props: 4000, spacing: 3.0, teleports: 20_000, ..base }),
            ("teleports on a long road", Self { cars: 1, gates: 2, road: 200_000, teleports: 5000, ..base }),
            ("gates in one place", Self { cars: 256, spacing: 0.001, speed: 100.0, gates: 4096, ..base }),
            ("joints", Self { props: 136, spacing: 1.5, joints: 1024, ..base }),
        ]
    }

    /// One for any bytes. Each gives a count, on a scale on which most are 0.
    pub fn from_bytes(bytes: &[u8]) -> Self {
        let mut bytes = bytes.iter().copied();
        let mut next = || bytes.next().unwrap_or(0);
        let [switches, spacing, speed] = [(); 3].map(|()| next());
        let mut count = |most: usize| match next().checked_sub(160) {
            Some(step) => (most as f64).powf(f64::from(step) / 95.0).round() as usize,
            None => 0,
        };
        Self {
            newest: switches & 1 != 0,
            intangible: switches & 2 != 0,
            respawning: switches & 4 != 0,
            form: [Form::Box, Form::Capsule, Form::Hull][usize::from(switches >> 3) % 3],
            spacing: f64::from(spacing.saturating_sub(128)) / 40.0,
            speed: f64::from(speed.saturating_sub(128)),
            props: count(3800).max(2),
            more_parts: count(63),
            joints: count(1024),
            cars: count(256),
            teleports: count(2000),
            planes: count(64),
            solids: count(300),
            triggers: count(300),
            triangles: count(20_000),
            decoys: count(20_000),
            terrains: count(8),
            gates: count(4096),
            road: count(20_000),
            ticks: 3,
        }
    }

    fn part(&self, pose: Pose) -> Part {
        // Points spread evenly over a ball, by the golden angle.
        let corner = |index: u32| {
            let height = (f64::from(index) + 0.5) / 16.0 - 1.0;
            let (sine, cosine) = (f64::from(index) * 2.4).sin_cos();
            let radius = (1.0 - height * height).sqrt();
            vec3([radius * sine, height, radius * cosine].map(|part| part / 2.0))
        };
        let shape = match self.form {
            Form::Box => Shape::default(),
            Form::Capsule => Shape::Capsule { radius: fx(0.4), length: fx(0.2) },
            Form::Hull => Shape::Hull { points: (0..32).map(corner).collect() },
        };
        Part::new(shape, pose)
    }

    /// Its content.
    pub fn content(&self) -> Content {
        let edition = if self.newest { Edition::NEWEST } else { Edition::Physics1 };
        let mut content = edition.content();
        content.tick_rate = 30;
        content.cars.push(edition.default_car());
        let mut prop = PropDef::default();
        prop.parts = (0..=self.more_parts).map(|index| self.part(pose([0.0; 3], [index as f64, 0.0, 0.0]))).collect();
        prop.mass = Some(fx(100.0));
        if self.intangible {
            prop.mask &= !prop.layers;
        }
        content.props.push(prop);

        content.triggers = vec![Trigger::new(self.part(at([0.0, 0.5, 0.0]))); self.triggers];
        content.triggers.iter_mut().for_each(|trigger| trigger.mask = u16::MAX);
        let level = &mut content.level;
        level.planes = vec![Plane::default(); self.planes];
        level.solids = vec![Solid::new(self.part(at([0.8, 0.0, 1.2])), 0); self.solids];
        let ground = [[-9.0, 0.01, -9.0], [0.0, 0.01, 9.0], [9.0, 0.01, -9.0]];
        level.meshes.push(Mesh::new(ground.map(vec3).into(), vec![[0, 1, 2]; self.triangles], 0));
        // Two walls whose bounds have the same middle, and together take in the bodies.
        let walls = [[-50.0, -900.0, -950.0], [-50.0, 900.0, -50.0], [-50.0, -900.0, 850.0]];
        let walls = walls.into_iter().chain(walls.map(|[x, y, z]| [z, y, x])).map(vec3).collect();
        let decoys = (0..self.decoys as u32).map(|index| [0, 1, 2].map(|corner| corner + 3 * (index % 2))).collect();
        level.meshes.push(Mesh::new(walls, decoys, 0));
        let mut terrain = Terrain::default();
        terrain.size = vec3([5.2, 0.01, 5.2]);
        terrain.heights = Grid { columns: 256, rows: 256, cells: vec![0; 256 * 256] };
        terrain.paint = Grid { columns: 1, rows: 1, cells: vec![0] };
        level.terrains = vec![terrain; self.terrains];

        content.course = (self.gates >= 2).then(|| {
            let mut course = Course::through(vec![Checkpoint::new(at([0.0, 0.0, 1.0]), fx(2000.0)); self.gates], true);
            course.laps = Course::MAX_LAPS;
            let section = RoadSection { left: vec3([5.0, 0.0, 0.0]), right: vec3([-5.0, 0.0, 0.0]) };
            course.road = vec![section; if self.road < 2 { 0 } else { self.road }];
            course
        });
        content
    }

    /// Its start.
    pub fn start(&self) -> Start {
        let place = |index: usize, height: f64| {
            at([(index % 64) as f64 * self.spacing, height, (index / 64) as f64 * self.spacing])
        };
        let cars = (0..self.cars).map(|index| {
            let mut spawn = CarSpawn::new(0, place(index, 0.0));
            spawn.speed = fx(self.speed);
            Command::from(spawn)
        });
        let props = (0..self.props).map(|index| {
            let mut spawn = PropSpawn::new(0, place(index, 0.49));
            spawn.velocity = Vec3::Z * fx(self.speed);
            Command::from(spawn)
        });
        let prop =
            |index: usize| BodyId { slot: (self.cars + index) as u16, generation: (self.cars + index + 1) as u16 };
        let joints = (0..self.joints).map(|index| {
            let first = index / 8 % self.props;
            let second = (first + 1 + index % 8 % (self.props - 1)) % self.props;
            let hinge = JointKind::Hinge { limits: None };
            let mut joint = JointSpawn::new(prop(first), Some(prop(second)), hinge, Vec3::ZERO, Vec3::Y);
            joint.break_force = self.newest.then_some(fx(1.0));
            Command::from(joint)
        });
        Start::new(0, cars.chain(props).chain(joints))
    }

    /// Its file. Nothing is simulated to make it, so its checksums are wrong, which stops a verifier but no export.
    pub fn recording(&self) -> Vec<u8> {
        let definitions = Definitions::new(self.content()).unwrap();
        let mut writer = Writer::new(&Header::default(), &definitions, &Origin::Start(self.start()));
        let car = CarId { slot: 0, generation: 1 };
        let commands = vec![Command::Teleport { car, pose: Pose::IDENTITY, speed: fx(0.0) }; self.teleports];
        for tick in 0..self.ticks {
            let buttons = if self.respawning && tick % 2 == 0 { Buttons::RESPAWN } else { Buttons::NONE };
            let input = Input { throttle: u8::MAX, buttons, ..Input::default() };
            writer.tick(&vec![input; self.cars], &commands, Checksum(0));
        }
        writer.finish(&World::new(definitions, &Start::default()).unwrap())
    }
}

/// A recording, before its first tick.
pub fn open<'a>(file: &'a [u8], limits: &Limits) -> Result<Resimulation<&'a [u8]>, Fault> {
    Resimulation::new(Reader::open(file, limits)?, None)
}

/// Runs all of its ticks, or as many as its limits allow.
pub fn play(run: &mut Resimulation<&[u8]>) -> Result<(), Fault> {
    while run.step()? {}
    Ok(())
}

/// Fails if a recording's ticks allocate more than a budget of `tick_work` allows, and gives how they ended.
///
/// `peak_bytes` runs what it is given, and says how much memory that took at most.
pub fn assert_memory_is_within(
    file: &[u8],
    tick_work: u64,
    peak_bytes: impl Fn(&mut dyn FnMut()) -> u64,
) -> Result<(), Fault> {
    let measure = |tick_work: u64| {
        let mut limits = Limits::default();
        limits.tick_work = tick_work;
        let mut run = match open(file, &limits) {
            Ok(run) => run,
            Err(fault) if fault.limit == Some(Limit::LoadWork) => return (0, Err(fault)),
            Err(fault) => panic!("the upload is not valid: {fault:?}"),
        };
        let mut outcome = Ok(());
        (peak_bytes(&mut || outcome = play(&mut run)), outcome)
    };
    // With no budget, a tick takes only the room that any world of so many bodies has.
    let (room, _) = measure(0);
    let (peak, outcome) = measure(tick_work);
    // A list that doubles holds both its old and its new memory for a moment.
    assert!(peak <= room + 3 * tick_work, "{peak} bytes are more than {room} and a budget of {tick_work} allow");
    outcome
}
