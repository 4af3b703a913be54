//! Eight wheels side by side, as the lanes hold them through one tick.
//!
//! An axle takes an even lane and the next one, so a wheel finds the other of its axle with `twin`. A lane that holds no
//! wheel is all zeros, and every formula leaves it so.
//!
//! Vectors are along the car's own axes as those lay at the start of the tick. Impulses are per unit of the car's mass,
//! so they are in m/s, and a rate "for a substep" is already multiplied by the substep's length. Each format's range is
//! kept by the limits that stand in the formulas, or by [`Corner`](super::Corner)'s; `Lanes::Checked` tests that.

use crate::fx;
use crate::math::Fx;
use crate::math::lanes::{Column, Column3, Flags, Q};
use bytemuck::Zeroable;

/// The fraction bits of speeds: ±8,192 m/s in steps of 4 µm/s.
pub(super) const SPEED: u32 = 18;
/// Of impulses: ±512 m/s.
pub(super) const IMPULSE: u32 = 22;
/// Of angular impulses: ±2,048 m²/s.
pub(super) const MOMENT: u32 = 20;
/// Of lengths: ±64 m in steps of 0.03 µm.
pub(super) const LENGTH: u32 = 25;
/// Of the body's spin: ±512 rad/s.
pub(super) const SPIN: u32 = 22;
/// Of directions, small angles and shares: ±4.
pub(super) const UNIT: u32 = 29;
/// Of masses, and of dampers for a substep, as shares of the car's mass: ±8.
pub(super) const MASS: u32 = 28;
/// Of slips, mobilities and other ratios: ±2,048.
pub(super) const RATIO: u32 = 20;
/// Of one over a wheel's inertia: ±16,384.
pub(super) const GIVE: u32 = 17;
/// Of springs for a substep: ±256 1/s.
pub(super) const SPRING: u32 = 23;
/// Of friction coefficients and their factors: ±128.
pub(super) const GRIP: u32 = 24;
/// Of the forces and speeds in the state: ±2,048.
pub(super) const STORED: u32 = 20;

pub(super) type Speed<B> = Q<B, SPEED>;
pub(super) type Impulse<B> = Q<B, IMPULSE>;
pub(super) type Length<B> = Q<B, LENGTH>;
pub(super) type Unit<B> = Q<B, UNIT>;
pub(super) type Mass<B> = Q<B, MASS>;
pub(super) type Ratio<B> = Q<B, RATIO>;
/// A substep's length, in s.
pub(super) type Seconds<B> = Q<B, 31>;

/// Indices of what is given along the wheel's heading, and across it.
pub(super) const FORWARD: usize = 0;
pub(super) const LEFT: usize = 1;

/// A hub further than this from its ground's plane, in m, counts as this far.
pub(super) const MOST_HEIGHT: Fx = fx!(24);
/// No tread, and no hub over the ground, counts as faster than this, in m/s.
pub(super) const MOST_SPEED: Fx = fx!(1000);
/// The most impulse that a tyre gives along the ground in a substep, in m/s.
pub(super) const MOST_GRIP: Fx = fx!(6);
/// The most impulse that a brake, a motor or the drivetrain gives a tread in a substep, in m/s.
pub(super) const MOST_DRIVE: Fx = fx!(16);

#[derive(Clone, Copy, Debug, Zeroable)]
#[repr(align(32))]
pub(super) struct Bundle {
    pub(super) stored: Stored,
    pub(super) geometry: Geometry,
    pub(super) body: Body,
    pub(super) rows: Rows,
    pub(super) suspension: Suspension,
    pub(super) hub: Hub,
    pub(super) tyre: Tyre,
    pub(super) patch: Patch,
    pub(super) rim: Rim,
    pub(super) brake: Brake,
    pub(super) push: Push,
}

/// Fields of [`WheelState`](super::WheelState) and [`HubState`](super::HubState), as they are stored.
#[derive(Clone, Copy, Debug, Zeroable)]
pub(super) struct Stored {
    pub(super) travel: Column<28>,
    pub(super) hub_speed: Column<STORED>,
    pub(super) mount_acceleration: Column<STORED>,
    /// The ground's force along its normal: in the last substep, and over the tick.
    pub(super) load: Column<STORED>,
    pub(super) mean_load: Column<STORED>,
    /// The tyre's forces along the ground.
    pub(super) grip: [Column<STORED>; 2],
    pub(super) anchor: [Column<30>; 2],
    pub(super) side_slip: Column<STORED>,
}

