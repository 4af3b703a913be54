//! Presentation, as plain data that any renderer can draw. Nothing here can change a world.
//!
//! | to | use |
//! | --- | --- |
//! | get smooth poses, effects, gauges and sound cues, once a frame | [`Presenter`] |
//! | switch presented components, or add your own | [`Profile`], [`Component`], [`Presented`] |
//! | follow a car | [`Camera`] |
//! | draw something before there is any art | [`StandIn`] |
//! | dent your own mesh | [`DentedMesh`] |
//! | turn cues into samples | [`Synth`] |
//! | keep paint and upgrades | [`Loadout`] |
//! | see what the physics sees | [`Presenter::debug_lines`], [`faces`] |
//!
//! Vectors and rotations are [`mint`] types, which every common maths crate converts from.
#![allow(clippy::float_arithmetic, reason = "nothing here feeds the checksum")]

mod audio;
mod camera;
mod car;
mod component;
mod dashboard;
mod debug;
mod dent;
mod effects;
mod loadout;
mod motion;
mod presenter;
mod shapes;
mod space;
mod stand_in;
mod switches;
mod synth;

pub use audio::{Cue, Sound};
pub use camera::{Camera, CameraMode, Viewpoint};
pub use car::{BodyView, CarView, LampView, PanelView, WheelView};
pub use component::{CarFrame, Component, Group, Presented};
pub use dashboard::Dashboard;
pub use debug::{Line, LineKind};
pub use dent::DentedMesh;
pub use effects::{Effects, Particle, ParticleKind, SkidMark};
pub use loadout::{Loadout, Look};
pub use mint;
pub use presenter::Presenter;
pub use shapes::faces;
pub use space::{Rotation, Transform, Vector};
pub use stand_in::{Shell, Skin, StandIn, surface_colour};
pub use switches::Profile;
pub use synth::Synth;
