//! Rewheel for JavaScript. Values cross as JSON, in the shapes that `types.d.ts` declares.

mod components;
mod presenter;
mod session;

use components::{game, rethrow, value_in};
use presenter::{Newsstand, Presenter};
use rewheel_core::drivers::Drivers;
use rewheel_core::events::{EventFeed, Happening, News};
use rewheel_core::import::{MemoryFiles, Scenario};
use rewheel_core::math::Fx;
use rewheel_core::replay::{self, Clip, Limits, Rulebook, Verifier};
use rewheel_core::runner::{self, Runner};
use rewheel_core::vehicle::{Buttons, Input};
use rewheel_core::world::{Car, Command, World};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;
use wasm_bindgen::prelude::*;

type Outcome<T> = Result<T, Thrown>;

/// What a call throws: an `Error` with Rewheel's message, or whatever a component threw.
pub struct Thrown(JsValue);

impl Thrown {
    fn new(message: &str) -> Self {
        Self(JsError::new(message).into())
    }
}

impl<E: std::error::Error> From<E> for Thrown {
    fn from(error: E) -> Self {
        Self::new(&error.to_string())
    }
}

impl From<Thrown> for JsValue {
    fn from(thrown: Thrown) -> Self {
        thrown.0
    }
}

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = include_str!("types.d.ts");

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = JSON)]
    fn parse(text: &str) -> JsValue;
    #[wasm_bindgen(js_namespace = JSON, catch)]
    fn stringify(value: &JsValue) -> Result<Option<String>, JsValue>;
}

fn to_js(value: &impl Serialize) -> Outcome<JsValue> {
    Ok(parse(&serde_json::to_string(value)?))
}

fn from_js<T: DeserializeOwned>(value: &JsValue) -> Outcome<T> {
    Ok(serde_json::from_str(&stringify(value).ok().flatten().ok_or_else(|| Thrown::new("this is not plain data"))?)?)
}

fn car_fields(car: Car<'_>) -> serde_json::Value {
    let wheels = car.wheels().map(
        |it| json!({ "hub": it.hub, "steer_angle": it.steer_angle, "spin": it.spin, "load": it.load, "slip": it.slip }),
    );
    json!({
        "id": car.id(), "body": car.body(), "model": car.def().name, "pose": car.pose(), "velocity": car.velocity(),
        "speed": car.speed(), "rpm": car.rpm(), "gear": car.gear(), "damage": car.damage(), "charge": car.charge(),
        "laps": car.racer().map_or(0, |racer| racer.laps()), "place": car.place(), "wheels": Vec::from_iter(wheels),
    })
}

fn cars_of(world: &World) -> Outcome<JsValue> {
    to_js(&Vec::from_iter(world.cars().map(car_fields)))
}

fn announcements_of(news: News) -> Vec<serde_json::Value> {
    let announcements = news.announcements.into_iter().filter_map(|it| {
        let Happening::World(event) = it.happening else { return None };
        Some(json!({ "id": it.id.0, "stage": format!("{:?}", it.stage).to_lowercase(), "event": event }))
    });
    announcements.collect()
}

fn rulebook(baked: Option<Vec<u8>>) -> Outcome<Option<Rulebook>> {
    Ok(baked.map(|bytes| Rulebook::from_baked_for::<Drivers>(&bytes, &Limits::default(), &game())).transpose()?)
}

/// Resimulates a recording. `against` is what `rewheel bake` wrote; it then decides the content, start and rules.
///
/// # Errors
/// `against` cannot be used. A bad recording is a verdict, not an error.
#[wasm_bindgen(unchecked_return_type = "Report")]
pub fn verify(recording: &[u8], against: Option<Vec<u8>>) -> Outcome<JsValue> {
    let verifier =
        rulebook(against)?.into_iter().fold(Verifier::new(Limits::default()).for_game(&game()), Verifier::against);
    let report = { verifier }.verify(recording);
    rethrow()?;
    to_js(&report)
}

/// A scenario and the files that it names.
#[wasm_bindgen]
#[derive(Default)]
pub struct Files(MemoryFiles);

#[wasm_bindgen]
impl Files {
    /// None yet.
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a file, or replaces one.
    pub fn add(&mut self, path: &str, bytes: &[u8]) {
        self.0.insert(path, bytes);
    }

    /// The files that the one at `path` names, and that are not here yet. Fetch and add those that exist, and ask about
    /// each of them in turn.
    #[wasm_bindgen(js_name = missingFor)]
    pub fn missing_for(&self, path: &str) -> Vec<String> {
        self.0.missing_for(path).iter().map(|path| path.to_string_lossy().into()).collect()
    }