/// Where the wheel and its ground are.
#[derive(Clone, Copy, Debug, Zeroable)]
pub(super) struct Geometry {
    /// The hub at rest, from the centre of mass.
    pub(super) hub: Column3<LENGTH>,
    pub(super) radius: Column<LENGTH>,
    /// Of its angle to the left of straight ahead.
    pub(super) sine: Column<UNIT>,
    pub(super) cosine: Column<UNIT>,
    /// Whether there is ground that it may touch in this tick.
    pub(super) grounded: Flags,
    /// Of the ground's plane; straight up if there is none.
    pub(super) normal: Column3<UNIT>,
    /// How far the hub at rest is above that plane as the tick begins.
    pub(super) height: Column<LENGTH>,
    /// How much higher than the plane the ground lifts the hub in this substep, and how fast that changes.
    pub(super) bump: Column<LENGTH>,
    pub(super) bump_speed: Column<SPEED>,
    /// How fast it changes for each metre to the left, and forward.
    pub(super) bump_slope: [Column<UNIT>; 2],
    /// The root of the car's mass over each moment of inertia, in 1/m.
    pub(super) root_inverse_inertia: Column3<LENGTH>,
    /// How many of the car's wheels are grounded.
    pub(super) grounded_count: Column<RATIO>,
    /// What the body under the wheel adds to its mobility.
    pub(super) support_mobility: Column<RATIO>,
}

/// How the car moves over the wheel's ground now.
#[derive(Clone, Copy, Debug, Zeroable)]
pub(super) struct Body {
    pub(super) velocity: Column3<SPEED>,
    pub(super) spin: Column3<SPIN>,
    /// How far it has come in this tick.
    pub(super) moved: Column3<LENGTH>,
    pub(super) turned: Column3<UNIT>,
    /// How far it has yawed by the middle and by the end of this substep. A tyre's rows turn with it.
    pub(super) middle_yaw: Column<UNIT>,
    pub(super) end_yaw: Column<UNIT>,
    /// How fast a moving ground carries the mount up.
    pub(super) ground_rise: Column<SPEED>,
}

/// The three directions in which the ground pushes the car, and their moments about its centre of mass.
#[derive(Clone, Copy, Debug, Zeroable)]
pub(super) struct Rows {
    pub(super) normal_moment: Column3<LENGTH>,
    pub(super) along: [Column3<UNIT>; 2],
    pub(super) moment: [Column3<LENGTH>; 2],
    /// The speed that a unit impulse gives, were all the other wheels to push alike.
    pub(super) mobility: [Column<RATIO>; 2],
    /// How far the hub rises for each metre that the body nears the ground; 1 on level ground.
    pub(super) motion_ratio: Column<27>,
    /// How far the wheel, at rest height, reaches into the plane as the tick begins.
    pub(super) overlap: Column<LENGTH>,
}

/// The suspension's constants, for a substep.
#[derive(Clone, Copy, Debug, Zeroable)]
pub(super) struct Suspension {
    /// The tyre's impulse at rest, and the spring's, which does not carry the wheel.
    pub(super) rest_load: Column<IMPULSE>,
    pub(super) preload: Column<IMPULSE>,
    pub(super) tyre_spring: Column<LENGTH>,
    pub(super) spring: Column<SPRING>,
    pub(super) anti_roll: Column<SPRING>,
    /// In bump and in rebound.
    pub(super) damper: [Column<MASS>; 2],
    /// The share of the hub's speed that each damper leaves it, and the most speed that it takes in bump.
    pub(super) kept: [Column<UNIT>; 2],
    pub(super) blow_off: Column<SPEED>,
    pub(super) bump: Column<LENGTH>,
    pub(super) droop: Column<LENGTH>,
    pub(super) unsprung_mass: Column<MASS>,
    pub(super) inverse_mass: Column<21>,
    /// How far the tread moves to the left for each metre that the hub rises. The roll centre sets it.
    pub(super) scrub: Column<UNIT>,
    /// The speed that gravity adds along the car's up.
    pub(super) fall: Column<SPEED>,
}

/// The unsprung mass.
#[derive(Clone, Copy, Debug, Zeroable)]
pub(super) struct Hub {
    /// How far it is above rest height, and how fast that grows.
    pub(super) travel: Column<LENGTH>,
    pub(super) speed: Column<SPEED>,
    /// How fast its mount rose before the last substep. Until the rows are built: how much faster it rose after it.
    pub(super) mount_speed: Column<SPEED>,
    /// The ground's impulse along its normal in this substep, and the sum over the tick.
    pub(super) load: Column<IMPULSE>,
    pub(super) carried: Column<IMPULSE>,
}

