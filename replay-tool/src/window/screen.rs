//! What every mode shows: one world from a camera, under its instruments.

use super::hud::{Hud, Names, name_of};
use super::keyboard::Keyboard;
use super::scene::{Extras, Scene, Shading, ShownGhost};
use crate::console::Console;
use crate::{Canvas, Presentation};
use anyhow::Result;
use macroquad::prelude::*;
use rewheel_core::events::News;
use rewheel_core::math;
use rewheel_core::view::{Camera, CameraMode, Look, Presenter, Viewpoint};
use rewheel_core::world::{Event, World};
use std::sync::Arc;

pub(super) const KEYS: &[[&str; 2]] = &[
    ["C", "camera; drag to orbit"],
    ["Tab", "watch another car"],
    ["G, U", "debug lines, tyre forces"],
    ["H", "these keys"],
    ["Esc", "quit"],
];

pub(crate) struct Screen {
    pub(super) hud: Hud,
    pub(super) keyboard: Keyboard,
    /// A line that was typed and ended in this frame.
    pub(super) typed: Option<String>,
    pub(super) names: Names,
    game: Arc<dyn Presentation>,
    /// The slot of the car that the camera follows.
    pub(super) watched: usize,
    pub(super) camera: Camera,
    presenter: Presenter,
    shading: Shading,
    scene: Option<Scene>,
    viewpoint: Viewpoint,
    shows_lines: bool,
    shows_tyres: bool,
    #[cfg(feature = "sound")]
    speakers: Option<super::speakers::Speakers>,
}

impl Screen {
    pub(super) fn new(is_live: bool, console: &Console) -> Result<Self> {
        let position = vec3(0.0, 12.0, -25.0).into();
        let target = Vec3::ZERO.into();
        let up = Vec3::Y.into();
        Ok(Self {
            hud: Hud::new(is_live)?,
            keyboard: Keyboard::new(),
            typed: None,
            names: Names::new(),
            game: Arc::clone(&console.program.presentation),
            watched: 0,
            camera: Camera::default(),
            presenter: Presenter::default(),
            shading: Shading::new()?,
            scene: None,
            viewpoint: Viewpoint { position, target, up, field_of_view: 1.0 },
            shows_lines: false,
            shows_tyres: false,
            #[cfg(feature = "sound")]
            speakers: is_live
                .then(super::speakers::Speakers::open)
                .and_then(|it| it.map_err(|error| console.warn(error)).ok()),
        })
    }

    /// What is subtracted from every place that is drawn.
    pub(super) fn origin(&self) -> math::Vec3 {
        self.scene.as_ref().map(Scene::origin).unwrap_or_default()
    }

    /// The scene of a world's content, which is built when it is first shown.
    pub(super) fn scene(&mut self, world: &World) -> &mut Scene {
        self.scene.take_if(|scene| !scene.is_of(world));
        self.scene.get_or_insert_with(|| {
            let scene = Scene::new(world);
            self.presenter = Presenter::around(scene.origin());
            scene
        })
    }

    /// Forgets motion and effects, after a jump in time.
    pub(super) fn reset(&mut self) {
        self.presenter.reset();
    }

    /// Acts on the [`KEYS`] and the mouse.
    pub(super) fn handle_input(&mut self, world: &World) {
        self.shows_lines ^= self.keyboard.is_pressed(KeyCode::G);
        self.shows_tyres ^= self.keyboard.is_pressed(KeyCode::U);
        if self.keyboard.is_pressed(KeyCode::C) {
            self.camera.mode = self.camera.mode.next();
        }
        if self.keyboard.is_pressed(KeyCode::Tab) || world.car(self.watched).is_none() {
            let slots = world.car_slots();
            let mut later = (1..=slots).map(|step| (self.watched + step) % slots);
            self.watched = later.find(|&slot| world.car(slot).is_some()).unwrap_or(0);
        }
        if self.camera.mode == CameraMode::Orbit {
            let drag = if is_mouse_button_down(MouseButton::Left) { mouse_delta_position() } else { Vec2::ZERO };
            let [heading, elevation, scale] = self.camera.orbit;
            let scale = scale * (1.0 - 0.1 * mouse_wheel().1.clamp(-1.0, 1.0));
            self.camera.orbit =
                [heading + 3.0 * drag.x, (elevation - 2.0 * drag.y).clamp(0.0, 1.5), scale.clamp(0.5, 20.0)];
        }
    }

    /// Shows the messages among the news, and the events that the game or the window has words for.
    pub(super) fn show_news(&mut self, world: &World, news: &News) {
        let describe_for_game =
            |event: &Event| self.game.describe(world, event, &|seat| name_of(seat, world, &self.names));
        self.hud.show_news(world, news, self.watched, &describe_for_game);
    }

    /// Takes in a frame of the world. `seconds` is the world's time since the last one.
    pub(super) fn present(&mut self, world: &World, news: &News, fraction: f32, seconds: f32) {
        self.scene(world);
        for car in world.cars() {
            if let Some(paint) = world.body(car.body()).and_then(|chassis| self.game.paint(world, chassis)) {
                let mut look = Look::for_slot(car.id().slot);
                look.paint = paint;
                self.presenter.set_look(car.id().slot, look);
            }
        }
        self.presenter.update(world, news, fraction, seconds);
        self.show_news(world, news);
        self.viewpoint = self.camera.follow(&self.presenter, world, self.watched, seconds).unwrap_or(self.viewpoint);
        self.presenter.eye = Some(self.viewpoint.position);
        #[cfg(feature = "sound")]
        if let Some(speakers) = &self.speakers {
            let cues = if seconds > 0.0 { self.presenter.cues() } else { &[] };
            speakers.synth().hear(cues, &self.viewpoint, &world.definitions().content().surfaces);
        }
    }

    /// Draws what was last presented.
    pub(super) fn draw(&mut self, world: &World, ghosts: &[ShownGhost<'_>]) {
        let canvas = self.draw_scene(world, ghosts);
        self.hud.draw_race(world, &self.presenter, self.watched, &self.names, self.origin());
        self.hud.draw_game(&canvas);
        if let Some(car) = world.car(self.watched).filter(|_| self.shows_tyres) {
            self.hud.draw_tyres(car);
        }
    }

    /// The same without the instruments, to go behind a lobby or a table.
    pub(super) fn draw_backdrop(&mut self, world: &World) {
        self.draw_scene(world, &[]);
    }

    fn draw_scene(&mut self, world: &World, ghosts: &[ShownGhost<'_>]) -> Canvas {
        let mut canvas = Canvas::default();
        let Some(scene) = &mut self.scene else { return canvas };
        self.game.draw(world, self.watched, &mut canvas);
        let hidden = matches!(self.camera.mode, CameraMode::Bumper).then_some(self.watched);
        let extras = Extras { ghosts, game: &*self.game, canvas: &canvas, hidden };
        scene.draw(&self.shading, &self.viewpoint, world, &self.presenter, &extras);
        if self.shows_lines {
            scene.draw_lines(&self.viewpoint, &self.presenter.debug_lines(world));
        }
        set_default_camera();
        canvas
    }

    /// Lists keys with what they do, for a while and whenever H asks for it.
    pub(super) fn draw_keys(&mut self, groups: &[&[[&str; 2]]]) {
        self.hud.draw_keys(groups, &self.keyboard);
    }
}
