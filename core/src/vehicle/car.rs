//! A car's whole definition.

use super::*;
use crate::definition::definition;
use crate::math::Fx;
use crate::solver::Substep;
use crate::{Invalid, fx};
use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};

definition! {
    /// Everything about one kind of car or trailer. Its fields are the keys of a car file.
    pub struct CarDef {
        /// What people call it. Not part of the content hash.
        name: String = String::new(),
        /// Mass and shape.
        chassis: ChassisDef = ChassisDef::default(),
        /// Drag and downforce.
        aero: AeroDef = AeroDef::default(),
        /// The steering gear.
        steering: SteeringDef = SteeringDef::default(),
        /// The tyres.
        tyre: TyreDef = TyreDef::default(),
        /// Two to twelve axles, from the front; a trailer may have one.
        axle: Vec<AxleDef> = vec![
            AxleDef { offset: fx!(1.25), steer: fx!(1), anti_roll: fx!(20000), ..AxleDef::default() },
            AxleDef { offset: fx!(-1.4), brake_torque: fx!(900), handbrake_torque: fx!(2000), ..AxleDef::default() },
        ],
        /// The engine.
        engine: EngineDef = EngineDef::default(),
        /// A turbocharger.
        turbo: Option<TurboDef> = None,
        /// The clutch.
        clutch: ClutchDef = ClutchDef::default(),
        /// The gearbox.
        gearbox: GearboxDef = GearboxDef::default(),
        /// One for each driven axle. With none, there is no engine either.
        differential: Vec<DifferentialDef> = vec![DifferentialDef::default()],
        /// A speed limiter.
        limiter: Option<LimiterDef> = None,
        /// Nitrous injection.
        nitrous: Option<NitrousDef> = None,
        /// A fuel tank. Without one, the engine never runs dry.
        fuel: Option<FuelDef> = None,
        /// How ABS acts when it is on.
        abs: AbsDef = AbsDef::default(),
        /// How TCS acts when it is on.
        tcs: TcsDef = TcsDef::default(),
        /// How ESP acts when it is on.
        esp: EspDef = EspDef::default(),
        /// How the three helpers act when they are on.
        helpers: HelpersDef = HelpersDef::default(),
        /// What can be fitted.
        upgrades: UpgradeDef = UpgradeDef::default(),
        /// A ball or a fifth wheel to tow with.
        hitch: Option<HitchDef> = None,
        /// A point to be towed by.
        coupling: Option<CouplingDef> = None,
        /// Up to 16 lamps.
        light: Vec<LightDef> = Vec::new(),
        /// Up to 16 panels.
        panel: Vec<PanelDef> = Vec::new(),
        /// How easily it is damaged.
        damage: DamageDef = DamageDef::default(),
        /// Components that are on under every preset.
        enable: Components = Components::NONE,
        /// Components that are off under every preset.
        disable: Components = Components::NONE,
        /// An electric motor, in place of the engine and the clutch.
        motor: Option<MotorDef> = None,
        /// The motor's battery. Without one, it never runs flat.
        battery: Option<BatteryDef> = None,
        /// What lies between the driven axles.
        centre_differential: CentreDifferentialDef = CentreDifferentialDef::default(),
        /// A retarder, for long descents.
        retarder: Option<RetarderDef> = None,
        /// The rider of a two-wheeler.
        rider: Option<RiderDef> = None,
        /// Tracks round its wheels.
        tracks: Option<TracksDef> = None,
    }
}

impl CarDef {
    /// The most axles on a car.
    pub const MAX_AXLES: usize = 12;
    /// The most wheels on a car.
    pub const MAX_WHEELS: usize = 2 * Self::MAX_AXLES;

    /// How many wheels it has.
    pub fn wheel_count(&self) -> usize {
        self.axle.iter().map(AxleDef::wheel_count).sum()
    }

    /// The speed at which its engine or motor stops driving.
    pub fn max_rpm(&self) -> Fx {
        self.motor.as_ref().map_or(self.engine.max_rpm, |motor| motor.max_rpm)
    }

    /// Whether it has an engine or a motor, which takes a driven axle.
    #[inline]
    pub fn is_powered(&self) -> bool {
        !self.differential.is_empty()
    }

    /// How far the middle of its first and last axle lies ahead of the centre of mass, in m. Its box is centred there.
    pub(crate) fn middle_offset(&self) -> Fx {
        (self.axle[0].offset + self.axle[self.axle.len() - 1].offset).half()
    }