/// The tyre's constants and state.
#[derive(Clone, Copy, Debug, Zeroable)]
pub(super) struct Tyre {
    /// Multiplies each curve.
    pub(super) grip_factor: [Column<GRIP>; 2],
    pub(super) rolling_resistance: Column<UNIT>,
    /// Its lean to the left at rest height, in radians: to the body, and once the rows are built, to the ground.
    pub(super) camber: Column<LENGTH>,
    /// In rad/m.
    pub(super) camber_gain: Column<LENGTH>,
    /// The slip that gives as much side force as one radian of camber.
    pub(super) camber_slip: Column<UNIT>,
    pub(super) relaxation_length: Column<LENGTH>,
    /// The speed that slip is measured against, and one over it.
    pub(super) pace: Column<SPEED>,
    pub(super) inverse_pace: Column<MASS>,
    /// In the last substep.
    pub(super) impulse: [Column<IMPULSE>; 2],
    /// How fast the tread slid forward in the last substep.
    pub(super) sliding: Column<SPEED>,
    /// The sideways sliding speed that the carcass has taken up so far.
    pub(super) relaxed: Column<SPEED>,
    /// The stretch of a standing tread, as the sliding speed that it stands for, and the most of that.
    pub(super) anchor: [Column<UNIT>; 2],
    pub(super) most_anchor: [Column<UNIT>; 2],
}

/// The contact patch in one substep.
#[derive(Clone, Copy, Debug, Zeroable)]
pub(super) struct Patch {
    /// Of the hub over the ground forward, and of the tread to the left as the tyre feels it.
    pub(super) speed: [Column<SPEED>; 2],
    /// The share of a change in the sideways speed that the tyre feels at once.
    pub(super) response: Column<UNIT>,
    /// The slip that stands for the camber's thrust.
    pub(super) thrust_slip: Column<UNIT>,
    /// How fast the tread slides, and the combined slip.
    pub(super) slide: Column<SPEED>,
    pub(super) slip: Column<RATIO>,
    /// Each curve at that slip, and the most that it can give there.
    pub(super) friction: [Column<GRIP>; 2],
    pub(super) most_friction: [Column<GRIP>; 2],
    /// The tyre's impulses if the wheel keeps its spin.
    pub(super) pull: [Column<IMPULSE>; 2],
    /// The forward impulse that each m/s of tread speed adds to that.
    pub(super) stiffness: Column<MASS>,
    /// The half axes of the friction ellipse.
    pub(super) most: [Column<IMPULSE>; 2],
}

/// The wheel's spin, as a mass at its tread.
#[derive(Clone, Copy, Debug, Zeroable)]
pub(super) struct Rim {
    pub(super) speed: Column<SPEED>,
    pub(super) most_speed: Column<SPEED>,
    pub(super) mass: Column<MASS>,
    /// The surface's.
    pub(super) damping: Column<MASS>,
    /// The angular impulse on the body for each m/s that the tread loses.
    pub(super) reaction: Column<MASS>,
    /// From a motor in the hub, and from the drivetrain in this substep.
    pub(super) motor: Column<IMPULSE>,
    pub(super) drive: Column<IMPULSE>,
    /// The speed that a unit impulse adds while the tyre grips, and while it slides.
    pub(super) give: Column<GIVE>,
    pub(super) sliding_give: Column<GIVE>,
    /// Its speed after this substep if it gets no drive, and whether the brake then holds it.
    pub(super) coasting_speed: Column<SPEED>,
    pub(super) held: Flags,
}

/// The brake, as impulses at the tread.
#[derive(Clone, Copy, Debug, Zeroable)]
pub(super) struct Brake {
    /// All that is asked for, and the pedal's part of that.
    pub(super) asked: Column<IMPULSE>,
    pub(super) pedal: Column<IMPULSE>,
    /// Whether it aims for a slip instead of a standstill, and the share of the hub's speed that the tread keeps then.
    pub(super) regulated: Flags,
    pub(super) rolling_share: Column<UNIT>,
    /// How much harder than its eased twin it may brake.
    pub(super) split_allowance: Column<IMPULSE>,
    /// In this substep: the tread speed that it aims for, and the least and the most impulse that it can give.
    pub(super) aim: Column<SPEED>,
    pub(super) bounds: [Column<IMPULSE>; 2],
    /// Whether it has been eased in this tick.
    pub(super) eased: Flags,
}

/// What the last phase gave the body.
#[derive(Clone, Copy, Debug, Zeroable)]
pub(super) struct Push {
    pub(super) linear: Column3<IMPULSE>,
    pub(super) angular: Column3<MOMENT>,
    /// The part of `linear`, along the car's up, that came from the wheel's own mass and not from the ground.
    pub(super) lift: Column<IMPULSE>,
}