    /// Loads the scenario at a path among these files.
    pub fn load(&self, path: &str) -> Outcome<Simulation> {
        Simulation::of(&self.0.load_scenario(path, &game())?)
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Controls {
    steer: Fx,
    throttle: Fx,
    brake: Fx,
    handbrake: Fx,
    clutch: Fx,
    nitrous: Fx,
    gear: u8,
    buttons: u16,
    custom: u32,
}

impl Controls {
    fn of(input: Input) -> Self {
        let [throttle, brake, handbrake, clutch, nitrous] =
            [input.throttle, input.brake, input.handbrake, input.clutch, input.nitrous].map(Input::pedal_value);
        let (gear, buttons, custom) = (input.gear, input.buttons.0, u32::from_le_bytes(input.custom));
        Self {
            steer: Input::steer_value(input.steer),
            throttle,
            brake,
            handbrake,
            clutch,
            nitrous,
            gear,
            buttons,
            custom,
        }
    }

    fn input(&self) -> Input {
        let [throttle, brake, handbrake, clutch, nitrous] =
            [self.throttle, self.brake, self.handbrake, self.clutch, self.nitrous].map(Input::pedal_from);
        let (steer, gear, buttons) = (Input::steer_from(self.steer), self.gear, Buttons(self.buttons));
        Input { steer, throttle, brake, handbrake, clutch, nitrous, gear, buttons, custom: self.custom.to_le_bytes() }
    }
}

/// A simulation at one tick. Free it when it is no longer needed.
#[wasm_bindgen]
pub struct Saved(runner::Saved);

/// A scenario being played.
#[wasm_bindgen]
pub struct Simulation {
    runner: Runner,
    inputs: Vec<Input>,
    news: Newsstand,
}

impl Simulation {
    fn of(scenario: &Scenario) -> Outcome<Self> {
        let runner = Runner::new(scenario)?;
        rethrow()?;
        Ok(Self { runner, inputs: Vec::new(), news: Newsstand::default() })
    }
}

#[wasm_bindgen]
impl Simulation {
    /// From the text of a scenario that names no files; for one that does, see `Files`.
    #[wasm_bindgen(constructor)]
    pub fn new(toml: &str) -> Outcome<Simulation> {
        let scenario = MemoryFiles::default().in_place_of_the_disk(|| Scenario::from_toml_for(toml, "", &game()))?;
        Self::of(&scenario)
    }

    /// Advances one tick. `controls` are by seat, and past the seats by car slot; the scenario's scripts and AI drive their own cars.
    pub fn step(&mut self, #[wasm_bindgen(unchecked_param_type = "Controls[]")] controls: &JsValue) -> Outcome<()> {
        self.inputs = from_js::<Vec<Controls>>(controls)?.iter().map(Controls::input).collect();
        self.step_again()
    }

    /// Advances one tick with the last controls. It allocates nothing.
    #[wasm_bindgen(js_name = stepAgain)]
    pub fn step_again(&mut self) -> Outcome<()> {
        self.runner.step(&self.inputs);
        rethrow()
    }

    /// Makes a presenter's frame, `seconds` after the last and `tickFraction` of the way to the next tick. It returns
    /// true if there are other bodies than in the last.
    pub fn present(
        &mut self,
        presenter: &mut Presenter,
        #[wasm_bindgen(js_name = tickFraction)] tick_fraction: f32,
        seconds: f32,
    ) -> bool {
        self.news.add(&self.runner.take_news());
        self.news.present(presenter, self.runner.world(), tick_fraction, seconds)
    }

    /// One of the values that a component keeps: for the car in a slot, or for the world.
    pub fn value(&self, component: &str, index: usize, slot: Option<usize>) -> Option<i32> {
        value_in(self.runner.world(), component, index, slot)
    }

    /// Ticks a second.
    #[wasm_bindgen(getter, js_name = tickRate)]
    pub fn tick_rate(&self) -> u16 {
        self.runner.world().definitions().content().tick_rate
    }

    /// Advances so many ticks with no player's controls, or until it is over.
    pub fn run(&mut self, ticks: u32) -> Outcome<()> {
        for _ in 0..ticks {
            if self.runner.is_over() {
                break;
            }
            self.runner.step(&[]);
        }
        rethrow()
    }

    /// Gives a command with the next step, such as `{ repair: car.id }`.
    pub fn command(&mut self, #[wasm_bindgen(unchecked_param_type = "object")] command: &JsValue) -> Outcome<()> {
        from_js::<Command>(command).map(|command| self.runner.command(command))
    }

    /// How many steps it has taken.
    #[wasm_bindgen(getter)]
    pub fn tick(&self) -> u32 {
        self.runner.world().tick()
    }

    /// The one that `rewheel` prints.
    #[wasm_bindgen(getter)]
    pub fn checksum(&self) -> String {
        self.runner.world().checksum().to_string()
    }

    /// Whether the scenario's time is up or its race is over.
    #[wasm_bindgen(getter, js_name = isOver)]
    pub fn is_over(&self) -> bool {
        self.runner.is_over()
    }

    /// Every car, by slot.
    #[wasm_bindgen(unchecked_return_type = "Car[]")]
    pub fn cars(&self) -> Outcome<JsValue> {
        cars_of(self.runner.world())
    }

    /// Holds back the confirmation of events for as many ticks as the game may roll back. It is 0 at first.
    #[wasm_bindgen(js_name = setRollbackWindow)]
    pub fn set_rollback_window(&mut self, ticks: u32) {
        self.runner.set_rollback_window(ticks);
    }

    /// Takes what has been announced since the last call.
    #[wasm_bindgen(js_name = takeNews, unchecked_return_type = "Announcement[]")]
    pub fn take_news(&mut self) -> Outcome<JsValue> {
        self.news.add(&self.runner.take_news());
        to_js(&announcements_of(std::mem::take(&mut self.news.for_game)))
    }

    /// A copy of the whole state.
    pub fn save(&self) -> Saved {
        let mut saved = runner::Saved::default();
        self.runner.save_into(&mut saved);
        Saved(saved)
    }

    /// Goes back to a saved tick. A recording is cut back with it.
    pub fn restore(&mut self, saved: &Saved) -> Outcome<()> {
        Ok(self.runner.restore(&saved.0)?)
    }

    /// Begins a recording at this tick, in place of any other.
    pub fn record(&mut self) {
        self.runner.record();
    }

    /// The recording so far, as a whole `.rwr` file. A thin one leaves the content out.
    pub fn recording(&self, thin: Option<bool>) -> Outcome<Vec<u8>> {
        self.runner.recording(thin == Some(true)).ok_or_else(|| Thrown::new("nothing is recorded; call record() first"))
    }
}

/// A recording in a world of its own.
#[wasm_bindgen]
pub struct Playback {
    playback: replay::Playback,
    feed: EventFeed,
    news: Newsstand,
}

#[wasm_bindgen]
impl Playback {
    /// Loads a recording, and stands at its first tick. A thin one needs its baked content.
    #[wasm_bindgen(constructor)]
    pub fn new(recording: &[u8], baked: Option<Vec<u8>>) -> Outcome<Playback> {
        let clip = Clip::from_bytes_for(recording, rulebook(baked)?.as_ref().map(Rulebook::definitions), &game())?;
        let playback = replay::Playback::load(&clip);
        rethrow()?;
        Ok(Self { playback: playback?, feed: EventFeed::default(), news: Newsstand::default() })
    }

    /// Goes to a tick, or to the nearer end.
    pub fn seek(&mut self, tick: u32) -> Outcome<()> {
        self.playback.seek(tick);
        self.feed.close();
        rethrow()
    }

    /// Lets so many seconds of the recording pass, and makes a presenter's frame. It returns true if there are other
    /// bodies than in the last.
    pub fn present(&mut self, presenter: &mut Presenter, seconds: f64) -> Outcome<bool> {
        self.playback.advance(Fx::from_f64(seconds).unwrap_or_default(), |world| self.feed.settle(world));
        self.news.add(&self.feed.take());
        rethrow()?;
        Ok(self.news.present(presenter, self.playback.world(), self.playback.fraction().to_f32(), seconds as f32))
    }

    /// The tick that it stands at.
    #[wasm_bindgen(getter)]
    pub fn tick(&self) -> u32 {
        self.playback.world().tick()
    }

    /// The tick that it begins at.
    #[wasm_bindgen(getter, js_name = firstTick)]
    pub fn first_tick(&self) -> u32 {
        self.playback.summary().first_tick
    }

    /// The tick that it ends at.
    #[wasm_bindgen(getter, js_name = lastTick)]
    pub fn last_tick(&self) -> u32 {
        self.playback.summary().last_tick
    }

    /// Ticks a second.
    #[wasm_bindgen(getter, js_name = tickRate)]
    pub fn tick_rate(&self) -> u16 {
        self.playback.summary().tick_rate
    }

    /// Every car at the present tick, by slot.
    #[wasm_bindgen(unchecked_return_type = "Car[]")]
    pub fn cars(&self) -> Outcome<JsValue> {
        cars_of(self.playback.world())
    }

    /// The road's edges in driving order, with the first again at the end of a circuit; empty without a road.
    #[wasm_bindgen(unchecked_return_type = "{ left: Vector; right: Vector }[]")]
    pub fn road(&self) -> Outcome<JsValue> {
        let course = self.playback.world().definitions().content().course.iter();
        to_js(&Vec::from_iter(course.flat_map(|it| it.road.iter().chain(it.road.first().filter(|_| it.closed)))))
    }
}