    /// Checks that it can be simulated at a tick rate, and would not drive badly for a reason that can be told from here.
    ///
    /// This is for physics 1; [`Edition::validate_car`](crate::world::Edition::validate_car) is for any.
    pub fn validate(&self, tick_rate: u16) -> Result<(), Invalid> {
        crate::world::Edition::Physics1.validate_car(self, tick_rate)
    }

    /// Checks it by baking it.
    pub(crate) fn validate_model(&self, tick_rate: u16, bake_wheels: BakeWheels) -> Result<(), Invalid> {
        Invalid::range("tick_rate", tick_rate, 30, 240, "ticks a second")?;
        CarModel::new(self, tick_rate, &[], &mut Vec::new(), bake_wheels).map(drop)
    }

    /// Checks all that does not need baking.
    pub(super) fn check(&self, tick_rate: u16) -> Result<(), Invalid> {
        fn optional<T>(part: &Option<T>, check: impl Fn(&T) -> Result<(), Invalid>) -> Result<(), Invalid> {
            part.as_ref().map_or(Ok(()), check)
        }
        let within = |table: &str, outcome: Result<(), Invalid>| outcome.map_err(|error| error.within(table));
        self.check_ranges()?;
        within("chassis", self.chassis.validate())?;
        within("aero", self.aero.check_ranges())?;
        within("steering", self.steering.check_ranges())?;
        within("tyre", self.tyre.validate())?;
        self.check_axles(tick_rate)?;
        self.check_compatibility()?;
        if self.is_powered() {
            match &self.motor {
                Some(motor) => within("motor", motor.validate(self.chassis.mass))?,
                None => within("engine", self.engine.validate(self.chassis.mass))?,
            }
            within("clutch", self.clutch.check_ranges())?;
            let motor = self.motor.as_ref().map(MotorDef::as_an_engine);
            within("gearbox", self.gearbox.validate(motor.as_ref().unwrap_or(&self.engine)))?;
            within("centre_differential", self.centre_differential.validate())?;
            drivetrain::validate_differentials(&self.differential, self.axle.len(), &self.gearbox)?;
        }
        within("battery", optional(&self.battery, BatteryDef::check_ranges))?;
        within("retarder", optional(&self.retarder, RetarderDef::check_ranges))?;
        within("turbo", optional(&self.turbo, TurboDef::check_ranges))?;
        within("limiter", optional(&self.limiter, LimiterDef::validate))?;
        within("nitrous", optional(&self.nitrous, NitrousDef::check_ranges))?;
        within("fuel", optional(&self.fuel, FuelDef::check_ranges))?;
        within("abs", self.abs.check_ranges())?;
        within("tcs", self.tcs.check_ranges())?;
        within("esp", self.esp.check_ranges())?;
        within("helpers", self.helpers.check_ranges())?;
        within("upgrades", self.upgrades.validate())?;
        within("hitch", optional(&self.hitch, HitchDef::validate))?;
        within("coupling", optional(&self.coupling, |coupling| coupling.validate(self.axle[0].offset)))?;
        within("damage", self.damage.validate())?;
        Invalid::count("light", self.light.len(), LightDef::MAX_COUNT)?;
        Invalid::count("panel", self.panel.len(), PanelDef::MAX_COUNT)?;
        Invalid::each("light", &self.light, LightDef::validate)?;
        Invalid::each("panel", &self.panel, PanelDef::validate)
    }

    fn check_axles(&self, tick_rate: u16) -> Result<(), Invalid> {
        let count = self.axle.len();
        let enough = count >= if self.coupling.is_some() { 1 } else { 2 };
        let problem = format!("has {count} entries; a car needs 2 to 12, and a trailer with a [coupling] 1 to 12");
        Invalid::unless(enough && count <= Self::MAX_AXLES, "axle", &problem)?;
        Invalid::unless(self.wheel_count() >= 2, "axle", "has only one wheel; give it a track, or add an axle")?;
        let rate = Substep::new(tick_rate, Substep::ROLLING_RATE).rate;
        let mut ahead = None;
        Invalid::each("axle", &self.axle, |axle| {
            axle.validate(&self.chassis, count, rate)?;
            let in_order = ahead.replace(axle.offset).is_none_or(|ahead| ahead - axle.offset >= fx!(0.2));
            Invalid::unless(
                in_order,
                "offset",
                "must be at least 0.2 m behind the axle before it; list axles from the front",
            )
        })
    }
}
